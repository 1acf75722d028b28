package workflow

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/flowchart"
)

// Chart lays out the steps in order. A dotted arrow carries variables from the
// step that sets them to a step that takes them as inputs.
func (w *Workflow) Chart() *flowchart.Chart {
	nodes := make([]flowchart.Node, len(w.Steps))
	for i, step := range w.Steps {
		nodes[i] = flowchart.Node{Label: fmt.Sprintf("%d: %s", i, step.Name), Detail: strings.Join(step.Tools, ", ")}
	}
	chart := flowchart.New(nodes)
	for i := range len(w.Steps) + 1 {
		chart.Edges = append(chart.Edges, flowchart.Edge{From: i, To: i + 1})
	}
	setBy := map[string]int{}
	for i, step := range w.Steps {
		carried := map[int][]string{}
		for _, in := range step.Inputs {
			if from, set := setBy[in.Name]; set {
				carried[from] = append(carried[from], in.Name)
			}
		}
		for _, from := range slices.Sorted(maps.Keys(carried)) {
			chart.Edges = append(chart.Edges, flowchart.Edge{From: from, To: i + 1, Label: strings.Join(carried[from], ", "), Dotted: true})
		}
		for _, output := range step.Outputs {
			setBy[output.Name] = i + 1
		}
	}
	return chart
}
