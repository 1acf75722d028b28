package check

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Assertion is an item of assert: an expression, or {that: EXPRESSION, critical: true}.
type Assertion struct {
	That     yamlfile.At[string] `yaml:"that"`
	Critical bool                `yaml:"critical"`
}

// UnmarshalNode implements yamlfile.Unmarshaler.
func (a *Assertion) UnmarshalNode(n yamlfile.Node) error {
	// YAML reads an unquoted expression that contains ": " as a mapping.
	if n.Kind != yaml.MappingNode || len(n.Pairs()) == 1 && strings.ContainsAny(n.Pairs()[0].Key.Value, " (") {
		return n.Decode(&a.That)
	}
	type plain Assertion
	err := n.Decode((*plain)(a))
	if err == nil && !a.That.Set() {
		return n.Place().Errorf("this assertion has no expression; write it under `that`")
	}
	return err
}

// assertion is an expression, or prose, that a user wrote.
type assertion struct {
	check   Check
	source  string           // of expr; the assertion's own text unless `checks` maps it
	expr    *expression.Expr // nil for prose
	context []string         // the names of expression.Context that mean the run's values here
}

func newAssertion(written string, e *expression.Expr, at diag.Place) assertion {
	a := assertion{check: newCheck(at, "%s", text.OneLine(written))}
	a.check.Written = true
	a.decideBy(written, e)
	return a
}

func (a *assertion) decideBy(source string, e *expression.Expr) {
	a.source, a.expr, a.check.ID = strings.TrimSpace(source), e, digest(canonical(source, e))
}

// canonical identifies an expression, or prose if e is nil, whatever its spacing.
func canonical(source string, e *expression.Expr) string {
	if e == nil {
		return text.OneLine(source)
	}
	return e.Canonical()
}

func (a assertion) decide(r *recording, env expression.Env) Check {
	if a.expr == nil {
		a.check.Status, a.check.Prose = Unverified, text.OneLine(a.source)
		return a.check
	}
	undecidable := r.undecidable
	outcome := a.expr.Test(r.complete(a.expr, env, a.context))
	if a.check.Vacuous = outcome.Vacuous; outcome.Holds {
		return a.check
	}
	// A failure stands: showing the call that caused it also reads the arguments.
	if r.undecidable != nil && undecidable == nil {
		r.undecidable, outcome.Actual = nil, outcome.Actual+" (arguments not recorded)"
	}
	return a.check.failIfFound(text.OneLine(a.source), outcome.Actual, r.indexOf(outcome.Decisive)...)
}

// covering ties a term to the assertion's coverage. step is "" for the whole run.
func (a assertion) covering(t Term, step string) Term {
	if t.coverage = coverageKey(a.check, step); a.expr != nil && slices.Contains(a.expr.Reads(), "calls") {
		t.tools = a.expr.Tools()
	}
	return t
}

// asserts are the expressions about the whole run.
type asserts []assertion

func newAsserts(written []Assertion) (asserts, error) {
	var all asserts
	var errs diag.List
	for _, w := range written {
		e, err := expression.Compile(w.That.Value, append([]string{"calls", "answer"}, expression.Context...)...)
		if err != nil {
			errs.Add(w.That.Place.Errorf("the assertion does not compile: %w", err))
		}
		a := newAssertion(w.That.Value, e, w.That.Place)
		a.check.Critical, a.context = w.Critical, expression.Context
		all = append(all, a)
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
	var terms []Term
	for _, a := range all {
		name, written := "assertion `"+a.check.Text+"`", a.source
		if a.check.Critical {
			written += " (critical)"
			terms = append(terms, term(name, written, a.check.Place, "assert", a.check.ID, "critical"))
		}
		terms = append(terms, a.covering(term(name, written, a.check.Place, "assert", a.check.ID), ""))
	}
	return terms
}
