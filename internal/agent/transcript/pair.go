package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// callsOfID holds indexes into a run's calls. Agents reuse ids.
type callsOfID struct {
	waiting []int
	last    int
}

func (b *builder) call(e *event) {
	c := Call{Name: strings.Clone(e.name), Args: arguments(e.value), Server: strings.Clone(e.server), Start: e.at}
	same := b.byID[e.id]
	if same != nil && e.uniqueID && c.repeats(b.run.Calls[same.last]) {
		return
	}
	if !b.inBatch {
		b.batch = len(b.run.Calls)
	}
	if same == nil && e.id != "" {
		if same = (&callsOfID{}); b.byID == nil {
			b.byID = map[string]*callsOfID{}
		}
		b.byID[strings.Clone(e.id)] = same
	}
	if same != nil {
		same.waiting, same.last = append(same.waiting, len(b.run.Calls)), len(b.run.Calls)
	}
	b.run.Calls, b.hasID = append(b.run.Calls, c), append(b.hasID, e.id != "")
	b.callBytes += 256 + len(c.Args)
}

// repeats reports whether c is a copy of a call, however it was serialised.
func (c Call) repeats(earlier Call) bool {
	var a, b any
	return c.Name == earlier.Name && json.Unmarshal(c.Args, &a) == nil && json.Unmarshal(earlier.Args, &b) == nil && reflect.DeepEqual(a, b)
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
	b.callBytes += len(c.Result)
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
		if c := &calls[i]; c.Result == nil && (e.id == "" || !b.hasID[i]) && (e.name == "" || e.name == c.Name) {
			return c
		}
	}
	return nil
}
