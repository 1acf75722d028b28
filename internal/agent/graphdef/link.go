package graphdef

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Limits on one graph.
const (
	maxSteps   = 500
	maxRoutes  = 100 // of one step
	MaxRetries = 20
)

// reserved are the words that routes, expressions or templates already use.
const reserved = "end input output result calls answer loop range self and or not in is if else let " +
	"true false nil null none True False None matches contains startsWith endsWith"

type forms struct{ graph, step, code *regexp.Regexp }

var patterns = sync.OnceValue(func() forms {
	return forms{
		// With the longest verb, a tool's name stays within the 64 characters that models take.
		graph: regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,39}$`),
		step:  regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,63}$`),
		code:  regexp.MustCompile(`[=<>]|^\w+(?:\.\pL|\[)|\b(?:result|input|output)(?:\.\pL|\[)`),
	}
})

// Link joins the steps and compiles their expressions. It is called once, and
// the graph may be run if Err is then nil.
func (g *Graph) Link() {
	if !patterns().graph.MatchString(g.Name) || strings.Contains(g.Name+"_", "__") {
		g.fail(g.Place, "the graph needs a name of up to 40 letters, digits, - and single _, such as Review; it has %q", text.Excerpt(g.Name, 60))
	}
	if len(g.Steps) == 0 || len(g.Steps) > maxSteps {
		g.fail(g.Place, "a graph has from 1 to %d steps, listed under `steps`, and this one has %d", maxSteps, len(g.Steps))
		g.Steps = nil
	}
	g.byName = map[string]*Step{}
	for _, step := range g.Steps {
		g.declare(step)
	}
	names, targets := g.Names(), append(g.StepNames(), stepper.End)
	for i, step := range g.Steps {
		if len(step.Routes) == 0 {
			step.Routes = []*Route{{To: targets[i+1], Place: step.Place}}
		}
		g.linkRoutes(step, targets)
		for j, a := range step.Assertions {
			var err error
			if step.Assertions[j].Expr, err = expression.Compile(a.Text, names...); err != nil {
				g.problems.AddUncompiled(a, patterns().code.MatchString(a.Text), err)
			}
		}
	}
}

func (g *Graph) declare(step *Step) {
	name := text.Excerpt(step.Name, 70)
	switch {
	case !patterns().step.MatchString(step.Name):
		g.fail(step.Place, "a step needs a name of letters, digits and _, such as read_log, since it is also a variable; it has %q", name)
	case slices.Contains(strings.Fields(reserved), step.Name):
		g.fail(step.Place, "%q is reserved in expressions and templates; rename the step", name)
	case g.byName[step.Name] != nil:
		g.fail(step.Place, "two steps are named %q; rename one", name)
	default:
		g.byName[step.Name] = step
	}
	switch written := strings.TrimSpace(step.Instructions) != ""; {
	case !written && step.Instruct == nil:
		g.fail(step.Place, "step %q has no instructions; say what the agent is to do", name)
	case written && step.Instruct != nil:
		g.fail(step.Place, "step %q has both a template and a function for its instructions; keep one", name)
	}
	if step.Retries < 0 || step.Retries > MaxRetries {
		g.fail(step.Place, "step %q has %d retries; set `retries` between 0 and %d", name, step.Retries, MaxRetries)
	}
	if slices.Contains(step.Tools, "") {
		g.fail(step.Place, "step %q lists a tool with no name; remove it from `tools`", name)
	}
}

func (g *Graph) linkRoutes(step *Step, targets []string) {
	if len(step.Routes) > maxRoutes {
		g.fail(step.Place, "step %q is over the limit of %d routes; split it", step.Name, maxRoutes)
		step.Routes = step.Routes[:maxRoutes]
	}
	for _, route := range step.Routes {
		if !slices.Contains(targets, route.To) {
			g.fail(route.Place, "the route from %s leads to %q, which is not a step%s", step.Name, text.Excerpt(route.To, 70), diag.Suggest(route.To, targets))
		}
		if route.When == "" {
			continue
		}
		if route.Code {
			g.fail(route.Place, "the route from %s to %s has both an expression and code; keep one", step.Name, route.To)
		}
		var err error
		if route.expr, err = expression.Compile(route.When, append(g.StepNames(), "input", "output")...); err != nil {
			g.fail(route.Place, "the condition `%s` does not compile: %v", text.Excerpt(route.When, 120), err)
		}
	}
}

func (g *Graph) fail(at diag.Place, format string, args ...any) {
	g.problems.Addf(workflow.Error, at, format, args...)
}

// Err joins the errors for which the graph cannot be run.
func (g *Graph) Err() error { return g.problems.Err() }
