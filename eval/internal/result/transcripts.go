package result

import (
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/flowchart"
	"github.com/evalgate/evalgate/internal/diag"
)

// Task is the trials of one task, for people.
type Task struct {
	Name   string     `json:"name"`
	Place  diag.Place `json:"place,omitzero"` // of its first failed run, else its first
	Passes int        `json:"passes"`
	Trials int        `json:"trials"`
	// Successes go by reward where one is recorded, and are otherwise the passes.
	Successes int `json:"successes"`
	// The baseline's; BaseTrials is 0 if it lacks the task.
	BasePasses    int    `json:"base_passes,omitempty"`
	BaseSuccesses int    `json:"base_successes,omitempty"`
	BaseTrials    int    `json:"base_trials,omitempty"`
	Change        Change `json:"change,omitempty"`
	// Flaky means that some trials succeed and some do not.
	Flaky bool   `json:"flaky,omitempty"`
	Why   string `json:"why,omitempty"` // its first failure
	// Difference is set if the task broke, was fixed or changed its calls.
	Difference *Difference `json:"difference,omitempty"`

	Runs, BaseRuns []Trial `json:"-"` // some of each outcome
}

// Trial is one run of a task.
type Trial struct {
	*sample.Sample
	Number   int    // from 1
	Featured bool   // it is the one that the task's Difference shows
	Trace    *Trace // nil if only the sample was kept
}

// Difference is what an agent did in one trial at the base, and in one at head.
type Difference struct {
	Message string       `json:"message,omitempty"` // the user's
	Calls   []CallChange `json:"calls,omitempty"`
	Before  string       `json:"base_answer,omitempty"`
	After   string       `json:"answer,omitempty"`
	// BaseUnknown means that the baseline stores no calls, so all of them are head's.
	BaseUnknown bool `json:"base_unknown,omitempty"`
}

// The values of CallChange.Only.
const (
	InBase = "base"
	InHead = "head"
)

// CallChange is a call that one side made, or both.
type CallChange struct {
	Name string      `json:"name"`
	Only string      `json:"only,omitempty"`
	Args []ArgChange `json:"args,omitempty"` // those that differ
}

// ArgChange is an argument's JSON values; "" where a side lacks it.
type ArgChange struct {
	Path   string `json:"path"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Failure is one check that failed, or could not be decided, in some runs.
type Failure struct {
	Step        int          `json:"step"` // from 0; -1 for the whole run
	StepName    string       `json:"step_name,omitempty"`
	Text        string       `json:"text"`
	Status      check.Status `json:"status"`
	Place       diag.Place   `json:"place,omitzero"` // where it was written
	Runs        int          `json:"runs"`
	FalseClaims int          `json:"false_claims,omitempty"`
	First       []Occurrence `json:"first,omitempty"`
}

// Occurrence is a failed check in one run.
type Occurrence struct {
	Index    int        `json:"index"` // of the run in the suite
	Task     string     `json:"task"`
	Place    diag.Place `json:"place,omitzero"` // of the run
	Expected string     `json:"expected,omitempty"`
	Actual   string     `json:"actual,omitempty"`
}

// Tool is one tool's figures over all runs. The percentiles are nil without timings.
type Tool struct {
	Name   string   `json:"name"`
	Calls  int      `json:"calls"`
	Errors int      `json:"errors"`
	P50MS  *float64 `json:"latency_p50_ms,omitempty"`
	P95MS  *float64 `json:"latency_p95_ms,omitempty"`
	P99MS  *float64 `json:"latency_p99_ms,omitempty"`
}

// Graph is a workflow graph with the branches that the runs took.
type Graph struct {
	Chart     *flowchart.Chart `json:"chart,omitempty"` // what the reports draw; older results lack it
	Mermaid   string           `json:"mermaid"`         // the same, for other programs
	Taken     []string         `json:"taken,omitempty"`
	Uncovered []string         `json:"uncovered,omitempty"`
}

// Trace is one run in full. Its texts are masked and bounded.
type Trace struct {
	Index     int            `json:"index"` // of the run in the suite
	Passed    bool           `json:"passed"`
	Size      int            `json:"size"` // roughly, in bytes
	Messages  []TraceMessage `json:"messages,omitempty"`
	Calls     []TraceCall    `json:"calls,omitempty"`
	MoreCalls int            `json:"more_calls,omitempty"` // left out: a Step may name calls past the end
	Steps     []check.Step   `json:"steps,omitempty"`
	Checks    []check.Check  `json:"checks,omitempty"`
}

// TraceMessage is a text of the user or the agent.
type TraceMessage struct {
	User        bool   `json:"user,omitempty"`
	Text        string `json:"text"`
	CallsBefore int    `json:"calls_before,omitempty"`
}

// TraceCall is one tool call of a Trace.
type TraceCall struct {
	sample.Call
	Result    string   `json:"result,omitempty"`
	Error     bool     `json:"error,omitempty"`
	LatencyMS *float64 `json:"latency_ms,omitempty"`
}

// Tally is what is gathered across runs as they stream past. Shards store it, and their tallies add up.
type Tally struct {
	Failures      []*Failure            `json:"failures,omitempty"`
	Tools         map[string]*ToolTally `json:"tools,omitempty"`
	Routes        map[string]bool       `json:"routes,omitempty"`
	UnknownModels map[string]bool       `json:"unknown_models,omitempty"`
	Noted         int                   `json:"noted,omitempty"` // runs that their reader had a note on
	FirstNote     *Occurrence           `json:"first_note,omitempty"`
	Traces        []Trace               `json:"traces,omitempty"`
}

// ToolTally is the calls of one tool.
type ToolTally struct {
	Calls       int       `json:"calls"`
	Errors      int       `json:"errors"`
	LatenciesMS []float64 `json:"latencies_ms,omitempty"`
}
