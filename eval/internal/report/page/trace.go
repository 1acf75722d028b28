package page

import (
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
)

type trace struct {
	Task      string        `json:"task"`
	Place     string        `json:"place"`
	Failing   bool          `json:"failing,omitempty"`
	Change    result.Change `json:"change,omitempty"`
	Error     string        `json:"error,omitempty"`
	Prompt    string        `json:"prompt,omitempty"`
	Answer    string        `json:"answer,omitempty"`
	Reward    string        `json:"reward,omitempty"`
	Cost      string        `json:"cost,omitempty"`
	Latency   string        `json:"latency,omitempty"`
	MoreCalls int           `json:"moreCalls,omitempty"`
	Calls     []call        `json:"calls,omitempty"`
	Steps     []check.Step  `json:"steps,omitempty"`
	Checks    []decided     `json:"checks,omitempty"`
}

type call struct {
	Name    string `json:"name"`
	Args    string `json:"args,omitempty"`
	Result  string `json:"result,omitempty"`
	Error   bool   `json:"error,omitempty"`
	Latency string `json:"latency,omitempty"`
}

type decided struct {
	Step       int          `json:"step"`
	Text       string       `json:"text"`
	Status     check.Status `json:"status"`
	Expected   string       `json:"expected,omitempty"`
	Actual     string       `json:"actual,omitempty"`
	FalseClaim bool         `json:"falseClaim,omitempty"`
}

// passage keeps a text's lines, which the page shows as they are.
func passage(s string) string { return outline.Masked(s, 4000) }

func traceOf(suite *result.Suite, t *result.Trace) trace {
	out := trace{Task: outline.Sentence(outline.Called(suite, t.Task)), Place: outline.Place(t.Place), Failing: !t.Passed, Change: t.Change,
		Error: outline.Sentence(t.Error), Prompt: passage(t.Prompt), Answer: passage(t.Answer), MoreCalls: t.MoreCalls,
		Reward: outline.Known(metric.Number, t.Reward), Cost: outline.Known(metric.Dollars, t.CostUSD), Latency: outline.Known(metric.Milliseconds, t.LatencyMS)}
	for _, c := range t.Calls {
		out.Calls = append(out.Calls, call{outline.Name(c.Name), passage(c.Args), passage(c.Result), c.Error, outline.Known(metric.Milliseconds, c.LatencyMS)})
	}
	for _, s := range t.Steps {
		s.Name = outline.Name(s.Name)
		out.Steps = append(out.Steps, s)
	}
	for _, c := range t.Checks {
		out.Checks = append(out.Checks, decided{c.Step, outline.Sentence(c.Text), c.Status, outline.Sentence(c.Expected), outline.Sentence(c.Actual), c.FalseClaim})
	}
	return out
}
