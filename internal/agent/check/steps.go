package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// steps is a Markdown workflow, with its prose mapped to expressions by `checks`.
type steps []step

type step struct {
	workflow.Step
	assertions []assertion
	needs      []workflow.Input // the inputs that an earlier step is to set
}

func newSteps(path string, checks yamlfile.Entries[yamlfile.At[string]]) (steps, error) {
	w, err := workflow.Load(path)
	if err != nil {
		return nil, err
	}
	var errs diag.List
	all := make(steps, len(w.Steps))
	set := map[string]bool{}
	for i, s := range w.Steps {
		all[i], err = newStep(s)
		errs.Add(err)
		all[i].needs = slices.DeleteFunc(slices.Clone(s.Inputs), func(in workflow.Input) bool { return !set[in.Name] })
		for _, out := range s.Outputs {
			set[out.Name] = true
		}
	}
	errs.Add(all.bindProse(checks, w.Names()))
	return all, errs.Err()
}

func newStep(s workflow.Step) (step, error) {
	var errs diag.List
	made := step{Step: s}
	for _, tool := range s.Tools {
		if ownTool(tool) != "" {
			errs.Add(s.Place.Errorf("%s is the workflow server's own tool; remove it from the step", tool))
		}
	}
	for _, a := range s.Assertions {
		made.assertions = append(made.assertions, newAssertion(a.Text, a.Expr, a.Place))
	}
	return made, errs.Err()
}

// wording is the form in which an assertion is known to `checks` and in an agent's report.
func wording(s string) string {
	return strings.TrimSuffix(text.Fold(text.OneLine(strings.ReplaceAll(s, "`", ""))), ".")
}

func (all steps) bindProse(checks yamlfile.Entries[yamlfile.At[string]], names []string) error {
	prose, checkable := map[string][]*assertion{}, map[string]bool{}
	var candidates []string
	for _, s := range all {
		for i, a := range s.assertions {
			if key := wording(a.source); a.expr != nil {
				checkable[key] = true
			} else if prose[key] = append(prose[key], &s.assertions[i]); len(prose[key]) == 1 {
				candidates = append(candidates, a.source)
			}
		}
	}
	// A variable or step of the workflow hides a value of the run that has its name.
	context := slices.DeleteFunc(slices.Clone(expression.Context), func(name string) bool { return slices.Contains(names, name) })
	var errs diag.List
	bound := map[string]int{}
	for _, entry := range checks {
		key, shown := wording(entry.Key), text.Excerpt(entry.Key, 120)
		switch {
		case bound[key] > 0:
			errs.Add(entry.Place.Errorf("%q is already mapped on line %d; keep one", shown, bound[key]))
		case prose[key] == nil && checkable[key]:
			errs.Add(entry.Place.Errorf("%q is an expression already, and `checks` cannot replace it; edit the workflow instead", shown))
		case prose[key] == nil:
			errs.Add(entry.Place.Errorf("%s has no prose assertion %q%s", all[0].Place.File, shown, diag.Suggest(entry.Key, candidates)))
		}
		bound[key] = entry.Place.Line
		e, err := expression.Compile(entry.Value.Value, slices.Concat(names, context)...)
		if err != nil {
			errs.Add(entry.Value.Place.Errorf("the check does not compile: %w", err))
		}
		for _, a := range prose[key] {
			a.decideBy(entry.Value.Value, e)
			a.context = context
		}
	}
	return errs.Err()
}

func (all steps) terms() []Term {
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.Name
	}
	var terms []Term
	if len(all) > 0 {
		terms = orderTerms("the order of the steps", strings.Join(names, ", "), all[0].Place, "steps", numbered(names))
	}
	// An expression's meaning includes where its variables come from, or a new output could shadow one.
	origins := map[string]string{}
	meaning := func(source string, e *expression.Expr) string {
		parts := []string{canonical(source, e)}
		if e != nil {
			for _, name := range e.Reads() {
				parts = append(parts, origins[name])
			}
		}
		return digest(parts...)
	}
	for i, key := range numbered(names) {
		s := all[i]
		of := fmt.Sprintf(" of step %q", s.Name)
		terms = append(terms, term(fmt.Sprintf("step %q", s.Name), s.Name, s.Place, "step", key))
		tools := numbered(s.Tools)
		for j, tool := range tools {
			terms = append(terms, term("tool "+s.Tools[j]+of, s.Tools[j], s.Place, "tool of "+key, tool))
		}
		terms = append(terms, orderTerms("the order of the tools"+of, strings.Join(s.Tools, ", "), s.Place, key, tools)...)
		for _, in := range s.needs {
			terms = append(terms, term("input "+in.Name+of, in.Name, in.Place, "input", key, in.Name))
		}
		for _, out := range s.Outputs {
			origins[out.Name] = digest(key, meaning(out.Path, out.Expr))
			terms = append(terms, term("output "+out.Name+of, out.Path+" → "+out.Name, out.Place, "output", out.Name, origins[out.Name]))
		}
		for j, a := range s.assertions {
			name, written := "`"+a.check.Text+"`"+of, s.Assertions[j]
			terms = append(terms, a.covering(term("assertion "+name, written.Text, written.Place, "assertion of "+key, meaning(written.Text, written.Expr)), s.Name))
			if a.expr != written.Expr {
				terms = append(terms, term("the check for "+name, a.source, written.Place, "check", key, text.OneLine(written.Text), meaning(a.source, a.expr)))
			}
		}
	}
	return terms
}
