package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// callsOfID holds indexes into a run's calls. Agents reuse ids.
type callsOfID struct {
	waiting []int
	last    int
}

// newCall copies a call out of its record.
func newCall(e *event) Call {
	return Call{
		ID: strings.Clone(e.id), Name: strings.Clone(e.name), Args: arguments(e.value), ArgsUnknown: e.value == nil,
		Server: strings.Clone(e.server), Start: e.at,
	}
}

func (b *builder) call(e *event) {
	c := newCall(e)
	if same := b.byID[e.id]; same != nil && e.uniqueID && c.repeats(b.run.Calls[same.last]) {
		return
	}
	if !b.inBatch {
		b.batch = len(b.run.Calls)
	}
	if c.Batch = b.batchOf[e.message]; c.Batch == 0 {
		if e.first || b.batches == 0 || !b.inBatch && !e.follows {
			b.batches++
		}
		if c.Batch = b.batches; e.message != "" {
			b.batchOf = put(b.batchOf, e.message, c.Batch)
		}
	}
	b.await(e.id, len(b.run.Calls))
	b.run.Calls, b.bytes = append(b.run.Calls, c), b.bytes+256+len(c.Args)
}

// await has the next result with an id go to a call.
func (b *builder) await(id string, call int) {
	if id == "" {
		return
	}
	if b.byID[id] == nil {
		b.byID = put(b.byID, id, &callsOfID{})
	}
	same := b.byID[id]
	same.waiting, same.last = append(same.waiting, call), call
}

// adoptIDs takes the ids that a client gave to a reply's calls when it sent them back to the model.
func (b *builder) adoptIDs(history []event, end replyEnd) {
	call := end.calls - 1
	for _, e := range slices.Backward(history) {
		if e.kind != toolCall {
			continue
		}
		if call < 0 || b.run.Calls[call].Name != e.name || b.run.Calls[call].Batch != end.batch {
			return
		}
		if c := &b.run.Calls[call]; c.Result == nil && c.ID != e.id {
			b.await(e.id, call)
		}
		call--
	}
}

// repeats reports whether c is a copy of a call, however it was serialised.
func (c Call) repeats(earlier Call) bool {
	return callKey(c.Name, c.Args) == callKey(earlier.Name, earlier.Args)
}

// result pairs a result with the latest call of its id that is still waiting.
func (b *builder) result(e *event) {
	var c *Call
	switch same := b.byID[e.id]; {
	case same == nil:
		if c = b.inOrder(e); c == nil {
			b.run.cannotRead(fmt.Sprintf("a tool result (%s) answers no recorded call", cmp.Or(excerpt(e.id), "with no id")))
			return
		}
	case len(same.waiting) == 0:
		return // a log repeats it
	default:
		last := len(same.waiting) - 1
		c, same.waiting = &b.run.Calls[same.waiting[last]], same.waiting[:last]
	}
	c.Result, c.Error = result(e.value)
	c.Error = c.Error || e.failed
	b.bytes += len(c.Result)
	if !c.Start.Equal(e.at) {
		c.Duration = between(c.Start, e.at)
	}
}

// inOrder finds the call for a result where one of the two has no id.
func (b *builder) inOrder(e *event) *Call {
	calls := b.run.Calls
	for b.batch < len(calls) && calls[b.batch].Result != nil {
		b.batch++
	}
	for i := b.batch; i < len(calls); i++ {
		if c := &calls[i]; c.Result == nil && (e.id == "" || c.ID == "") && (e.name == "" || e.name == c.Name) {
			return c
		}
	}
	return nil
}
