// Package check grades an agent's recorded run against a workflow, assertions,
// expected calls and requirements. It calls no model and no tool.
package check

import (
	"cmp"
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
	Assert   []Assertion                           `yaml:"assert"`
	Expect   *Expect                               `yaml:"expect"`
	Require  *Require                              `yaml:"require"`
}

// Checker grades runs. It is safe for concurrent use.
type Checker struct {
	parts parts
	graph *graph // nil without one

	scenarios []*task
	byID      map[string]*task
}

// part is one kind of check on a run.
type part interface {
	grade(r *recording, v *Verdict) error
	terms() []Term
}

type parts []part

func (all parts) grade(r *recording, v *Verdict) error {
	for _, p := range all {
		if err := p.grade(r, v); err != nil {
			return err
		}
	}
	return nil
}

func (all parts) terms() []Term {
	var terms []Term
	for _, p := range all {
		terms = append(terms, p.terms()...)
	}
	return terms
}

// New compiles a spec and its scenarios, and reports all their errors. The spec's paths are relative to dir.
func New(spec Spec, dir string, tasks ...Task) (*Checker, error) {
	c := &Checker{}
	var errs diag.List
	path, err := oneFile(spec.Workflow, dir)
	switch {
	case err != nil:
	case path == "":
		err = refuseChecks(spec)
	case graphdef.IsFile(path):
		c.graph, err = newGraph(path, spec.Checks)
		c.parts = parts{c.graph}
	default:
		var s steps
		s, err = newSteps(path, spec.Checks)
		c.parts = parts{s}
	}
	errs.Add(err)
	rest, err := newParts(spec, dir, len(tasks) > 0)
	c.parts = append(c.parts, rest...)
	errs.Add(err)
	errs.Add(c.addTasks(tasks, spec.Expect))
	if err := errs.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

// newParts compiles the keys that a suite, a scenario and a turn share. With
// callsOptional, expect may only forbid tools or set defaults.
func newParts(spec Spec, dir string, callsOptional bool) (all parts, _ error) {
	var errs diag.List
	add := func(p part, err error) {
		all = append(all, p)
		errs.Add(err)
	}
	add(newAsserts(spec.Assert))
	if spec.Expect != nil {
		add(newExpectation(*spec.Expect, dir, callsOptional))
	}
	if spec.Require != nil {
		add(newRules(*spec.Require, dir))
	}
	return all, errs.Err()
}

func refuseChecks(spec Spec) error {
	if len(spec.Checks) == 0 {
		return nil
	}
	return spec.Checks[0].Place.Errorf("`checks` is only valid with `workflow`; put expressions about the whole run under `assert`")
}

// Check grades one run, as a trial of the scenario that its task names. An error means that it cannot be graded.
func (c *Checker) Check(run *transcript.Run) (Verdict, error) { return c.CheckAs(run, run.Task) }

// CheckAs grades a run as a trial of a scenario. Without such a scenario, only the suite's checks apply.
func (c *Checker) CheckAs(run *transcript.Run, scenario string) (Verdict, error) {
	var v Verdict
	r := newRecording(run)
	r.task = c.byID[scenario]
	err := c.parts.grade(r, &v)
	if err == nil && r.task != nil {
		err = r.task.grade(r, &v)
	}
	if err = cmp.Or(err, r.undecidable); err == nil {
		err = c.unconfirmed(r, scenario, v)
	}
	if err != nil {
		return Verdict{}, err
	}
	return v, nil
}

// Tasks lists the tasks for which a file names expected calls.
func (c *Checker) Tasks() []string {
	var tasks []string
	for _, p := range c.parts {
		if e, ok := p.(*expectation); ok {
			tasks = slices.AppendSeq(tasks, maps.Keys(e.byTask))
		}
	}
	slices.Sort(tasks)
	return slices.Compact(tasks)
}

// Terms lists what the checker requires. Within the suite or one scenario, no two have the same Value, though some share a Name.
func (c *Checker) Terms() []Term {
	terms := distinct(c.parts.terms())
	for _, t := range c.scenarios {
		for _, term := range distinct(t.terms()) {
			term.task = t
			terms = append(terms, term)
		}
	}
	return terms
}

// newCheck starts a check of the whole run, as passed.
func newCheck(at diag.Place, format string, args ...any) Check {
	return Check{Step: -1, Text: expression.Line(fmt.Sprintf(format, args...)), Status: Passed, Place: at}
}

const maxBlamed = 100

// failIfFound fails the check unless found is empty. wrong lists the calls to blame.
func (c Check) failIfFound(expected, found string, wrong ...int) Check {
	if found != "" {
		if len(wrong) > 0 {
			c.Calls = slices.Clone(wrong[:min(len(wrong), maxBlamed)])
		}
		c.Status, c.Expected, c.Actual = Failed, expression.Line(expected), expression.Line(found)
	}
	return c
}
