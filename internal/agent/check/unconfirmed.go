package check

import (
	"slices"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// unconfirmed refuses to pass a run on the absence of a call that the model asked for, in a trace that does not show
// whether it ran. In a run that fails anyway, it fails the checks that such a call would break.
func (c *Checker) unconfirmed(r *recording, scenario string, v Verdict) error {
	if r.Unconfirmed == nil {
		return nil
	}
	why := func(call transcript.Call) string {
		return "the model asked for " + shortName(call.Name) + ", but the trace has no span of that tool; instrument the tools too"
	}
	fails := slices.ContainsFunc(v.Checks, func(c Check) bool { return c.Status == Failed })
	terms := c.parts.terms()
	if r.task != nil {
		terms = append(terms, r.task.terms()...)
	}
	for _, call := range r.Unconfirmed {
		asked := newRecording(&transcript.Run{Calls: []transcript.Call{call}})
		for _, t := range terms {
			if !fails && slices.ContainsFunc(t.tools, func(tool string) bool { return asked.possibleCalls(tool) != nil }) {
				return r.Place.Errorf("%s cannot be checked: %s", t.Name, why(call))
			}
		}
	}

	// A check that names no tool depends on the calls if it would fail with them.
	calls := slices.DeleteFunc(slices.Clone(r.Unconfirmed), transcript.Call.Steers)
	if len(calls) == 0 {
		return nil
	}
	run := *r.Run
	run.Calls, run.Unconfirmed = slices.Concat(run.Calls, calls), nil
	with, err := c.CheckAs(&run, scenario)
	if err != nil && !fails {
		return r.Place.Errorf("the run cannot be checked: %s", why(calls[0]))
	}
	broken := map[string]bool{}
	for _, check := range with.Checks {
		broken[with.Key(check)] = broken[with.Key(check)] || check.Status == Failed
	}
	for i, check := range v.Checks {
		if check.Status != Passed || !broken[v.Key(check)] {
			continue
		}
		if !fails {
			return r.Place.Errorf("`%s` cannot be checked: %s", check.Text, why(calls[0]))
		}
		check.Vacuous = false
		v.Checks[i] = check.failIfFound(check.Text, why(calls[0]))
	}
	return nil
}
