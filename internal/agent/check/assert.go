package check

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// assertion is an expression, or prose, that a user wrote.
type assertion struct {
	check  Check
	source string           // of expr; the assertion's own text unless `checks` maps it
	expr   *expression.Expr // nil for prose
}

func newAssertion(text string, e *expression.Expr, at diag.Place) assertion {
	text = strings.TrimSpace(text)
	check := newCheck(at, "%s", oneLine(text))
	check.Written = true
	return assertion{check, text, e}
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func (a assertion) decide(r *recording, env expression.Env) Check {
	if a.expr == nil {
		a.check.Status = Unverified
		return a.check
	}
	r.offerCalls(a.expr, env)
	if outcome := a.expr.Test(env); !outcome.Holds {
		return a.check.failIfFound(oneLine(a.source), outcome.Actual)
	}
	return a.check
}

func (r *recording) offerCalls(e *expression.Expr, env expression.Env) {
	if slices.Contains(e.Reads(), "calls") {
		env["calls"] = r.calls(e)
	}
}

// asserts are the expressions about the whole run.
type asserts []assertion

func newAsserts(sources []yamlfile.At[string]) (asserts, error) {
	var all asserts
	var errs diag.List
	for _, source := range sources {
		e, err := expression.Compile(source.Value, "calls", "answer")
		if err != nil {
			errs.Add(source.Place.Errorf("the assertion does not compile: %w", err))
		}
		all = append(all, newAssertion(source.Value, e, source.Place))
	}
	return all, errs.Err()
}

func (all asserts) grade(r *recording, v *Verdict) error {
	env := expression.Env{"answer": r.Answer}
	for _, a := range all {
		v.Checks = append(v.Checks, a.decide(r, env))
	}
	return nil
}

func (all asserts) terms() []Term {
	terms := make([]Term, len(all))
	for i, a := range all {
		terms[i] = term("assertion `"+a.check.Text+"`", a.check.Place, "assert", a.source)
	}
	return terms
}
