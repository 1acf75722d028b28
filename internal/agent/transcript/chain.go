package transcript

import (
	"cmp"
	"container/list"
	"crypto/sha256"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/internal/diag"
)

// chains turns a file's talks into runs. A request that repeats an earlier
// exchange continues that run, so such runs are held until the file moves on.
type chains struct {
	path string
	emit func(*Run)

	request *talk // a request whose response may be the next record
	byKey   map[chainKey]*chain
	recent  list.List // of *chain, the longest untouched first
	held    int       // about how many bytes recent holds
	opened  int
}

type chainKey [sha256.Size]byte

type chain struct {
	builder
	order  int
	keys   []chainKey
	anchor string // the signature of its last act
	tail   int    // how many events it has after that
	size   int
	inList *list.Element // nil if it is held to the end
}

// maxHeld bounds the memory of the runs that a later request may continue.
const maxHeld = 32 << 20

func keyOf(parts ...string) chainKey {
	sum := sha256.New()
	for _, part := range parts {
		sum.Write([]byte(part))
		sum.Write([]byte{0})
	}
	return chainKey(sum.Sum(nil))
}

// add takes a talk; document says which top-level value held it.
func (c *chains) add(t *talk, document int) {
	if request := c.request; request != nil {
		if c.request = nil; t.shape == reply && !request.endsBefore(t) {
			request.answer(t)
			t = request
		} else {
			c.alone(request)
		}
	}
	switch {
	case t.shape == history && t.model != "" && len(t.events) > 0 && !t.events[len(t.events)-1].isAct():
		c.request = t
	case t.cassette:
		c.join(t, keyOf("cassette", t.task, strconv.Itoa(document)), false)
	case t.shape == fragment && t.session+t.task != "" && !t.opens:
		c.join(t, keyOf("session", t.task, t.session), false)
	case t.previous != "":
		c.join(t, keyOf("response", t.previous), true)
	case t.shape == exchange || t.shape == reply && t.id != "" && t.format == formatResponses:
		c.join(t, t.historyKey(t.events[:t.replyAt]), true)
	default:
		c.alone(t)
	}
}

func (c *chains) alone(t *talk) {
	b := builder{run: Run{Place: diag.Place{File: c.path, Line: t.line}}}
	b.add(t, 0)
	c.emit(b.finish())
}

// historyKey names a conversation by its task, its prompt and the model's last act.
func (t *talk) historyKey(events []event) chainKey {
	var prompt, act string
	if i := slices.IndexFunc(events, func(e event) bool { return e.kind == asked }); i >= 0 {
		prompt = contentText(events[i].value)
	}
	if i := lastAct(events); i >= 0 {
		act = events[i].signature()
	}
	return keyOf("history", t.task, t.session, prompt, act)
}

// join adds what is new in t to the run under key. A run that moves on is found by its new end.
func (c *chains) join(t *talk, key chainKey, moves bool) {
	if c.byKey == nil {
		c.byKey = map[chainKey]*chain{}
	}
	ch := c.byKey[key]
	from := 0
	if ch == nil {
		c.opened++
		ch = &chain{order: c.opened}
		ch.run.Place = diag.Place{File: c.path, Line: t.line}
	} else {
		from = ch.repeated(t)
	}
	ch.add(t, from)
	last := lastAct(t.events)
	if ch.anchor, ch.tail = "", len(t.events)-last-1; last >= 0 {
		ch.anchor = t.events[last].signature()
	}
	if !moves {
		c.byKey[key] = ch
		return
	}
	c.release(ch)
	if t.shape == exchange {
		ch.keys = append(ch.keys, t.historyKey(t.events))
	}
	if t.id != "" {
		ch.keys = append(ch.keys, keyOf("response", t.id))
	}
	c.hold(ch)
}

// repeated counts the events at the start of t that the run already has.
func (ch *chain) repeated(t *talk) int {
	history := t.events[:t.replyAt]
	for i := lastAct(history); ; i = lastAct(history[:i]) {
		if i < 0 && ch.anchor == "" || i >= 0 && history[i].signature() == ch.anchor {
			return min(i+1+ch.tail, len(history))
		}
		if i < 0 {
			return 0
		}
	}
}

func (c *chains) hold(ch *chain) {
	for _, key := range ch.keys {
		c.byKey[key] = ch
	}
	ch.inList = c.recent.PushBack(ch)
	ch.size = ch.weigh()
	for c.held += ch.size; c.held > maxHeld && c.recent.Len() > 1; {
		oldest := c.recent.Front().Value.(*chain)
		c.release(oldest)
		c.emit(oldest.finish())
	}
}

func (ch *chain) weigh() int {
	size := 2048 + ch.callBytes + len(ch.run.Prompt) + 2*len(ch.run.Answer)
	for _, schema := range ch.run.Schemas {
		size += len(schema)
	}
	return size
}

func (c *chains) release(ch *chain) {
	for _, key := range ch.keys {
		if c.byKey[key] == ch {
			delete(c.byKey, key)
		}
	}
	if ch.keys = nil; ch.inList != nil {
		c.recent.Remove(ch.inList)
		c.held -= ch.size
	}
}

// end emits the runs that are held, in the order in which they began.
func (c *chains) end() {
	if c.request != nil {
		c.alone(c.request)
	}
	var all []*chain
	for e := c.recent.Front(); e != nil; e = e.Next() {
		all = append(all, e.Value.(*chain))
	}
	for _, ch := range c.byKey {
		if ch.inList == nil {
			all = append(all, ch)
		}
	}
	slices.SortFunc(all, func(a, b *chain) int { return cmp.Compare(a.order, b.order) })
	for _, ch := range all {
		c.emit(ch.finish())
	}
}
