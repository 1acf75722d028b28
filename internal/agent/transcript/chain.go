package transcript

import (
	"cmp"
	"container/list"
	"crypto/sha256"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/internal/diag"
)

// chains turns a file's conversations into runs. A request that repeats an earlier
// exchange continues that run, so such runs are held until the file moves on.
type chains struct {
	path string
	emit func(*Run)

	request *conversation // a request whose response may be the next record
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
	anchor string // the signature of its last output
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

// add takes a conversation; document says which top-level value held it.
func (c *chains) add(conv *conversation, document int) {
	if request := c.request; request != nil {
		if c.request = nil; conv.shape == reply && !request.endsBefore(conv) {
			request.answer(conv)
			conv = request
		} else {
			c.alone(request)
		}
	}
	switch {
	case conv.shape == history && conv.model != "" && len(conv.events) > 0 && !conv.events[len(conv.events)-1].isOutput():
		c.request = conv
	case conv.cassette:
		c.join(conv, keyOf("cassette", conv.task, strconv.Itoa(document)), false)
	case conv.shape == fragment && conv.session+conv.task != "" && !conv.startsSession:
		c.join(conv, keyOf("session", conv.task, conv.session), false)
	case conv.previous != "":
		c.join(conv, keyOf("response", conv.previous), true)
	case conv.shape == exchange || conv.shape == reply && conv.id != "" && conv.format == formatResponses:
		c.join(conv, conv.historyKey(conv.events[:conv.replyAt]), true)
	default:
		c.alone(conv)
	}
}

func (c *chains) alone(conv *conversation) {
	b := builder{run: Run{Place: diag.Place{File: c.path, Line: conv.line}}}
	b.add(conv, 0)
	c.emit(b.finish())
}

// historyKey names a conversation by its task, its prompt and the model's last output.
func (conv *conversation) historyKey(events []event) chainKey {
	var prompt, output string
	if i := slices.IndexFunc(events, func(e event) bool { return e.kind == userText }); i >= 0 {
		prompt = contentText(events[i].value)
	}
	if i := lastOutput(events); i >= 0 {
		output = events[i].signature()
	}
	return keyOf("history", conv.task, conv.session, prompt, output)
}

// join adds what is new in conv to the run under key. A run that moves on is found by its new end.
func (c *chains) join(conv *conversation, key chainKey, moves bool) {
	if c.byKey == nil {
		c.byKey = map[chainKey]*chain{}
	}
	ch := c.byKey[key]
	from := 0
	if ch == nil {
		c.opened++
		ch = &chain{order: c.opened}
		ch.run.Place = diag.Place{File: c.path, Line: conv.line}
	} else {
		from = ch.repeated(conv)
	}
	ch.add(conv, from)
	last := lastOutput(conv.events)
	if ch.anchor, ch.tail = "", len(conv.events)-last-1; last >= 0 {
		ch.anchor = conv.events[last].signature()
	}
	if !moves {
		c.byKey[key] = ch
		return
	}
	c.release(ch)
	if conv.shape == exchange {
		ch.keys = append(ch.keys, conv.historyKey(conv.events))
	}
	if conv.id != "" {
		ch.keys = append(ch.keys, keyOf("response", conv.id))
	}
	c.hold(ch)
}

// repeated counts the events at the start of conv that the run already has.
func (ch *chain) repeated(conv *conversation) int {
	history := conv.events[:conv.replyAt]
	for i := lastOutput(history); ; i = lastOutput(history[:i]) {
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
	ch.size = ch.estimateSize()
	for c.held += ch.size; c.held > maxHeld && c.recent.Len() > 1; {
		oldest := c.recent.Front().Value.(*chain)
		c.release(oldest)
		c.emit(oldest.finish())
	}
}

func (ch *chain) estimateSize() int {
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
