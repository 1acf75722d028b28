package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// traces finds the trace of each run that has one. A stored baseline has none.
func traces(s *result.Suite) map[*sample.Sample]*result.Trace {
	found := map[*sample.Sample]*result.Trace{}
	if s.Tally != nil {
		for i, t := range s.Tally.Traces {
			if 0 <= t.Index && t.Index < s.Samples.Len() {
				found[s.Samples.At(t.Index)] = &s.Tally.Traces[i]
			}
		}
	}
	return found
}

// listTasks gives each task its trials, and the base's.
func (p picker) listTasks(tasks []int) {
	headTraces := traces(p.suite)
	var baseTraces map[*sample.Sample]*result.Trace
	if p.diff != nil {
		baseTraces = traces(p.diff.Base)
	}
	for _, i := range tasks {
		now := p.tasks.At(i)
		worst, why := now.Worst(sample.Checks)
		change, was := p.standing(i)
		if why == "" {
			why = strings.Join(p.lowScores(was, now), "; ")
		}
		passes, _ := now.Sum(sample.Checks)
		basePasses, _ := was.Sum(sample.Checks)
		t := result.Task{Name: worst.ID, Place: worst.Place(), Passes: int(passes), Trials: len(now),
			Successes: now.Successes(), Flaky: now.Flaky(), BasePasses: int(basePasses), BaseSuccesses: was.Successes(), BaseTrials: len(was), Change: change, Why: why}
		if was != nil { // a comparison may have copied them
			all := p.diff.Base.Samples.Tasks()
			was = all.At(all.Find(was[0].ID))
		}
		before, after := p.featured(change, was, now)
		t.Runs, t.BaseRuns = shownTrials(now, after, headTraces), shownTrials(was, before, baseTraces)
		if was != nil && change != "" {
			t.Difference = difference(was[before], now[after], headTraces[now[after]])
		}
		p.suite.Tasks = append(p.suite.Tasks, t)
	}
}

// featured picks the trial of each side that shows a change best.
func (p picker) featured(change result.Change, was, now sample.Trials) (before, after int) {
	switch change {
	case result.Changed:
		return 0, p.diff.OtherCalls(was, now)
	case result.Fixed:
		return worstTrial(was), bestTrial(now)
	case result.Broke:
		return bestTrial(was), worstTrial(now)
	}
	after = worstTrial(now)
	return max(0, min(after, len(was)-1)), after
}

func byScores(a, b *sample.Sample) int {
	total := func(s *sample.Sample) (sum float64) {
		for _, score := range s.Scores {
			sum += score.Value
		}
		return sum
	}
	return cmp.Or(trueFirst(b.Passed(), a.Passed()), cmp.Compare(total(a), total(b)))
}

func bestTrial(trials sample.Trials) int {
	return slices.Index(trials, slices.MaxFunc(trials, byScores))
}

// worstTrial is the first that fails its checks, since a finding gives that one's reason.
func worstTrial(trials sample.Trials) int {
	if i := slices.IndexFunc(trials, func(s *sample.Sample) bool { return !s.Passed() }); i >= 0 {
		return i
	}
	return slices.Index(trials, slices.MinFunc(trials, byScores))
}

// shownTrials keeps some trials of each outcome, so that a task's only passing one is among them.
func shownTrials(trials sample.Trials, featured int, traces map[*sample.Sample]*result.Trace) (shown []result.Trial) {
	const ofEachOutcome = 8
	kept := map[[2]bool]int{}
	for i, s := range trials {
		outcome := [2]bool{s.Passed(), s.Success().Full()}
		if kept[outcome]++; kept[outcome] <= ofEachOutcome || i == featured {
			shown = append(shown, result.Trial{Sample: s, Number: i + 1, Featured: i == featured, Trace: traces[s]})
		}
	}
	return shown
}

// difference is nil for a run that is too far into its suite to have been described.
func difference(was, now *sample.Sample, trace *result.Trace) *result.Difference {
	if now.Run.Made == "" {
		return nil
	}
	d := &result.Difference{Message: now.Text, BaseUnknown: was.Run.Made == "", Before: was.Run.Answer, After: now.Run.Answer}
	if trace != nil && len(trace.Messages) > 0 {
		d.Message = cmp.Or(d.Message, sample.Shown(trace.Messages[0].Text, 300))
	}
	d.Calls = compare.Align(was.Run.MadeCalls(), now.Run.MadeCalls())
	return d
}
