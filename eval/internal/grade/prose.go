package grade

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/evalgate/evalgate/eval/internal/parallel"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
)

// unknown is the verdict that leaves an assertion unverified.
const unknown = "unknown"

// newProseJudge returns nil unless the suite has a judge and a workflow.
func newProseJudge(s *config.Suite) (*judge, error) {
	if s.Judge == nil || s.Checks.Workflow == nil {
		return nil, nil
	}
	return newJudge(s.Judge, s, `You check whether an "assertion" about one "step" of an agent's run is true. `+
		`You are given the "request" that the agent got, its tool "calls" with their results, the positions of the step's own calls from 0 ("step_calls"), and its final "answer". `+
		`Go by the calls and the answer, and not by the agent's claim that the assertion holds. If they do not show whether it is true, the verdict is "unknown".`,
		sample.Pass, sample.Fail, unknown)
}

// decideProse has the judge decide the assertions that are not expressions, and counts those that it did.
func (j *judge) decideProse(ctx context.Context, a *sample.Attempt, v *check.Verdict) (decided int32, err error) {
	for i := range v.Checks {
		c := &v.Checks[i]
		if c.Prose == "" {
			continue
		}
		material := map[string]any{"assertion": c.Prose, "request": a.Transcript.Prompt, "calls": callsOf(a.Transcript), "answer": a.Transcript.Answer}
		if c.Step >= 0 {
			material["step"], material["step_calls"] = v.Steps[c.Step].Name, v.Steps[c.Step].Calls
		}
		got, err := j.decide(ctx, a, material)
		if _, alone := errors.AsType[noVerdict](err); alone {
			failGrading(a, "the judge", err)
			continue
		} else if err != nil {
			return decided, err
		}
		if got.Verdict == unknown {
			continue
		}
		decided, c.Judged, c.Text, c.Status = decided+1, true, c.Text+" (judged)", check.Passed
		if got.Verdict == sample.Fail {
			if c.Status, c.Actual = check.Failed, "judged false: "+got.Reason; c.Step >= 0 {
				v.Steps[c.Step].Status = check.Failed
			}
		}
	}
	return decided, nil
}

func (j *judge) decideAll(ctx context.Context, attempts []sample.Attempt) error {
	err := parallel.Each(ctx, len(attempts), j.Concurrency(), func(i int) error {
		a := &attempts[i]
		decided, err := j.decideProse(ctx, a, &a.Verdict)
		if decided > 0 {
			grading(a).Prose = decided
		}
		return err
	})
	if diag.LacksPlace(err) && ctx.Err() == nil {
		return j.Spec.Errorf("the judge: %w", err)
	}
	return err
}

// SameJudge reports whether two suites have one judge of prose assertions.
func SameJudge(a, b *config.Suite) bool {
	first, _ := newProseJudge(a) // Terms reports the errors
	second, _ := newProseJudge(b)
	return first != nil && second != nil && filepath.Base(first.path) == filepath.Base(second.path)
}
