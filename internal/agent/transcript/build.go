package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// builder makes a Run of one or more conversations. It keeps nothing of their records.
type builder struct {
	run     Run
	byID    map[string]*callsOfID
	batch   int    // the first call of the model's last turn that may be waiting
	hasID   []bool // for each call
	inBatch bool

	callBytes int // about how much memory the calls take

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
	r.Format = cmp.Or(conv.format, r.Format)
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
	for _, tools := range conv.tools {
		r.define(tools)
	}
	for _, u := range conv.usages {
		b.addUsage(u)
	}
	b.events(conv.events[from:])
	if r.Prompt == "" {
		r.Prompt = strings.Clone(conv.prompt.Str())
	}
}

func (b *builder) events(events []event) {
	var answer, subagentAnswer *node
	for i := range events {
		e := &events[i]
		b.period.include(e.at)
		// A greeting before the user's first word is a fixed one.
		b.usageMissing = b.usageMissing || !e.counted && (e.kind == toolCall || e.kind == modelText && b.run.Prompt != "")
		switch {
		case e.kind == userText && e.subagent && b.subagent.Prompt == "":
			b.subagent.Prompt = strings.Clone(contentText(e.value))
		case e.kind == userText && !e.subagent && b.run.Prompt == "":
			b.run.Prompt = strings.Clone(contentText(e.value))
		case e.kind == modelText && e.subagent:
			subagentAnswer = e.value
		case e.kind == modelText:
			answer = e.value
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
	b.run.Answer = cmp.Or(strings.Clone(contentText(answer)), b.run.Answer)
	b.subagent.Answer = cmp.Or(strings.Clone(contentText(subagentAnswer)), b.subagent.Answer)
}

// addUsage keeps the last usage of each response: Claude Code repeats it for every block.
func (b *builder) addUsage(u usageRecord) {
	id := u.id
	u.id = ""
	if i, again := b.usageByID[id]; again && b.run.Format != formatChat || again && b.usages[i] == u {
		b.usages[i] = u
		return
	}
	if id != "" {
		if b.usageByID == nil {
			b.usageByID = map[string]int{}
		}
		b.usageByID[strings.Clone(id)] = len(b.usages)
	}
	b.usages = append(b.usages, u)
}

func (b *builder) finish() *Run {
	r := b.run
	r.Format = cmp.Or(r.Format, formatChat)
	r.Prompt, r.Answer = cmp.Or(r.Prompt, b.subagent.Prompt), cmp.Or(r.Answer, b.subagent.Answer)
	r.Latency = cmp.Or(r.Latency, b.period.length())
	if r.Format == formatClaudeCode && !slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Start.IsZero() }) {
		slices.SortStableFunc(r.Calls, func(a, b Call) int { return a.Start.Compare(b.Start) }) // subagents log to files of their own
	}
	r.setUsage(b.usages, b.usageMissing)
	if _, complete := r.Tokens(); b.totals != nil && (b.preferTotals || !complete) {
		r.Usage = b.totals
	}
	for i := range r.Usage {
		r.Usage[i].Model = cmp.Or(r.Usage[i].Model, b.model)
	}
	if b.cost > 0 {
		r.CostUSD = new(b.cost)
	}
	if b.abort != "" {
		r.cannotRead(b.abort)
	}
	if len(r.Calls) == 0 && r.Answer == "" && r.Unread == nil {
		r.cannotRead("the assistant neither answered nor called a tool")
	}
	return &r
}

// setUsage sets the usage, and the cost if every request recorded its own.
func (r *Run) setUsage(usages []usageRecord, usageMissing bool) {
	cost, priced := 0.0, len(usages) > 0 && !usageMissing
	for _, b := range usages {
		if b.usage.isZero() {
			usageMissing = true
		} else {
			r.Usage = append(r.Usage, b.usage)
		}
		cost, priced = cost+b.cost, priced && b.cost > 0
	}
	if priced {
		r.CostUSD = &cost
	}
	if usageMissing && r.Usage != nil {
		r.Usage = append(r.Usage, Usage{Missing: true})
	}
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
