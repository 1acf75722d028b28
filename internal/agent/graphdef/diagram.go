package graphdef

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// Branch names a route of a step. Two routes to one step are told apart by their position.
func (s *Step) Branch(route *Route) string {
	name := s.Name + " → " + route.To
	if slices.ContainsFunc(s.Routes, func(other *Route) bool { return other != route && other.To == route.To }) {
		name += fmt.Sprintf(" (route %d)", slices.Index(s.Routes, route)+1)
	}
	return name
}

// Branches names every route, in the order written.
func (g *Graph) Branches() []string {
	var names []string
	for _, step := range g.Steps {
		for _, route := range step.Routes {
			names = append(names, step.Branch(route))
		}
	}
	return names
}

// BranchesOf names the routes that a run took.
func (g *Graph) BranchesOf(run *stepper.Run) []string {
	var names []string
	for i, to := range run.Trail()[1:] {
		if step := g.byName[run.Path[i].Step]; step != nil {
			if route, err := g.Route(&stepper.Run{Input: run.Input, Path: run.Path[:i+1]}, to); err == nil && route.To == to {
				names = append(names, step.Branch(route))
			}
		}
	}
	return names
}

// Diagram draws the graph as a Mermaid flowchart. If any branches were taken,
// they are thick and the others dotted.
func (g *Graph) Diagram(taken []string) string {
	var out strings.Builder
	out.WriteString("flowchart TD\n    start([start])\n")
	// Mermaid has words of its own, such as class, so a name is only ever a label.
	ids := map[string]string{stepper.End: "done"}
	for i, step := range g.Steps {
		ids[step.Name] = fmt.Sprintf("s%d", i)
		fmt.Fprintf(&out, "    s%d[\"%s\"]\n", i, workflow.Escape(step.Name))
	}
	arrows := map[bool]string{true: "==>", false: "-.->"}
	if len(taken) == 0 {
		arrows = map[bool]string{true: "-->", false: "-->"}
	}
	fmt.Fprintf(&out, "    done([\"end\"])\n    start %s s0\n", arrows[true])
	var reached []string
	for _, step := range g.Steps {
		for _, route := range step.Routes {
			wasTaken := slices.Contains(taken, step.Branch(route))
			fmt.Fprintf(&out, "    %s %s%s %s\n", ids[step.Name], arrows[wasTaken], step.label(route), ids[route.To])
			if wasTaken {
				reached = append(reached, ids[step.Name], ids[route.To])
			}
		}
	}
	if slices.Sort(reached); len(reached) > 0 {
		fmt.Fprintf(&out, "    classDef taken stroke-width:3px\n    class %s taken\n", strings.Join(slices.Compact(reached), ","))
	}
	return out.String()
}

func (s *Step) label(route *Route) string {
	switch {
	case route.Code:
		return `|"decided in code"|`
	case route.When != "":
		return `|"` + workflow.Escape(route.When) + `"|`
	case len(s.Routes) > 1:
		return `|"otherwise"|`
	}
	return ""
}
