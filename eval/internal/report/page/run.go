package page

import (
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
)

// run is what one side gave for a case, or one trial of a task.
type run struct {
	Got        ref     `json:"got,omitempty"`
	Error      ref     `json:"error,omitempty"`
	Routing    ref     `json:"routing,omitempty"`
	Points     ref     `json:"points,omitempty"`
	Confidence ref     `json:"confidence,omitempty"`
	Cost       ref     `json:"cost,omitempty"`
	Scores     []score `json:"scores,omitempty"`
	*agentRun
}

// agentRun is what only an agent's run has.
type agentRun struct {
	Number    int          `json:"number,omitempty"`
	Featured  bool         `json:"featured,omitempty"`
	Failing   bool         `json:"failing,omitempty"`
	Why       ref          `json:"why,omitempty"`
	Place     string       `json:"place,omitempty"`
	Took      string       `json:"took,omitempty"`
	Kept      string       `json:"kept,omitempty"` // "all", "calls" (with the answer), or nothing
	Events    []event      `json:"events,omitempty"`
	MoreCalls int          `json:"moreCalls,omitempty"`
	Steps     []check.Step `json:"steps,omitempty"`
	Checks    []decided    `json:"checks,omitempty"`
}

type score struct {
	Name  string  `json:"name"`
	Score float64 `json:"score"`
	Why   ref     `json:"why,omitempty"`
}

// event is a message or a call.
type event struct {
	Kind   string `json:"kind"` // "user", "agent" or "call"
	Text   ref    `json:"text"` // of a call, its tool
	Args   []arg  `json:"args,omitempty"`
	Result ref    `json:"result,omitempty"`
	Failed bool   `json:"failed,omitempty"`
	Took   string `json:"took,omitempty"`
}

type arg struct {
	Path  ref `json:"path"`
	Value ref `json:"value"`
}

type decided struct {
	Step       int          `json:"step"`
	Text       ref          `json:"text"`
	Status     check.Status `json:"status"`
	Expected   ref          `json:"expected,omitempty"`
	Actual     ref          `json:"actual,omitempty"`
	FalseClaim bool         `json:"falseClaim,omitempty"`
	Calls      []int        `json:"calls,omitempty"`
}

func (d *data) outcome(o *sample.Output) run {
	r := run{Error: d.text(o.Error), Confidence: d.text(outline.Known(metric.Share, o.Confidence))}
	if o.CostUSD != nil && *o.CostUSD > 0 {
		r.Cost = d.text(metric.Dollars.Format(*o.CostUSD))
	}
	if o.Decision != nil {
		r.Routing, r.Points = d.text(o.Decision.String()), d.text(strings.Join(o.Decision.Hits, ", "))
	}
	for _, s := range o.Scores {
		switch s.Name {
		case sample.Label, sample.Priority, sample.Checks: // the page shows what they stand for
		case sample.Reward:
			r.Scores = append(r.Scores, score{Name: "reward", Score: s.Value})
		default:
			r.Scores = append(r.Scores, score{outline.Name(s.Name), s.Value, d.text(s.Why)})
		}
	}
	return r
}

func (d *data) trial(t result.Trial) run {
	r := d.outcome(t.Output)
	r.agentRun = &agentRun{}
	checks, _ := t.Score(sample.Checks)
	r.Number, r.Featured, r.Failing, r.Why = t.Number, t.Featured, !t.Passed(), d.text(checks.Why)
	r.Place, r.Took = outline.Place(t.Place()), outline.Known(metric.Milliseconds, t.LatencyMS)
	switch {
	case t.Trace != nil:
		d.trace(&r, t.Trace)
	case t.Run.Made != "":
		r.Kept = "calls"
		if t.Text != "" {
			r.Events = []event{{Kind: "user", Text: d.text(t.Text)}}
		}
		calls := t.Run.MadeCalls()
		for _, c := range calls {
			r.Events = append(r.Events, d.call(result.TraceCall{Call: c}))
		}
		if r.MoreCalls = max(0, int(t.Run.Calls)-len(calls)); t.Run.Answer != "" {
			r.Events = append(r.Events, event{Kind: "agent", Text: d.text(t.Run.Answer)})
		}
	}
	return r
}

func (d *data) trace(r *run, t *result.Trace) {
	r.Kept, r.MoreCalls = "all", t.MoreCalls
	next := 0
	callsUpTo := func(n int) {
		for ; next < min(n, len(t.Calls)); next++ {
			r.Events = append(r.Events, d.call(t.Calls[next]))
		}
	}
	for _, m := range t.Messages {
		callsUpTo(m.CallsBefore)
		e := event{Kind: "agent", Text: d.text(m.Text)}
		if m.User {
			e.Kind = "user"
		}
		r.Events = append(r.Events, e)
	}
	callsUpTo(len(t.Calls))
	for _, s := range t.Steps {
		s.Name = outline.Name(s.Name)
		r.Steps = append(r.Steps, s)
	}
	for _, c := range t.Checks {
		r.Checks = append(r.Checks, decided{c.Step, d.text(c.Text), c.Status, d.text(c.Expected), d.text(c.Actual), c.FalseClaim, c.Calls})
	}
}

func (d *data) call(c result.TraceCall) event {
	e := event{Kind: "call", Text: d.text(c.Name), Result: d.text(c.Result), Failed: c.Error, Took: outline.Known(metric.Milliseconds, c.LatencyMS)}
	for _, a := range c.Args {
		e.Args = append(e.Args, arg{d.text(a.Path), d.text(a.Value)})
	}
	return e
}
