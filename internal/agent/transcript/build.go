package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// builder makes a Run of one or more conversations. It keeps nothing of their records.
type builder struct {
	run     Run
	byID    map[string]*callsOfID
	batch   int // the first call of the model's last turn that may be waiting
	batches int
	batchOf map[string]int // by the id of a message
	inBatch bool

	bytes    int         // about how much memory the calls and messages take
	times    []time.Time // of the messages
	suspects []suspect
	pending  map[string]string // by a response's id; see conversation.pending

	usages       []usageRecord
	usageByID    map[string]int
	usageMissing bool // some request recorded no usage
	model        string
	totals       []Usage
	preferTotals bool
	cost         float64
	period       period
	abort        string // why the model stopped short
	subagent     Run    // a subagent's prompt and answer
}

// add takes a conversation's events from the given one on, and all that it knows besides.
func (b *builder) add(conv *conversation, from int) {
	r := &b.run
	r.Format = moreSpecific(conv.format, r.Format)
	r.Task = cmp.Or(r.Task, strings.Clone(conv.task))
	r.Reward = cmp.Or(conv.reward, r.Reward)
	if conv.expected != nil {
		r.Expected = expectedCalls(conv.expected)
	}
	if r.Latency != nil && conv.latency != nil {
		r.Latency = new(*r.Latency + *conv.latency)
	}
	r.Latency = cmp.Or(r.Latency, conv.latency)
	b.period.include(conv.period.start, conv.period.end)
	b.model, b.cost = cmp.Or(strings.Clone(conv.model), b.model), b.cost+conv.cost
	b.totals, b.preferTotals = append(b.totals, conv.totals...), b.preferTotals || conv.preferTotals
	for _, note := range conv.unread {
		r.cannotRead(note)
	}
	b.suspects, b.bytes = addSuspects(b.suspects, conv.suspects), b.bytes+200*len(conv.suspects)
	if delete(b.pending, conv.id); conv.pending != "" {
		b.pending = put(b.pending, conv.id, conv.pending)
	}
	for name, score := range conv.scores {
		r.Scores = put(r.Scores, name, score)
	}
	r.Expectation = r.Expectation || conv.expectation
	for _, tools := range conv.tools {
		r.define(tools)
	}
	for _, u := range conv.usages {
		b.addUsage(u)
	}
	b.events(conv.events[from:])
	if r.Prompt == "" && conv.prompt.Str() != "" {
		r.Prompt = strings.Clone(conv.prompt.Str())
		r.Messages, b.times = slices.Insert(r.Messages, 0, Message{Role: User, Text: r.Prompt}), slices.Insert(b.times, 0, time.Time{})
	}
}

func (b *builder) events(events []event) {
	for i := range events {
		e := &events[i]
		b.period.include(e.at)
		// A greeting before the user's first word is a fixed one.
		b.usageMissing = b.usageMissing || !e.counted && (e.kind == toolCall || e.kind == modelText && (b.run.Prompt != "" || len(b.run.Calls) > 0))
		switch {
		case e.kind == userText && e.subagent && b.subagent.Prompt == "":
			b.subagent.Prompt = strings.Clone(contentText(e.value))
		case e.kind == userText && !e.subagent:
			b.run.Prompt = cmp.Or(b.run.Prompt, b.message(User, e))
		case e.kind == modelText && e.subagent:
			b.subagent.Answer = strings.Clone(contentText(e.value))
		case e.kind == modelText:
			b.run.Answer = b.message(Assistant, e)
		case e.kind == toolCall:
			b.call(e)
		case e.kind == toolResult:
			b.result(e)
		case e.kind == aborted && !e.subagent:
			b.abort = "the session was cut short by an error: " + strings.Clone(excerpt(contentText(e.value)))
		}
		if e.isOutput() && !e.subagent {
			b.abort = ""
		}
		b.inBatch = e.kind == toolCall
	}
}

// message adds a text, unless it only repeats the assistant's last, as a session's result does.
func (b *builder) message(role string, e *event) string {
	m := Message{role, strings.Clone(contentText(e.value)), len(b.run.Calls)}
	if n := len(b.run.Messages); role == User || n == 0 || b.run.Messages[n-1] != m {
		b.run.Messages, b.times, b.bytes = append(b.run.Messages, m), append(b.times, e.at), b.bytes+64+len(m.Text)
	}
	return m.Text
}

// put sets a key, which it copies, in a map that may be nil.
func put[V any](m map[string]V, key string, value V) map[string]V {
	if m == nil {
		m = map[string]V{}
	}
	m[strings.Clone(key)] = value
	return m
}

// addUsage keeps the last usage of each response: Claude Code repeats it for every block.
func (b *builder) addUsage(u usageRecord) {
	id := u.id
	u.id = ""
	if i, again := b.usageByID[id]; again && b.run.Format != formatChat && b.run.Format != "" || again && slices.Equal(b.usages[i].usage, u.usage) {
		b.usages[i] = u
		return
	}
	if id != "" {
		b.usageByID = put(b.usageByID, id, len(b.usages))
	}
	b.usages = append(b.usages, u)
}

func (b *builder) finish() *Run {
	r := b.run
	r.Prompt, r.Answer = cmp.Or(r.Prompt, b.subagent.Prompt), cmp.Or(r.Answer, b.subagent.Answer)
	r.Latency = cmp.Or(r.Latency, b.period.length())
	if r.Format == formatClaudeCode && !slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Start.IsZero() }) {
		r.sortCalls(b.times) // subagents log to files of their own
	}
	r.setUsage(b.usages, b.usageMissing)
	r.reconcile(b.totals, b.preferTotals)
	for i := range r.Usage {
		r.Usage[i].Model = cmp.Or(r.Usage[i].Model, b.model)
	}
	if b.cost > 0 {
		r.CostUSD = new(b.cost)
	}
	if b.abort != "" {
		r.cannotRead(b.abort)
	}
	for _, note := range slices.Sorted(maps.Values(b.pending)) {
		r.cannotRead(note)
	}
	r.resolve(b.suspects, b.usages)
	if len(r.Calls) == 0 && r.Answer == "" && r.Unread == nil && r.Scores == nil && !r.Expectation {
		r.cannotRead(NoReply)
	}
	return &r
}

// maxUnread is enough to show what went wrong in a run.
const maxUnread = 10

func (r *Run) cannotRead(note string) {
	if len(r.Unread) < maxUnread && !slices.Contains(r.Unread, note) {
		r.Unread = append(r.Unread, note)
	}
}

// excerpt makes a transcript's text fit for a message.
func excerpt(s string) string { return text.Excerpt(mask.Text(s), 120) }
