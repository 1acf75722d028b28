package evidence

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// runs fills in an agent's tasks, failed checks, tools and traces.
func (p picker) runs(tasks []int) {
	s := p.suite
	for _, i := range tasks {
		trials := p.tasks.At(i)
		worst, why := trials.Worst(sample.Checks)
		change, was := p.standing(i)
		passes, _ := trials.Sum(sample.Checks)
		basePasses, _ := was.Sum(sample.Checks)
		s.Tasks = append(s.Tasks, result.Task{Name: worst.ID, Place: worst.Place(), Passes: int(passes), Trials: len(trials),
			Successes: trials.Successes(), Flaky: trials.Flaky(), BasePasses: int(basePasses), BaseTrials: len(was), Change: change, Why: why})
	}
	s.Failures, s.Tools, s.Traces = failures(s.Tally, &s.Totals), tools(s.Tally), s.Tally.Traces
	s.Totals.Tools = len(s.Tally.Tools)
	for i := range s.Traces {
		if task := p.tasks.Find(s.Traces[i].Task); task >= 0 {
			s.Traces[i].Change, _ = p.standing(task)
		}
	}
	slices.SortStableFunc(s.Traces, func(a, b result.Trace) int {
		return cmp.Or(trueFirst(!a.Passed, !b.Passed), trueFirst(a.Change == result.Broke, b.Change == result.Broke))
	})
}

func trace(a *sample.Attempt) result.Trace {
	const mostCalls, mostChecks = 60, 200
	run, checks := a.Transcript, a.Verdict.Checks
	t := result.Trace{Index: a.Position, Task: a.ID, Place: a.Place(), Passed: a.Passed(), Error: a.Error,
		Prompt: sample.Shown(run.Prompt, 1000), Answer: sample.Shown(run.Answer, 1000), MoreCalls: max(0, len(run.Calls)-mostCalls),
		Steps: a.Verdict.Steps, Checks: checks[:min(len(checks), mostChecks)], Reward: run.Reward, CostUSD: a.CostUSD, LatencyMS: a.LatencyMS}
	for _, call := range run.Calls[:min(len(run.Calls), mostCalls)] {
		t.Calls = append(t.Calls, result.TraceCall{Name: sample.Shown(call.Name, 200), Args: sample.Shown(string(call.Args), 400),
			Result: sample.Shown(string(call.Result), 400), Error: call.Error, LatencyMS: milliseconds(call)})
	}
	return t
}

func milliseconds(call transcript.Call) *float64 {
	if call.Duration == nil {
		return nil
	}
	return new(float64(*call.Duration) / float64(time.Millisecond))
}

func trueFirst(a, b bool) int { return count(b) - count(a) }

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
