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
	order      int
	keys       []chainKey
	background bool                  // it has a response that is polled
	anchors    [2]string             // the signature and the content of its last output
	tail       int                   // how many events it has after that
	ends       map[string][]replyEnd // of a cassette's replies, by endKey
	size       int
	inList     *list.Element // nil if it is held to the end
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
	isResponse := conv.shape == reply && conv.id != "" && conv.format == formatResponses
	switch {
	case conv.shape == history && conv.model != "" && len(conv.events) > 0 && !conv.events[len(conv.events)-1].isOutput():
		c.request = conv
	case conv.cassette:
		c.join(conv, false, keyOf("cassette", conv.task, strconv.Itoa(document)))
	case conv.usageOnly:
	case conv.shape == fragment && conv.session+conv.task != "" && !conv.startsSession:
		c.join(conv, false, keyOf("session", conv.task, conv.session))
	case conv.thread != "":
		c.join(conv, false, keyOf("thread", conv.thread))
	case isResponse && c.byKey[keyOf("response", conv.id)].isPolled(conv):
		c.join(conv, true, keyOf("response", conv.id))
	case conv.previous != "":
		c.join(conv, true, keyOf("response", conv.previous))
	case conv.shape == exchange || isResponse:
		sent := conv.events[:conv.replyAt]
		c.join(conv, true, conv.historyKeys(firstUserText(sent), sent)...)
	default:
		c.alone(conv)
	}
}

// isPolled reports whether a response is a later state of one that the run has. Trials of different tasks may share a mock's id.
func (ch *chain) isPolled(conv *conversation) bool {
	return ch != nil && (conv.task == "" || conv.task == ch.run.Task) && (ch.background || conv.overHTTP)
}

func (c *chains) alone(conv *conversation) {
	b := builder{run: Run{Place: diag.Place{File: c.path, Line: conv.line}}}
	b.add(conv, 0)
	c.emit(b.finish())
}

// join adds what is new in conv to the run under the first key that has one. A run that moves on is found by its new end.
func (c *chains) join(conv *conversation, moves bool, keys ...chainKey) {
	if c.byKey == nil {
		c.byKey = map[chainKey]*chain{}
	}
	var ch *chain
	for _, key := range keys {
		ch = cmp.Or(ch, c.byKey[key])
	}
	if ch == nil {
		c.opened++
		ch = &chain{order: c.opened}
		ch.run.Place = diag.Place{File: c.path, Line: conv.line}
		ch.extend(conv)
	} else if _, seen := ch.usageByID[conv.id]; seen && conv.shape == reply && conv.format == formatResponses {
		return // it was fetched again
	} else {
		ch.extend(conv)
	}
	if !moves {
		c.byKey[keys[0]] = ch
		return
	}
	c.release(ch)
	if conv.shape == exchange || ch.background {
		ch.keys = conv.historyKeys(cmp.Or(firstUserText(conv.events), ch.run.Prompt), conv.events)
	}
	if conv.id != "" {
		ch.keys = append(ch.keys, keyOf("response", conv.id))
	}
	c.hold(ch)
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
	size := 2048 + ch.bytes + 2*len(ch.run.Answer)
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
