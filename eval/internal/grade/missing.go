package grade

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// addMissing adds an errored run for each trial that a task lacks. An agent that
// crashed may have left no run at all, so the tasks with expected calls count too.
func (c *checks) addMissing(r *result.Suite, expected []string) {
	wanted, tasks := c.suite.Trials.Value, r.Samples.Tasks()
	add := func(like sample.Sample, recorded int) {
		for n := recorded; n < wanted; n++ {
			why := fmt.Sprintf("trial %d of %d is missing", n+1, wanted)
			like.Output = &sample.Output{Error: why, Run: &sample.Run{}, Scores: []sample.Score{sample.PassFail(sample.Checks, why)}}
			r.Samples.Add(like)
		}
	}
	for _, trials := range tasks.All {
		add(*trials[0], len(trials))
	}
	var unrun []string
	for _, task := range expected {
		name := sample.TaskName(task)
		if tasks.Find(name) < 0 && tasks.Find(sample.TaskName(strings.Join(strings.Fields(task), " "))) < 0 {
			unrun = append(unrun, name)
			add(sample.Sample{ID: name, Line: int32(c.suite.Place.Line), Case: &sample.Case{File: filepath.ToSlash(c.suite.Place.File)}}, 0)
		}
	}
	if unrun != nil && !c.suite.Trials.Set() {
		r.Notef("There is no run of %s with expected calls, such as %q. Set `trials` to make that an error.", text.Count(len(unrun), "task"), unrun[0])
	}
}
