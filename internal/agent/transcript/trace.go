package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// trace gathers the spans of one trace id, which may come in any order.
type trace struct {
	Run
	spans   map[string]*span
	order   []*span
	period  period
	isAgent bool
	bytes   int

	prompt, answer           candidate // from the messages of model requests
	outerPrompt, outerAnswer candidate // from the input and output of an agent's span

	// A tool's span often records no content, but the model's messages do, under the call's id.
	args, results map[string]json.RawMessage
	complete      map[string]bool // ids whose span has both, so that no copy is kept
	requested     string          // a tool that the model asked for
	gotResult     bool            // the model was given a tool's result
}

// candidate is the earliest or the latest text offered.
type candidate struct {
	text string
	at   time.Time
}

func (c *candidate) offer(content *node, at time.Time, earliest bool) {
	if hasText(content) && (c.text == "" || at.Before(c.at) == earliest) {
		c.text, c.at = strings.Clone(contentText(content)), at
	}
}

func newTrace(r Run) *trace {
	return &trace{Run: r, spans: map[string]*span{}, args: map[string]json.RawMessage{}, results: map[string]json.RawMessage{}, complete: map[string]bool{}}
}

func (t *trace) isRun() bool { return t.isAgent }

func (t *trace) size() int {
	return t.bytes + recordBytes*len(t.spans) + len(t.prompt.text) + len(t.answer.text) + len(t.outerPrompt.text) + len(t.outerAnswer.text)
}

// keep accounts for a tool's span, and lets go of what the messages said of its call.
func (t *trace) keep(s *span) {
	t.bytes += len(s.call.Args) + len(s.call.Result)
	if id := s.callID; s.exact && s.call.Args != nil && s.call.Result != nil {
		t.bytes -= len(t.args[id]) + len(t.results[id])
		t.complete[id] = true
		delete(t.args, id)
		delete(t.results, id)
	}
}

func (t *trace) span(id string) *span {
	if t.spans[id] == nil {
		t.spans[strings.Clone(id)] = &span{}
	}
	return t.spans[id]
}

func (t *trace) addMessages(in, out *conversation, when period) {
	for _, e := range slices.Concat(in.events, out.events) {
		t.gotResult = t.gotResult || e.kind == toolResult
		switch {
		case e.kind == userText:
			t.prompt.offer(e.value, when.start, true)
		case e.id == "" || t.complete[e.id]:
		case e.kind == toolCall && t.args[e.id] == nil:
			t.args[strings.Clone(e.id)] = arguments(e.value)
			t.bytes += len(t.args[e.id])
		case e.kind == toolResult && t.results[e.id] == nil:
			t.results[strings.Clone(e.id)], _ = result(e.value)
			t.bytes += len(t.results[e.id])
		}
	}
	for _, e := range out.events {
		if e.kind == modelText {
			t.answer.offer(e.value, when.end, false)
		} else if e.kind == toolCall && t.requested == "" {
			t.requested = excerpt(strings.Clone(e.name))
		}
	}
}

func (t *trace) finish() *Run {
	slices.SortStableFunc(t.order, func(a, b *span) int { return a.start.Compare(b.start) })
	t.Prompt, t.Answer = cmp.Or(t.prompt.text, t.outerPrompt.text), cmp.Or(t.answer.text, t.outerAnswer.text)
	t.Latency = t.period.length()
	isCopy := t.copies()
	for _, s := range t.order {
		if c := s.call; c != nil && !isCopy(s) {
			c.Args, c.Result = orElse(c.Args, orElse(t.args[s.callID], arguments(nil))), orElse(c.Result, t.results[s.callID])
			t.Calls = append(t.Calls, *c)
		}
	}
	// A call that was only asked for may never have run. One with a result did, and is missed.
	const noSpan = ", but the trace has no execute_tool or TOOL span; instrument the tools too"
	switch {
	case t.Calls != nil:
	case t.gotResult:
		t.cannotRead("the model was given a tool's result" + noSpan)
	case t.requested != "":
		t.Notes = append(t.Notes, "the model asked for "+t.requested+noSpan)
	case t.Answer == "":
		t.cannotRead("the trace shows neither a tool's span nor an answer; instrument the tools, and turn on the capture of message content")
	}
	t.sumUsage()
	return new(t.Run)
}

// copies tells which of the spans that only look like tools' repeat an exact one, by their place or their tool.
func (t *trace) copies() func(*span) bool {
	names, around := map[string]bool{}, map[*span]bool{}
	for _, s := range t.order {
		if s.exact {
			names[s.call.Name], around[s.parent] = true, true
		}
	}
	return func(s *span) bool {
		return !s.exact && (names[s.call.Name] || around[s] || s.nearest(func(p *span) bool { return p.exact }) != nil)
	}
}
