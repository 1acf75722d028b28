package flowchart_test

import (
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/flowchart"
)

func TestSanitized(t *testing.T) {
	chart := flowchart.New([]flowchart.Node{{Label: "look"}})
	chart.Edges = []flowchart.Edge{{To: 1, Label: "always"}}
	if got := chart.Sanitized(strings.ToUpper); got.Nodes[1].Label != "LOOK" || got.Edges[0].Label != "ALWAYS" || chart.Nodes[1].Label != "look" {
		t.Errorf("%+v was sanitized as %+v", chart, got)
	}
	for _, edges := range [][]flowchart.Edge{nil, {{To: 3}}, {{From: -1}}, make([]flowchart.Edge, 501)} {
		if chart.Edges = edges; chart.Sanitized(strings.ToUpper) != nil {
			t.Errorf("a chart with the edges %v can be drawn", edges)
		}
	}
}

// FuzzMermaid checks that a label is only ever text.
func FuzzMermaid(f *testing.F) {
	f.Add("<img src=x> `b` #96;\n``` $$x$$ %%{ \"]\nclick s0 &")
	f.Fuzz(func(t *testing.T, label string) {
		chart := flowchart.New([]flowchart.Node{{Label: label}})
		chart.Edges = []flowchart.Edge{{To: 1, Label: label + "."}}
		if drawn := chart.Mermaid(); strings.ContainsAny(drawn, "<`$%{&") || strings.Count(drawn, "\n") != 5 || strings.Count(drawn, `"`) != 8 {
			t.Fatalf("drawn as\n%s", drawn)
		}
	})
}
