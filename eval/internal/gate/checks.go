package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/text"
)

// checks finds the checks and graders that were edited or removed.
func (e *edits) checks() error {
	was, err := e.base.Terms()
	if err != nil {
		return err
	}
	now, err := e.head.Terms()
	if err != nil {
		return nil //nolint:nilerr // head's fault, which its evaluation reports
	}
	f := result.Finding{Kind: result.TestChange, Suite: e.head.Name, Place: e.head.Place}
	identity := []string{"checks"}
	var only check.Change
	for _, c := range check.Changes(was, now) {
		if c.OfScenario && e.head.RunsScenarios() {
			continue
		}
		item := result.Item{ID: c.Name, Detail: "edited", Place: c.Place}
		if c.Removed {
			item.Detail = "removed"
		}
		if shown := oldAndNew(c); shown != "" {
			item.Detail += ": " + shown
		}
		addItem(&f, item)
		only, identity = c, append(identity, c.Name, c.Key)
	}
	switch n := len(f.Items) + f.More; n {
	case 0:
		return nil
	case 1:
		name, verb := strings.TrimPrefix(only.Name, "the "), "was"
		if strings.HasPrefix(name, "expected calls") {
			verb = "were"
		}
		f.Message, f.Place, f.Items = fmt.Sprintf("the %s %s %s", name, verb, f.Items[0].Detail), cmp.Or(only.Place, f.Place), nil
	default:
		f.Message = text.Count(n, "check") + " were edited or removed"
	}
	e.findings = append(e.findings, Identify(f, identity...))
	return nil
}

// oldAndNew gives the texts of a change, without an old one that its name already holds.
func oldAndNew(c check.Change) string {
	named := strings.Contains(c.Name, c.Old)
	switch {
	case c.Old == c.New || c.Removed && named:
		return ""
	case c.Removed:
		return "it was " + c.Old
	case named:
		return "now " + c.New
	}
	return c.Old + " → " + c.New
}

// IdleChecks finds the checks that tested something on the base, and test nothing in any run now.
func IdleChecks(cfg *suite.Suite, base, head *result.Suite, d *compare.Diff) []result.Finding {
	if base.Coverage == nil || head.Coverage == nil {
		return nil
	}
	terms, _ := cfg.Terms() // they compiled, or there would be no runs
	f := result.Finding{Kind: result.TestChange, Suite: head.Name, Place: cfg.Place,
		Hint: "If a tool or an argument was renamed, rename it in the check too."}
	identity := []string{"idle"}
	for _, idle := range check.IdleChecks(terms, base.Coverage, head.Coverage) {
		switch {
		case idle.Unreached && d.Counts.Broke+d.Counts.Removed+head.Errors > 0: // that says why
		case head.Varies && 0 < idle.Runs && idle.Runs < cfg.Trials.Value:
			head.Notef("The %s checked nothing in any run. That may be chance: %s.", strings.TrimPrefix(idle.Name, "the "), idle.Why)
		default:
			addItem(&f, result.Item{ID: idle.Name, Detail: idle.Why, Place: idle.Place})
			identity = append(identity, idle.Name)
		}
	}
	switch n := len(f.Items) + f.More; n {
	case 0:
		return nil
	case 1:
		only := f.Items[0]
		f.Message, f.Place, f.Items = fmt.Sprintf("the %s checks nothing in any run: %s", strings.TrimPrefix(only.ID, "the "), only.Detail), only.Place, nil
	default:
		f.Message = text.Count(n, "check") + " test nothing in any run, though they did on the base"
	}
	return []result.Finding{Identify(f, identity...)}
}

// critical fails the gate for any one trial that fails a critical assertion or scenario. That is
// a limit and not a regression: it holds with no base, and cannot be accepted.
func (j *judge) critical() {
	if j.Suite.TaskCount == 0 {
		return
	}
	f := result.Finding{Kind: result.Limit, Critical: true, Place: j.Config.Place}
	runs, named := 0, map[string]bool{}
	for _, trials := range j.Suite.Samples.Tasks().All {
		failed, item := 0, result.Item{}
		for _, s := range trials {
			why := s.Run.Critical
			if why == "" && s.Critical && !s.Passed() {
				why = cmp.Or(s.Error, s.Run.Failed)
			}
			if why == "" {
				continue
			}
			if failed++; failed == 1 {
				item = result.Item{ID: s.Name(), Detail: why, Place: s.Place()}
			}
		}
		if failed == 0 {
			continue
		}
		if len(trials) > 1 {
			item.Detail = fmt.Sprintf("%d of %d trials: %s", failed, len(trials), item.Detail)
		}
		addItem(&f, item)
		runs, named[item.ID] = runs+failed, true
	}
	if runs == 0 {
		return
	}
	f.Message = "a critical check failed in " + j.Suite.Part(runs)
	j.add(f, "critical")
	if j.Diff != nil && !slices.ContainsFunc(j.Diff.Critical.Items, func(item result.Item) bool { return !named[item.ID] }) {
		j.Diff.Critical = compare.Group{} // the same scenarios
	}
}
