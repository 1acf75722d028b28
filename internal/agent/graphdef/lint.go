package graphdef

import (
	"slices"

	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/diag"
)

// Template is what a template's parser found in a step's instructions.
type Template struct {
	Reads []Use
	Fault string
	Line  int // of the fault
}

// Use is a variable, or one of its fields, in a step's instructions.
type Use struct {
	Name, Field string
	Line        int // of the template, from 1
}

// templatePlace says where a line of the instructions is, as nearly as their style allows.
func (s *Step) templatePlace(line int) diag.Place {
	at := s.template
	if s.literal {
		at.Line += line - 1
	}
	return at
}

type linter struct {
	*Graph
	found   workflow.Problems
	sources map[string][]string        // the steps that lead to each
	targets map[string][]string        // the steps that each leads to
	without map[string]map[string]bool // the steps that a run can reach before it has passed each
}

// Lint returns every problem, in the order of the file.
func (g *Graph) Lint(templates map[*Step]Template) workflow.Problems {
	l := linter{Graph: g, found: slices.Clone(g.problems), sources: map[string][]string{}, targets: map[string][]string{}, without: map[string]map[string]bool{}}
	for _, step := range g.Steps {
		if t := templates[step]; t.Fault != "" {
			l.found.Addf(workflow.Error, step.templatePlace(t.Line), "the instructions of step %q: %s", step.Name, t.Fault)
		}
	}
	// A broken route or name would make every finding about the flow noise.
	if g.isLinked() {
		l.flow(templates)
	}
	return l.found.Sorted()
}

func (g *Graph) isLinked() bool {
	dangling := func(r *Route) bool { return r.To != stepper.End && g.byName[r.To] == nil }
	return len(g.Steps) > 0 && len(g.Steps) == len(g.byName) &&
		!slices.ContainsFunc(g.Steps, func(s *Step) bool { return slices.ContainsFunc(s.Routes, dangling) })
}

func (l *linter) flow(templates map[*Step]Template) {
	for _, step := range l.Steps {
		for _, route := range l.liveRoutes(step) {
			l.targets[step.Name] = append(l.targets[step.Name], route.To)
			l.sources[route.To] = append(l.sources[route.To], step.Name)
		}
	}
	reachable, finishing := reachableFrom(l.First(), l.targets), reachableFrom(stepper.End, l.sources)
	for _, step := range l.Steps {
		switch {
		case !reachable[step.Name] && step.Name != l.First():
			l.found.Addf(workflow.Error, step.Place, "step %q is unreachable: no route from the first step leads to it", step.Name)
			continue
		case !finishing[step.Name]:
			l.found.Addf(workflow.Error, step.Place, "no run can finish after step %q: give it, or a step after it, a route to `end`", step.Name)
		}
		l.variables(step, templates[step].Reads)
	}
}

func (l *linter) liveRoutes(step *Step) []*Route {
	last := slices.IndexFunc(step.Routes, (*Route).always)
	if last < 0 {
		l.found.Addf(workflow.Warning, step.Place, "every route of step %q has a condition, so an output that meets none is refused; end the list with a route that has no `when`", step.Name)
		return step.Routes
	}
	for _, route := range step.Routes[last+1:] {
		l.found.Addf(workflow.Error, route.Place, "the route from %s to %s is never taken, since an earlier one has no condition; move it up", step.Name, route.To)
	}
	return step.Routes[:last+1]
}

// reachableFrom gives the names that are one or more edges away from a name.
func reachableFrom(name string, edges map[string][]string) map[string]bool {
	found := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		for _, next := range edges[queue[0]] {
			if !found[next] {
				found[next], queue = true, append(queue, next)
			}
		}
	}
	return found
}
