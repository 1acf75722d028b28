package check

import (
	"cmp"
	"strconv"

	"github.com/evalgate/evalgate/internal/diag"
)

// Status is the outcome of a check or a step.
type Status string

// The statuses. Unverified is prose that the checker cannot decide: it is never a pass.
// A step is Unverified if its calls were made after an earlier step had failed.
const (
	Passed     Status = "passed"
	Failed     Status = "failed"
	Unverified Status = "unverified"
	Skipped    Status = "skipped"
)

// Verdict is what the checker found in one run.
type Verdict struct {
	Steps  []Step      // a Markdown workflow's steps, or a graph's in the order taken
	Checks []Check     // in the order decided; the checks of a skipped step are left out
	Routes []string    // the branches of a graph that the run took, as named by Checker.Routes
	Calls  *CallCounts // nil if no calls are expected
}

// CallCounts gives the precision (Matched/Made) and recall (Matched/Expected) of
// a run's tool calls. Order plays no part, and ignored tools are left out.
type CallCounts struct{ Expected, Made, Matched int }

func (c *CallCounts) plus(other *CallCounts) *CallCounts {
	if c == nil || other == nil {
		return cmp.Or(c, other)
	}
	return &CallCounts{c.Expected + other.Expected, c.Made + other.Made, c.Matched + other.Matched}
}

// Step is one step of a workflow, as the run took it.
type Step struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Calls  []int  `json:"calls,omitempty"` // indexes of the run's calls that belong to it
}

// Check is one thing decided about a run.
type Check struct {
	Step       int        `json:"step"` // an index of Verdict.Steps; -1 for the whole run
	Text       string     `json:"text"` // the same in every run, so that failures can be grouped
	Status     Status     `json:"status"`
	Expected   string     `json:"expected,omitempty"` // of a failure, in a line
	Actual     string     `json:"actual,omitempty"`
	Written    bool       `json:"written,omitempty"`     // an assertion that an author wrote: it counts in verified_share
	FalseClaim bool       `json:"false_claim,omitempty"` // the agent reported it as passed, and it is false
	Place      diag.Place `json:"place,omitzero"`        // where it was written
	Critical   bool       `json:"critical,omitempty"`    // if it failed, the gate fails whatever its limits
	Turn       int        `json:"turn,omitempty"`        // from 1; 0 for the whole run
	Calls      []int      `json:"calls,omitempty"`       // of a failure: indexes of the run's calls that are wrong
	Vacuous    bool       `json:"vacuous,omitempty"`     // it passed with nothing to test, as all() of an empty list does
	Judged     bool       `json:"judged,omitempty"`      // a model decided it
	Prose      string     `json:"-"`                     // the whole of an assertion that is not an expression
	ID         string     `json:"-"`                     // of a check that can be Vacuous; spacing does not change it

	wanted *expectedList // of a check of the expected calls, whose Text does not list them
}

// Key identifies a check of the verdict in other runs of its task, wherever it is written and however it is spaced.
func (v Verdict) Key(c Check) string {
	parts := []string{strconv.Itoa(c.Turn), cmp.Or(c.ID, c.Text)}
	if c.Step >= 0 {
		parts = append(parts, v.Steps[c.Step].Name)
	}
	if c.wanted != nil {
		for _, call := range c.wanted.calls {
			parts = append(parts, call.key)
		}
	}
	return digest(parts...)[:8]
}

// Term is one thing that a checker requires. The tests got easier if a term of the
// base is missing at head; a new term is free. So whatever can weaken it
// (a match mode, ignored tools, an output's path) is part of its Value.
type Term struct {
	Name  string // for people: `assertion "result.ok" of step "Deploy"`
	Text  string // the requirement as written; not yet masked
	Value string // compared, never shown; free of paths and line numbers
	Place diag.Place

	kind     string   // one term can replace another of its kind
	task     *task    // the scenario that it belongs to, or nil
	coverage string   // its key in a Coverage, if it can come to check nothing
	tools    []string // that it names, and would pass without
}
