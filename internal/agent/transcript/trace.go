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
	logs     *logs
	spans    map[string]*span
	order    []*span
	period   period
	isAgent  bool
	suspects []suspect
	texts    []timedMessage
	bytes    int

	prompt, answer           candidate // from the messages of model requests
	outerPrompt, outerAnswer candidate // from the input and output of an agent's span

	// A tool's span often records no content, but the model's messages do, under the call's id.
	args, results map[string]json.RawMessage
	complete      map[string]bool // ids whose span has both, so that no copy is kept
	requested     []*requestedCall
	isRequested   map[string]bool
	gotResult     bool // the model was given a tool's result
	gotOldResult  bool // of an earlier turn, which may have a trace of its own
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

func (l *logs) newTrace(r Run) *trace {
	return &trace{Run: r, logs: l, spans: map[string]*span{}, args: map[string]json.RawMessage{}, results: map[string]json.RawMessage{}, complete: map[string]bool{}}
}

func (t *trace) isRun() bool { return t.isAgent }

func (t *trace) size() int {
	return t.bytes + recordBytes*len(t.spans) + len(t.prompt.text) + len(t.answer.text) + len(t.outerPrompt.text) + len(t.outerAnswer.text)
}

func (t *trace) span(id string) *span {
	if t.spans[id] == nil {
		t.spans[strings.Clone(id)] = &span{}
	}
	return t.spans[id]
}

// open returns a new span, or nil if it is one that the exporter sent again after a failure.
func (t *trace) open(id, parent string) *span {
	s := t.span(id)
	if s.seen {
		return nil
	}
	if s.seen, t.order = true, append(t.order, s); parent != "" {
		s.parent = t.span(parent)
	}
	return s
}

// addMessages takes what went to the model and what came back.
func (t *trace) addMessages(in, out *conversation, when period) {
	turn := lastTurn(in.events)
	for i, e := range slices.Concat(in.events, out.events) {
		if e.kind == toolResult && i < len(in.events) {
			t.gotResult, t.gotOldResult = t.gotResult || i >= turn, t.gotOldResult || i < turn
		}
		switch {
		case e.kind == userText:
			t.prompt.offer(e.value, when.start, true)
		case e.id == "" || t.complete[e.id]:
		case e.kind == toolCall && t.args[e.id] == nil:
			t.args[strings.Clone(e.id)] = argumentsOrNil(e.value)
			t.bytes += len(t.args[e.id])
		case e.kind == toolResult && t.results[e.id] == nil:
			t.results[strings.Clone(e.id)], _ = result(e.value)
			t.bytes += len(t.results[e.id])
		}
	}
	if last := len(in.events) - 1; last >= 0 && in.events[last].kind == userText {
		t.addText(User, in.events[last].value, when.start)
	}
	for _, e := range out.events {
		if e.kind == modelText {
			t.answer.offer(e.value, when.end, false)
			t.addText(Assistant, e.value, when.end)
		}
	}
	t.addRequests(out, when)
	for _, note := range out.unread {
		t.cannotRead(note)
	}
	t.suspects, t.bytes = addSuspects(t.suspects, out.suspects), t.bytes+200*len(out.suspects)
}

// lastTurn is where the user last replied to an answer, or 0.
func lastTurn(events []event) (from int) {
	for i := 1; i < len(events); i++ {
		if events[i].kind == userText && events[i-1].kind == modelText {
			from = i
		}
	}
	return from
}

type timedMessage struct {
	Message
	at time.Time
}

func (t *trace) addText(role string, content *node, at time.Time) {
	m := Message{Role: role, Text: contentText(content)}
	if n := len(t.texts); n == 0 || t.texts[n-1].Message != m {
		m.Text = strings.Clone(m.Text)
		t.texts, t.bytes = append(t.texts, timedMessage{m, at}), t.bytes+len(m.Text)
	}
}

func (t *trace) finish() *Run {
	slices.SortStableFunc(t.order, func(a, b *span) int { return a.start.Compare(b.start) })
	t.Prompt, t.Answer = cmp.Or(t.prompt.text, t.outerPrompt.text), cmp.Or(t.answer.text, t.outerAnswer.text)
	t.Latency = t.period.length()
	t.collectCalls()
	slices.SortStableFunc(t.texts, func(a, b timedMessage) int { return a.at.Compare(b.at) })
	var times []time.Time
	for _, m := range slices.CompactFunc(t.texts, func(a, b timedMessage) bool { return a.Message == b.Message }) {
		t.Messages, times = append(t.Messages, m.Message), append(times, m.at)
	}
	t.sortCalls(times)
	var unconfirmed []string
	for _, c := range t.Unconfirmed {
		unconfirmed = append(unconfirmed, c.Name)
	}
	unconfirmed = slices.Compact(slices.Sorted(slices.Values(unconfirmed)))
	// A call that was only asked for may never have run. One with a result did, and is missed.
	switch {
	case t.Calls == nil && (t.gotResult || t.gotOldResult && !t.logs.hasToolSpans):
		t.cannotRead("the model was given a tool's result, but the trace has no execute_tool or TOOL span; instrument the tools too")
	case t.Unconfirmed != nil:
		t.Notes = append(t.Notes, "the model asked for "+excerpt(strings.Join(unconfirmed, ", "))+", but the trace has no span of that tool; instrument the tools too")
	case t.Calls == nil && t.Answer == "":
		t.cannotRead("the trace shows neither a tool's span nor an answer; instrument the tools, and turn on the capture of message content")
	}
	t.sumUsage()
	var requests []usageRecord
	for _, s := range t.order {
		if s.recorded != nil {
			requests = append(requests, *s.recorded)
		}
	}
	// Spans describe a call in too many ways to compare more than its name.
	for i := range t.suspects {
		t.suspects[i].call = ""
		if t.suspects[i].name != "" {
			t.suspects[i].id = ""
		}
	}
	t.resolve(slices.DeleteFunc(t.suspects, func(s suspect) bool { return slices.Contains(unconfirmed, s.name) }), requests)
	return new(t.Run)
}
