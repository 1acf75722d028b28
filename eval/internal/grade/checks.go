package grade

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/scenario"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// explainedRuns is how many runs keep, beside the check that failed, what it found.
const explainedRuns = 10_000

// checks grades an agent's runs by the workflow, assertions and expected calls of the suite and of its scenarios.
type checks struct {
	suite   *config.Suite
	checker func() (compiled, error)
	base    func() (compiled, error) // nil without a base
	judge   func() (*judge, error)   // which is nil if prose stays unverified
	// baseJudges and baseGrades say whether the base has a judge, and graders.
	baseJudges, baseGrades bool
}

type compiled struct {
	*check.Checker
	scenarios []scenario.Scenario
	formerIDs map[string]string // of the base: its id for each of head's scenarios
}

func compile(s *config.Suite) (compiled, error) {
	scenarios, err := scenario.ReadChecks(s.Scenarios, s.Dir)
	if err != nil {
		return compiled{}, err
	}
	checker, err := scenario.Checker(s.Checks, s.Dir, scenarios)
	return compiled{Checker: checker, scenarios: scenarios}, err
}

func newChecks(s, base *config.Suite) Grader {
	if len(s.Transcripts)+len(s.Scenarios) == 0 {
		return nil
	}
	c := &checks{suite: s, checker: sync.OnceValues(func() (compiled, error) { return compile(s) })}
	c.judge = sync.OnceValues(func() (*judge, error) { return newProseJudge(s) })
	if base != nil {
		c.baseJudges, c.baseGrades = base.Judge != nil, base.Graders != nil
		c.base = sync.OnceValues(func() (compiled, error) {
			was, err := compile(base)
			if now, headErr := c.checker(); err == nil && headErr == nil {
				was.formerIDs = now.FormerIDs(was.Checker)
			}
			return was, err
		})
	}
	return c
}

func (c *checks) Scores() []string {
	if c.suite.Judge != nil {
		return []string{sample.Checks, sample.Reward, sample.Graded, sample.Judged}
	}
	return []string{sample.Checks, sample.Reward}
}

func (c *checks) Terms() ([]check.Term, error) {
	checker, err := c.checker()
	if err != nil {
		return nil, err
	}
	j, err := c.judge()
	if j == nil {
		return checker.Terms(), err
	}
	name, identity := j.model()
	return append(checker.Terms(), check.Term{Name: "judge of prose assertions", Text: name, Value: identity, Place: c.suite.Place}), nil
}

// Close closes the judge's cache.
func (c *checks) Close() error {
	if j, _ := c.judge(); j != nil { // Terms has reported the error
		return j.Close()
	}
	return nil
}

func (c *checks) Grade(ctx context.Context, attempts []sample.Attempt) error {
	checker, err := c.checker()
	if err != nil {
		return err
	}
	var errs diag.List
	for i := range attempts {
		if a := &attempts[i]; a.Error == "" {
			a.Verdict, err = checker.CheckAs(a.Transcript, scenarioID(a))
			errs.Add(err)
		}
	}
	if j, _ := c.judge(); j != nil && errs.Err() == nil {
		errs.Add(j.decideAll(ctx, attempts))
	}
	for i := range attempts {
		a := &attempts[i]
		against := a.Error
		if against == "" {
			if against = countChecks(a); against != "" {
				a.Run.Held, a.Run.Failing = outcomes(a.Verdict)
				c.holdToBase(ctx, a)
			}
		} else if partial, err := checker.CheckAs(a.Transcript, scenarioID(a)); err == nil {
			countErrored(a.Run, partial)
		}
		if a.Scores = append(a.Scores, sample.PassFail(sample.Checks, against)); a.Transcript.Reward != nil {
			a.Scores = append(a.Scores, sample.Score{Name: sample.Reward, Value: *a.Transcript.Reward})
		}
	}
	return errs.Err()
}

func scenarioID(a *sample.Attempt) string {
	if a.Scenario == nil {
		return ""
	}
	return a.Scenario.ID
}

