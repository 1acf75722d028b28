package grade

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
)

// expected grades by what a case itself expects: its label, its priority and its actions.
// It has no terms, since the comparison of the cases shows when they change.
type expected struct{}

func newExpected(s, _ *config.Suite) Grader {
	if len(s.Cases) == 0 {
		return nil
	}
	return expected{}
}

func (expected) Scores() []string             { return []string{sample.Label, sample.Priority} }
func (expected) Terms() ([]check.Term, error) { return nil, nil }

func (expected) Grade(_ context.Context, attempts []sample.Attempt) error {
	for i := range attempts {
		a := &attempts[i]
		if Again(&a.Case, &a.Output); a.Label == "" || a.Answers(a.Label) {
			a.Why = "" // only a wrong answer needs explaining
		}
	}
	return nil
}

// Again grades an output by what a case expects, in place of any earlier such scores.
// They follow from what is stored, so a baseline's answers can be held to today's labels.
func Again(c *sample.Case, o *sample.Output) {
	o.Scores = slices.DeleteFunc(o.Scores, func(s sample.Score) bool {
		return s.Name == sample.Label || s.Name == sample.Priority || s.Name == sample.Actions
	})
	if c.Label != "" {
		o.Scores = append(o.Scores, sample.PassFail(sample.Label, wrongLabel(c, o)))
	}
	if c.MaxPriority > 0 {
		o.Scores = append(o.Scores, sample.PassFail(sample.Priority, tooLate(c, o)))
	}
	if c.Must+c.Never != "" {
		o.Scores = append(o.Scores, sample.PassFail(sample.Actions, cmp.Or(o.Error, c.Violation(o.Decision))))
	}
}

func wrongLabel(c *sample.Case, o *sample.Output) string {
	if o.Answers(c.Label) {
		return ""
	}
	return "expected " + c.Label + ", got " + cmp.Or(o.Got, "an error")
}

func tooLate(c *sample.Case, o *sample.Output) string {
	switch {
	case o.Decision == nil:
		return fmt.Sprintf("got no priority, and must be at least P%d", c.MaxPriority)
	case o.Decision.Priority > int(c.MaxPriority):
		return fmt.Sprintf("got P%d, and must be at least P%d", o.Decision.Priority, c.MaxPriority)
	}
	return ""
}

func (expected) Finish(r *result.Suite) error {
	var trained, unlabelled, limited int
	var numeric *sample.Sample
	routed := false
	for s := range r.Samples.All {
		trained, unlabelled, limited = trained+int(count(s.Trained)), unlabelled+int(count(s.Label == "")), limited+int(count(s.MaxPriority > 0))
		routed = routed || s.Decision != nil
		if numeric == nil && sameNumber(s.Label, s.Got) {
			numeric = s
		}
	}
	if numeric != nil {
		r.Notef("The label %q and the answer %q are the same number, but labels are compared as text, so that counts as wrong. Write both in the same way.", numeric.Label, numeric.Got)
	}
	if trained > 0 {
		r.Notef("The model was trained on %s, so its accuracy here overstates what it will do on new tickets.", r.Part(trained))
	}
	if unlabelled > 0 && len(r.Graders) == 0 {
		r.Notef("There is no label on %s: only the routing is compared there.", r.Part(unlabelled))
	}
	if limited > 0 && !routed {
		r.Notef("There is a `max_priority` on %s, but the subject gives no priority. Add `rules` to the suite to check it.", r.Part(limited))
	}
	return nil
}

// sameNumber reports whether two different texts are one number, as 1 and 1.0 are after a trip through a data frame.
func sameNumber(a, b string) bool {
	if a == b || a == "" || a[0] > '9' { // most labels are words, which cost an error each to parse
		return false
	}
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && x == y
}

func count(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}
