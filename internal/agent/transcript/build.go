package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// builder makes a Run of one or more talks. It keeps nothing of their records.
type builder struct {
	run     Run
	byID    map[string]*callsOfID
	batch   int    // the first call of the model's last turn that may be waiting
	hasID   []bool // for each call
	inBatch bool

	callBytes int // about how much memory the calls take

	bills     []bill
	billed    map[string]int
	unmetered bool // some request recorded no usage
	model     string
	totals    []Usage
	totalWins bool
	cost      float64
	period    period
	halt      string // why the model stopped short
	aside     Run    // a subagent's prompt and answer
}

// add takes a talk's events from the given one on, and all that it knows besides.
func (b *builder) add(t *talk, from int) {
	r := &b.run
	r.Format = cmp.Or(t.format, r.Format)
	r.Task = cmp.Or(r.Task, strings.Clone(t.task))
	r.Reward = cmp.Or(t.reward, r.Reward)
	if t.expected != nil {
		r.Expected = expectedCalls(t.expected)
	}
	if r.Latency != nil && t.latency != nil {
		r.Latency = new(*r.Latency + *t.latency)
	}
	r.Latency = cmp.Or(r.Latency, t.latency)
	b.period.include(t.period.start, t.period.end)
	b.model, b.cost = cmp.Or(strings.Clone(t.model), b.model), b.cost+t.cost
	b.totals, b.totalWins = append(b.totals, t.totals...), b.totalWins || t.totalWins
	for _, note := range t.unread {
		r.cannotRead(note)
	}
	for _, tools := range t.tools {
		r.define(tools)
	}
	for _, bill := range t.bills {
		b.book(bill)
	}
	b.events(t.events[from:])
	if r.Prompt == "" {
		r.Prompt = strings.Clone(t.prompt.Str())
	}
}

func (b *builder) events(events []event) {
	var answer, aside *node
	for i := range events {
		e := &events[i]
		b.period.include(e.at)
		// A greeting before the user's first word is a fixed one.
		b.unmetered = b.unmetered || !e.metered && (e.kind == called || e.kind == said && b.run.Prompt != "")
		switch {
		case e.kind == asked && e.aside && b.aside.Prompt == "":
			b.aside.Prompt = strings.Clone(contentText(e.value))
		case e.kind == asked && !e.aside && b.run.Prompt == "":
			b.run.Prompt = strings.Clone(contentText(e.value))
		case e.kind == said && e.aside:
			aside = e.value
		case e.kind == said:
			answer = e.value
		case e.kind == called:
			b.call(e)
		case e.kind == returned:
			b.result(e)
		case e.kind == halted && !e.aside:
			b.halt = "the session was cut short by an error: " + strings.Clone(brief(contentText(e.value)))
		}
		if e.isAct() && !e.aside {
			b.halt = ""
		}
		b.inBatch = e.kind == called
	}
	b.run.Answer = cmp.Or(strings.Clone(contentText(answer)), b.run.Answer)
	b.aside.Answer = cmp.Or(strings.Clone(contentText(aside)), b.aside.Answer)
}

// book keeps the last bill of each response: Claude Code repeats it for every block.
func (b *builder) book(bill bill) {
	id := bill.id
	bill.id = ""
	if i, again := b.billed[id]; again && b.run.Format != formatChat || again && b.bills[i] == bill {
		b.bills[i] = bill
		return
	}
	if id != "" {
		if b.billed == nil {
			b.billed = map[string]int{}
		}
		b.billed[strings.Clone(id)] = len(b.bills)
	}
	b.bills = append(b.bills, bill)
}

func (b *builder) finish() *Run {
	r := b.run
	r.Format = cmp.Or(r.Format, formatChat)
	r.Prompt, r.Answer = cmp.Or(r.Prompt, b.aside.Prompt), cmp.Or(r.Answer, b.aside.Answer)
	r.Latency = cmp.Or(r.Latency, b.period.length())
	if r.Format == formatClaudeCode && !slices.ContainsFunc(r.Calls, func(c Call) bool { return c.Start.IsZero() }) {
		slices.SortStableFunc(r.Calls, func(a, b Call) int { return a.Start.Compare(b.Start) }) // subagents log to files of their own
	}
	r.account(b.bills, b.unmetered)
	if _, complete := r.Tokens(); b.totals != nil && (b.totalWins || !complete) {
		r.Usage = b.totals
	}
	for i := range r.Usage {
		r.Usage[i].Model = cmp.Or(r.Usage[i].Model, b.model)
	}
	if b.cost > 0 {
		r.CostUSD = new(b.cost)
	}
	if b.halt != "" {
		r.cannotRead(b.halt)
	}
	if len(r.Calls) == 0 && r.Answer == "" && r.Unread == nil {
		r.cannotRead("the assistant neither answered nor called a tool")
	}
	return &r
}

// account sets the usage, and the cost if every request recorded its own.
func (r *Run) account(bills []bill, unmetered bool) {
	cost, priced := 0.0, len(bills) > 0 && !unmetered
	for _, b := range bills {
		if b.usage.isZero() {
			unmetered = true
		} else {
			r.Usage = append(r.Usage, b.usage)
		}
		cost, priced = cost+b.cost, priced && b.cost > 0
	}
	if priced {
		r.CostUSD = &cost
	}
	if unmetered && r.Usage != nil {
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

// brief makes a transcript's text fit for a message.
func brief(s string) string { return text.Excerpt(mask.Text(s), 120) }
