package grade

import (
	"context"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/config/load"
	"github.com/evalgate/evalgate/internal/diag"
)

// actions refuses a `must` or `never` that could never fail. Again gives the score.
type actions struct {
	rules func() (*policy.Rules, error) // nil if the suite has none
}

func newActions(s, _ *config.Suite) Grader {
	switch {
	case len(s.Cases) == 0:
		return nil
	case s.Subject == nil || s.Subject.Builtin == nil && s.RulesName() == "":
		return actions{}
	}
	return actions{sync.OnceValues(func() (*policy.Rules, error) { return load.Rules(s) })}
}

func (actions) Scores() []string             { return []string{sample.Actions} }
func (actions) Terms() ([]check.Term, error) { return nil, nil }

func (g actions) Grade(_ context.Context, attempts []sample.Attempt) error {
	var errs diag.List
	for i := range attempts {
		a := &attempts[i]
		if a.Must+a.Never == "" || g.rules == nil {
			continue
		}
		rules, err := g.rules()
		if err != nil {
			return err
		}
		for _, name := range sample.Without(slices.Concat(a.Must.All(), a.Never.All()), rules.Actions()) {
			errs.Add(a.Place().Errorf("the rules have no action %q%s", name, diag.Suggest(name, rules.Actions())))
		}
	}
	return errs.Err()
}

func (g actions) Finish(r *result.Suite) error {
	if s := r.Samples.Find(func(s *sample.Sample) bool { return s.Must+s.Never != "" }); s != nil && g.rules == nil {
		r.Notef("`must` and `never` (first at %s) were not checked, since only rules give actions. Add `rules` to the suite.", s.Place())
	} else if s := r.Samples.Find(func(s *sample.Sample) bool { return s.Error == "" && s.Violation(s.Decision) != "" }); s != nil {
		r.Notef("Not every case meets its `must` and `never`: %s %s. To fail on any such case, set `min: {action_compliance: 1}`.", s.Name(), s.Violation(s.Decision))
	}
	return nil
}
