package grade

import (
	"fmt"
	"path/filepath"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// addMissing adds an errored run for each trial that a task lacks. An agent that crashed
// may have left no run at all, so the scenarios and the tasks with expected calls count too.
func (c *checks) addMissing(r *result.Suite, checker compiled) {
	wanted, tasks := c.suite.Trials.Value, r.Samples.Tasks()
	add := func(like sample.Sample, why string) {
		run := &sample.Run{}
		if like.Output != nil && like.Run.Matching != nil {
			run.Matching = &check.CallCounts{Expected: like.Run.Matching.Expected}
		}
		scores := []sample.Score{sample.PassFail(sample.Checks, why)}
		for _, g := range c.suite.Graders {
			if g.Field() == "" || like.Expected.Get(g.Name+"."+text.Key(g.Field())) != "" {
				scores = append(scores, sample.PassFail(g.Name, why))
			}
		}
		like.Output = &sample.Output{Error: why, Run: run, Scores: scores}
		r.Samples.Add(like)
	}
	fill := func(like sample.Sample, recorded int) {
		for n := recorded; n < wanted; n++ {
			add(like, fmt.Sprintf("trial %d of %d is missing", n+1, wanted))
		}
	}
	standIn := func(task string, at diag.Place, critical bool) sample.Sample {
		return sample.Sample{ID: sample.TaskName(task), Line: int32(at.Line), Case: &sample.Case{File: filepath.ToSlash(at.File), Critical: critical}}
	}
	for _, trials := range tasks.All {
		fill(*trials[0], len(trials))
	}
	known := map[string]bool{}
	for _, s := range checker.scenarios {
		like := standIn(s.ID, s.Place, s.Critical)
		if known[like.ID] = true; tasks.Find(like.ID) < 0 {
			add(like, "no run is of this scenario; record one, or check that its `id` is the run's task or its `text` the first message")
			fill(like, 1)
		}
	}
	var unrun, unmatched []string
	for _, task := range checker.Tasks() {
		name := sample.TaskName(task)
		if !known[name] && tasks.Find(name) < 0 && tasks.Find(sample.TaskName(text.OneLine(task))) < 0 {
			unrun = append(unrun, name)
			fill(standIn(task, c.suite.Place, false), 0)
		}
	}
	if unrun != nil && !c.suite.Trials.Set() {
		r.Notef("There is no run of %s with expected calls, such as %q. Set `trials` to make that an error.", text.Count(len(unrun), "task"), unrun[0])
	}
	for _, trials := range tasks.All {
		if len(checker.scenarios) > 0 && !known[trials[0].ID] {
			unmatched = append(unmatched, trials[0].ID)
		}
	}
	if unmatched != nil {
		r.Notef("There is no scenario for %s, such as %q, so only the suite's own checks apply there.", text.Count(len(unmatched), "task"), unmatched[0])
	}
}
