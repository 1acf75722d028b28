package graphdef

import (
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/flowchart"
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

// Chart lays out the graph. If any branches were taken, they are thick and the others dotted.
func (g *Graph) Chart(taken []string) *flowchart.Chart {
	nodes, position := make([]flowchart.Node, len(g.Steps)), map[string]int{stepper.End: len(g.Steps) + 1}
	for i, step := range g.Steps {
		nodes[i].Label, position[step.Name] = step.Name, i+1
	}
	chart := flowchart.New(nodes)
	chart.Edges = []flowchart.Edge{{To: 1, Taken: len(taken) > 0}}
	for i, step := range g.Steps {
		for _, route := range step.Routes {
			wasTaken := slices.Contains(taken, step.Branch(route))
			chart.Edges = append(chart.Edges, flowchart.Edge{From: i + 1, To: position[route.To], Label: step.label(route), Taken: wasTaken, Dotted: len(taken) > 0 && !wasTaken})
		}
	}
	return chart
}

func (s *Step) label(route *Route) string {
	switch {
	case route.Code:
		return "decided in code"
	case route.When == "" && len(s.Routes) > 1:
		return "otherwise"
	}
	return route.When
}

// LoadChart lays out a workflow file of either kind.
func LoadChart(path string) (*flowchart.Chart, error) {
	if IsFile(path) {
		g, err := Load(path)
		if err != nil {
			return nil, err
		}
		return g.Chart(nil), nil
	}
	w, err := workflow.Load(path)
	if err != nil {
		return nil, err
	}
	return w.Chart(), nil
}
