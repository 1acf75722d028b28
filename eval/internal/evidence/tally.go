package evidence

import (
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/diag"
)

// How much of the runs is kept for the reports.
const (
	tracedBytes    = 3 << 20 // of the runs that passed, and again of those that failed
	firstFailures  = 5       // runs named for each failed check
	distinctChecks = 10_000
)

// Tally gathers what the reports need from runs that are then let go.
type Tally struct {
	result.Tally
	Coverage *check.Coverage // nil until a run is added
	failures map[failureKey]*result.Failure
	names    map[string]string // tools' names as the reports show them
	traces   map[bool]int      // bytes kept, by whether they passed
}

type failureKey struct {
	step           int
	stepName, text string
	status         check.Status
}

// NewTally returns an empty tally.
func NewTally() *Tally {
	return &Tally{failures: map[failureKey]*result.Failure{}, names: map[string]string{}, traces: map[bool]int{},
		Tally: result.Tally{Tools: map[string]*result.ToolTally{}, Routes: map[string]bool{}, UnknownModels: map[string]bool{}}}
}

func (t *Tally) wantsTrace(passed bool) bool { return t.traces[passed] < tracedBytes }

func (t *Tally) addTrace(trace result.Trace) {
	if t.wantsTrace(trace.Passed) {
		t.Traces, t.traces[trace.Passed] = append(t.Traces, trace), t.traces[trace.Passed]+trace.Size
	}
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// Add takes a graded attempt. One without a transcript adds nothing.
func (t *Tally) Add(a *sample.Attempt) {
	if a.Transcript == nil {
		return
	}
	if t.Coverage == nil {
		t.Coverage = check.NewCoverage()
	}
	t.Coverage.Add(a.Transcript, a.Verdict, t.shownName)
	if t.wantsTrace(a.Passed()) {
		t.addTrace(trace(a))
	}
	if len(a.Transcript.Notes) > 0 {
		t.addNote(1, &result.Occurrence{Index: a.Position, Place: a.Place(), Actual: sample.Shown(a.Transcript.Notes[0], 300)})
	}
	for _, route := range a.Verdict.Routes {
		t.Routes[route] = true
	}
	for _, model := range a.Unpriced {
		t.UnknownModels[sample.Shown(model, 100)] = true
	}
	for _, call := range a.Transcript.Calls {
		tool := t.tool(t.shownName(call.Name))
		tool.Calls, tool.Errors = tool.Calls+1, tool.Errors+count(call.Error)
		if call.Duration != nil {
			tool.LatenciesMS = append(tool.LatenciesMS, *milliseconds(call))
		}
	}
	var counted map[*result.Failure]bool // a graph's step may fail twice in one run
	for _, c := range a.Verdict.Checks {
		if c.Status != check.Failed && c.Status != check.Unverified {
			continue
		}
		f := result.Failure{Step: c.Step, Text: c.Text, Status: c.Status, Place: c.Place}
		if c.Step >= 0 {
			f.StepName = a.Verdict.Steps[c.Step].Name
		}
		group := t.failure(f)
		if group.FalseClaims += count(c.FalseClaim); counted[group] {
			continue
		}
		if counted == nil {
			counted = map[*result.Failure]bool{}
		}
		counted[group] = true
		if group.Runs++; c.Status == check.Failed && len(group.First) < firstFailures {
			group.First = append(group.First, result.Occurrence{Index: a.Position, Task: a.ID, Place: a.Place(), Expected: c.Expected, Actual: c.Actual})
		}
	}
}

func (t *Tally) addNote(runs int, first *result.Occurrence) {
	if t.Noted += runs; first != nil && (t.FirstNote == nil || first.Index < t.FirstNote.Index) {
		t.FirstNote = first
	}
}

// shownName masks a tool's name, into which a model may have written its arguments.
func (t *Tally) shownName(name string) string {
	if _, known := t.names[name]; !known {
		t.names[strings.Clone(name)] = sample.Shown(name, 200)
	}
	return t.names[name]
}

func (t *Tally) tool(name string) *result.ToolTally {
	if t.Tools[name] == nil {
		t.Tools[name] = &result.ToolTally{}
	}
	return t.Tools[name]
}

// failure finds the group of failures like f, or starts it with no runs.
func (t *Tally) failure(f result.Failure) *result.Failure {
	key := failureKey{f.Step, f.StepName, f.Text, f.Status}
	group := t.failures[key]
	if group == nil {
		group = &result.Failure{Step: f.Step, StepName: f.StepName, Text: f.Text, Status: f.Status, Place: diag.Place{File: f.Place.File, Line: f.Place.Line}}
		if len(t.failures) < distinctChecks {
			t.failures[key], t.Failures = group, append(t.Failures, group)
		}
	}
	return group
}

// JoinTallies gives the tally that one run over all the shards would have made.
func JoinTallies(parts []*result.Tally) *result.Tally {
	t := NewTally()
	var traces []result.Trace
	for _, part := range parts {
		if part == nil {
			continue
		}
		traces = append(traces, part.Traces...)
		t.addNote(part.Noted, part.FirstNote)
		maps.Copy(t.Routes, part.Routes)
		maps.Copy(t.UnknownModels, part.UnknownModels)
		for name, calls := range part.Tools {
			tool := t.tool(name)
			tool.Calls, tool.Errors, tool.LatenciesMS = tool.Calls+calls.Calls, tool.Errors+calls.Errors, append(tool.LatenciesMS, calls.LatenciesMS...)
		}
		for _, f := range part.Failures {
			group := t.failure(*f)
			group.Runs, group.FalseClaims, group.First = group.Runs+f.Runs, group.FalseClaims+f.FalseClaims, append(group.First, f.First...)
			slices.SortFunc(group.First, func(a, b result.Occurrence) int { return a.Index - b.Index })
			group.First = group.First[:min(len(group.First), firstFailures)]
		}
	}
	slices.SortFunc(traces, func(a, b result.Trace) int { return a.Index - b.Index })
	for _, trace := range traces {
		t.addTrace(trace)
	}
	return &t.Tally
}
