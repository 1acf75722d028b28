// Package graphdef defines typed workflow graphs: steps with a schema for their
// output, joined by conditional routes. The gate links it, so it knows neither
// templates nor MCP.
package graphdef

import (
	"fmt"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
)

// The tools of a graph are named <Name>__<verb>.
const (
	Start    = "start_workflow"
	Complete = "complete_step"
	Rewind   = "rewind"
	Resume   = "resume_workflow"
	ListRuns = "list_runs"
	Draw     = "generate_diagram"
)

// Graph is a workflow that starts at its first step. It is a stepper.Plan.
type Graph struct {
	Name, Description string
	Input             Shape
	Steps             []*Step
	Place             diag.Place

	byName   map[string]*Step
	problems workflow.Problems
}

// Step is one step.
type Step struct {
	Name         string
	Instructions string                             // a Jinja template
	Instruct     func(*stepper.Run) (string, error) // instead of Instructions
	Tools        []string
	Output       Shape
	Assertions   []workflow.Assertion
	Retries      int
	Routes       []*Route // the first that holds is taken
	Place        diag.Place

	template diag.Place // the first line of Instructions
	literal  bool       // each line of Instructions is a line of the file
}

// Route leads to a step, or to stepper.End. With no condition it always holds.
type Route struct {
	To    string
	When  string                           // an expression
	Code  bool                             // Go code decides instead
	Test  func(*stepper.Run) (bool, error) // that code, if this program has it
	Place diag.Place

	expr *expression.Expr
}

// Tool names one of the graph's tools.
func (g *Graph) Tool(verb string) string { return g.Name + "__" + verb }

// Step returns the step with the name, or nil.
func (g *Graph) Step(name string) *Step { return g.byName[name] }

// StepNames lists the steps in the order written.
func (g *Graph) StepNames() []string {
	names := make([]string, len(g.Steps))
	for i, step := range g.Steps {
		names[i] = step.Name
	}
	return names
}

// Names lists what an assertion may use.
func (g *Graph) Names() []string {
	return append(g.StepNames(), "input", "output", "result", "calls", "answer")
}

// Values gives what expressions see once a step has passed: the run's input,
// each step's latest output under its name, and the last of them as output.
func Values(run *stepper.Run) expression.Env {
	env := expression.Env{"input": expression.Lazy(run.Input)}
	for name, output := range run.Outputs() {
		env[name] = expression.Lazy(output)
	}
	env["output"] = env[run.Path[len(run.Path)-1].Step]
	return env
}

// First implements stepper.Plan.
func (g *Graph) First() string { return g.Steps[0].Name }

// Retries implements stepper.Plan.
func (g *Graph) Retries(step string) int { return g.byName[step].Retries }

// Next implements stepper.Plan.
func (g *Graph) Next(run *stepper.Run) (string, error) {
	route, err := g.Route(run, "")
	if err != nil {
		return "", err
	}
	return route.To, nil
}

// Route checks the output of the last step on the run's path, and chooses the
// route from it. A route whose Go code this program lacks holds if it leads to the step that the server reported.
func (g *Graph) Route(run *stepper.Run, reported string) (*Route, error) {
	last := run.Path[len(run.Path)-1]
	step := g.byName[last.Step]
	if err := step.Output.Validate("output", last.Output); err != nil {
		return nil, err
	}
	env := Values(run)
	for _, route := range step.Routes {
		holds, err := route.holds(run, env, reported)
		if err != nil {
			return nil, fmt.Errorf("the route from %s to %s cannot be decided: %w", step.Name, route.To, err)
		}
		if holds {
			return route, nil
		}
	}
	return nil, fmt.Errorf("no route from %s holds for this output", step.Name)
}

func (r *Route) holds(run *stepper.Run, env expression.Env, reported string) (bool, error) {
	switch {
	case r.Test != nil:
		return r.Test(run)
	case r.Code:
		return r.To == reported, nil
	case r.expr != nil:
		outcome := r.expr.Test(env)
		return outcome.Holds, outcome.Err
	}
	return true, nil
}

func (r *Route) always() bool { return r.When == "" && !r.Code }
