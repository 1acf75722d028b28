package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/agent/check"
)

// Runs fills in a suite's Tasks, Failures, Tools and Traces, and drops its
// Tally. diff is nil without a baseline.
func Runs(s *result.Suite, diff *compare.Diff) {
	var standings map[string]compare.TaskStanding
	if diff != nil {
		standings = diff.Tasks
	}
	s.Totals = result.Totals{Tools: len(s.Tally.Tools)}
	s.Tasks, s.Failures = tasks(s.Runs, standings, &s.Totals), failures(s.Tally, &s.Totals)
	s.Tools, s.Traces = tools(s.Tally), s.Tally.Traces
	for i := range s.Traces {
		s.Traces[i].Change = standings[s.Traces[i].Task].Change
	}
	slices.SortStableFunc(s.Traces, func(a, b result.Trace) int {
		return cmp.Or(trueFirst(!a.Passed, !b.Passed), trueFirst(a.Change == result.Broke, b.Change == result.Broke))
	})
	s.Tally = nil
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func tasks(runs []result.Run, standings map[string]compare.TaskStanding, totals *result.Totals) []result.Task {
	var ranked [5][]result.Task
	for trials := range result.ByTask(runs) {
		telling, standing := trials.Telling(), standings[trials.Task()]
		t := result.Task{Name: telling.Task, Place: telling.Place(), Passes: trials.Passes(), Trials: len(trials),
			Successes: trials.Successes(), Flaky: trials.Flaky(),
			BasePasses: standing.Passes, BaseTrials: standing.Trials, Change: standing.Change, Why: telling.Reason()}
		if t.Passes < t.Trials {
			totals.Failing++
			totals.FailedRuns += t.Trials - t.Passes
		}
		rank := slices.Index([]bool{t.Change == result.Broke, t.Flaky, t.Passes < t.Trials, t.Change == result.Fixed, true}, true)
		if len(ranked[rank]) < ofEachRank {
			ranked[rank] = append(ranked[rank], t)
		}
	}
	return slices.Concat(ranked[:]...)
}

func failures(tally *result.Tally, totals *result.Totals) []result.Failure {
	var list []result.Failure
	for _, f := range tally.Failures {
		list = append(list, *f)
		if f.Status == check.Failed {
			totals.FailedChecks++
		} else {
			totals.UnverifiedChecks++
		}
	}
	slices.SortFunc(list, func(a, b result.Failure) int {
		return cmp.Or(trueFirst(a.Status == check.Failed, b.Status == check.Failed), b.Runs-a.Runs, a.Step-b.Step,
			a.Place.Line-b.Place.Line, strings.Compare(a.StepName, b.StepName), strings.Compare(a.Text, b.Text))
	})
	return list[:min(len(list), ofEachRank)]
}

func tools(tally *result.Tally) []result.Tool {
	var list []result.Tool
	for name, t := range tally.Tools {
		tool := result.Tool{Name: name, Calls: t.Calls, Errors: t.Errors}
		if sorted := t.LatenciesMS; len(sorted) > 0 {
			slices.Sort(sorted)
			tool.P50MS, tool.P95MS, tool.P99MS = new(stats.Percentile(sorted, 50)), new(stats.Percentile(sorted, 95)), new(stats.Percentile(sorted, 99))
		}
		list = append(list, tool)
	}
	slices.SortFunc(list, func(a, b result.Tool) int { return cmp.Or(b.Calls-a.Calls, strings.Compare(a.Name, b.Name)) })
	return list[:min(len(list), ofEachRank)]
}
