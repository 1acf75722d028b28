// Package flowchart reads the Mermaid that a workflow graph is drawn in. Mermaid
// can hold links, images and settings, so a report never passes on a result's
// source: it draws what was read.
package flowchart

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// Chart is steps and the branches between them.
type Chart struct {
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
}

// Node is a step, or the start or the end.
type Node struct {
	Label    string `json:"label"`
	Terminal bool   `json:"terminal,omitempty"`
}

// Edge is a branch between two of a chart's Nodes.
type Edge struct {
	From  int    `json:"from"`
	To    int    `json:"to"`
	Label string `json:"label,omitempty"`
	Taken bool   `json:"taken,omitempty"`
}

// Mermaid's own defaults: it draws nothing larger.
const (
	largestSource = 50_000
	mostEdges     = 500
)

type grammar struct{ node, edge, entity *regexp.Regexp }

var forms = sync.OnceValue(func() grammar {
	return grammar{
		node:   regexp.MustCompile(`^(\w+)(\(?)\["?([^"]*)"?\]\)?$`),
		edge:   regexp.MustCompile(`^(\w+) (-->|==>|-\.->)(?:\|"([^"]*)"\|)? (\w+)$`),
		entity: regexp.MustCompile(`#\d{1,3};`),
	}
})

// Parse returns nil for a source that is too large, or is not as evalgate
// writes it. Each label passes through clean.
func Parse(source string, clean func(string) string) *Chart {
	body, isChart := strings.CutPrefix(source, "flowchart TD\n")
	if !isChart || len(source) > largestSource {
		return nil
	}
	label := func(s string) string { return clean(forms().entity.ReplaceAllStringFunc(s, character)) }
	chart, known := &Chart{}, map[string]int{}
	for line := range strings.Lines(body) {
		line = strings.TrimSpace(line)
		if m := forms().node.FindStringSubmatch(line); m != nil {
			known[m[1]] = len(chart.Nodes)
			chart.Nodes = append(chart.Nodes, Node{Label: label(m[3]), Terminal: m[2] != ""})
		} else if m := forms().edge.FindStringSubmatch(line); m != nil {
			from, hasFrom := known[m[1]]
			to, hasTo := known[m[4]]
			if !hasFrom || !hasTo {
				return nil
			}
			chart.Edges = append(chart.Edges, Edge{From: from, To: to, Label: label(m[3]), Taken: m[2] == "==>"})
		} else if line != "" && !strings.HasPrefix(line, "class") {
			return nil
		}
	}
	if len(chart.Edges) == 0 || len(chart.Edges) > mostEdges || len(chart.Nodes) > mostEdges {
		return nil
	}
	return chart
}

func character(entity string) string {
	code, _ := strconv.Atoi(entity[1 : len(entity)-1]) // the pattern admits only digits
	return string(rune(code))
}

// Mermaid draws the chart: the branches taken are thick, and the others dotted.
func (c *Chart) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	for i, n := range c.Nodes {
		form := "    n%d[\"%s\"]\n"
		if n.Terminal {
			form = "    n%d([\"%s\"])\n"
		}
		fmt.Fprintf(&b, form, i, workflow.Escape(n.Label))
	}
	for _, e := range c.Edges {
		arrow := "-.->"
		if e.Taken {
			arrow = "==>"
		}
		if e.Label != "" {
			arrow += `|"` + workflow.Escape(e.Label) + `"|`
		}
		fmt.Fprintf(&b, "    n%d %s n%d\n", e.From, arrow, e.To)
	}
	return b.String()
}