// countErrored gives an errored run no credit for its expected calls, and holds against it a call that a critical check forbids.
func countErrored(run *sample.Run, partial check.Verdict) {
	if partial.Calls != nil {
		run.Matching = &check.CallCounts{Expected: partial.Calls.Expected}
	}
	for _, c := range partial.Checks {
		if c.Critical && c.Status == check.Failed && len(c.Calls) > 0 {
			run.Critical = cmp.Or(run.Critical, sample.Shown(c.Text, 300)+": "+c.Actual)
		}
	}
}

// countChecks sums up an attempt's verdict, and says why it fails, if it does.
func countChecks(a *sample.Attempt) (against string) {
	run := a.Run
	run.Matching = a.Verdict.Calls
	for _, c := range a.Verdict.Checks {
		decided := c.Status == check.Passed || c.Status == check.Failed
		run.Decided += count(decided)
		run.Verified += count(c.Written && decided)
		run.Unverified += count(c.Written && c.Status == check.Unverified)
		run.FalseClaims += count(c.FalseClaim)
		if c.Critical && c.Status == check.Failed && run.Critical == "" {
			run.Critical = sample.Shown(c.Text, 300) + ": " + c.Actual
		}
		if c.Status != check.Failed || run.Failed != "" {
			continue
		}
		if run.Failed = checkName(a.Verdict, c); c.Actual != "" && a.Position < explainedRuns {
			against = run.Failed + ": " + c.Actual
		}
	}
	if run.Decided == 0 && len(a.Scores) == 0 && a.GraderError() == "" {
		run.Failed = "nothing in this run could be checked"
	}
	return cmp.Or(against, run.Failed)
}

// holdToBase finds which of the base's checks a failed run fails, since a new check is no regression.
func (c *checks) holdToBase(ctx context.Context, a *sample.Attempt) {
	if c.base == nil {
		return
	}
	checker, err := c.base()
	if err != nil {
		return
	}
	verdict, err := checker.CheckAs(a.Transcript, checker.formerIDs[scenarioID(a)])
	if j, _ := c.judge(); j != nil && c.baseJudges && err == nil {
		uncharged := &sample.Attempt{Transcript: a.Transcript}
		if _, err = j.decideProse(ctx, uncharged, &verdict); uncharged.GraderError() != "" {
			return
		}
	}
	has := func(status check.Status) bool {
		return slices.ContainsFunc(verdict.Checks, func(c check.Check) bool { return c.Status == status })
	}
	if err == nil {
		_, a.Run.Failing = outcomes(verdict)
		a.Run.Excused = (has(check.Passed) || c.baseGrades && len(a.Scores) > 0) && !has(check.Failed)
	}
}

func (c *checks) Finish(r *result.Suite) error {
	if !r.Samples.Any(func(s *sample.Sample) bool { return s.Run.Decided > 0 || s.Passed() }) {
		if s := r.Samples.Find(func(s *sample.Sample) bool { return s.Error != "" }); s != nil {
			return s.Place().Errorf("no run of the suite %q could be checked: %s", r.Name, s.Error)
		}
		return c.suite.Place.Errorf("nothing was checked in the suite %q; give it a `workflow`, `assert`, `expect` or `require` that can be decided from the runs", r.Name)
	}
	checker, err := c.checker()
	if err != nil {
		return err
	}
	c.addMissing(r, checker)
	r.TaskCount = r.Samples.Tasks().Len()
	if first := r.Tally.FirstNote; first != nil {
		r.Notef("The checks may not see every call of %s. At %s %s.", text.Count(r.Tally.Noted, "run"), first.Place, first.Actual)
	}
	if routes := checker.Routes(); len(routes) > 0 {
		uncovered := slices.DeleteFunc(slices.Clone(routes), func(route string) bool { return r.Tally.Routes[route] })
		r.Graph = &result.Graph{Taken: sample.Without(routes, uncovered), Uncovered: uncovered}
		r.Graph.Chart = checker.Chart(r.Graph.Taken)
		r.Graph.Mermaid = r.Graph.Chart.Mermaid()
		r.Metrics[metric.RouteCoverage] = float64(len(r.Graph.Taken)) / float64(len(routes))
	}
	return nil
}
