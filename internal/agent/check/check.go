// Package check grades an agent's recorded run against a workflow, assertions,
// expected calls and requirements. It calls no model and no tool.
package check

import (
	"fmt"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Spec is the part of a suite that says what to check.
type Spec struct {
	Workflow []yamlfile.At[string]                 `yaml:"workflow"`
	Checks   yamlfile.Entries[yamlfile.At[string]] `yaml:"checks"`
	Assert   []yamlfile.At[string]                 `yaml:"assert"`
	Expect   *Expect                               `yaml:"expect"`
	Require  *Require                              `yaml:"require"`
}

// Checker grades runs. It is safe for concurrent use.
type Checker struct {
	parts []part
	graph *graph // nil without one
	tasks []string
}

// part is one kind of check.
type part interface {
	grade(r *recording, v *Verdict) error
	terms() []Term
}

// New compiles a spec, and reports all its errors. Its paths are relative to dir.
func New(spec Spec, dir string) (*Checker, error) {
	c := &Checker{}
	var errs diag.List
	add := func(p part, err error) {
		c.parts = append(c.parts, p)
		errs.Add(err)
	}
	path, err := oneFile(spec.Workflow, dir)
	switch {
	case err != nil:
		errs.Add(err)
	case path == "":
		errs.Add(refuseChecks(spec))
	case graphdef.IsFile(path):
		c.graph, err = newGraph(path, spec.Checks)
		add(c.graph, err)
	default:
		add(newSteps(path, spec.Checks))
	}
	add(newAsserts(spec.Assert))
	if spec.Expect != nil {
		e, err := newExpectation(*spec.Expect, dir)
		add(e, err)
		c.tasks = slices.Sorted(maps.Keys(e.byTask))
	}
	if spec.Require != nil {
		add(newRules(*spec.Require, dir))
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func refuseChecks(spec Spec) error {
	if len(spec.Checks) == 0 {
		return nil
	}
	return spec.Checks[0].Place.Errorf("`checks` is only valid with `workflow`; put expressions about the whole run under `assert`")
}

// Check grades one run. An error means that it cannot be graded.
func (c *Checker) Check(run *transcript.Run) (Verdict, error) {
	var v Verdict
	r := newRecording(run)
	for _, p := range c.parts {
		if err := p.grade(r, &v); err != nil {
			return Verdict{}, err
		}
	}
	return v, nil
}

// Tasks lists the tasks for which a file names expected calls.
func (c *Checker) Tasks() []string { return c.tasks }

// Terms lists what the checker requires. No two have the same Value, though some share a Name.
func (c *Checker) Terms() []Term {
	var terms []Term
	for _, p := range c.parts {
		terms = append(terms, p.terms()...)
	}
	return distinct(terms)
}

// newCheck starts a check of the whole run, as passed.
func newCheck(at diag.Place, format string, args ...any) Check {
	return Check{Step: -1, Text: expression.Line(fmt.Sprintf(format, args...)), Status: Passed, Place: at}
}

// failIfFound fails the check unless found is empty.
func (c Check) failIfFound(expected, found string) Check {
	if found != "" {
		c.Status, c.Expected, c.Actual = Failed, expression.Line(expected), expression.Line(found)
	}
	return c
}
