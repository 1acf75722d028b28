// Package flowchart holds a workflow's diagram as nodes and edges, and writes it as Mermaid.
package flowchart

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/evalgate/evalgate/internal/text"
)

// Chart is a workflow's steps and the arrows between them. The first node is the start.
type Chart struct {
	Nodes []Node `json:"nodes"`
	Edges []Edge `json:"edges"`
}

// Node is a step, the start or the end.
type Node struct {
	Label    string `json:"label"`
	Detail   string `json:"detail,omitempty"` // a second line
	Terminal bool   `json:"terminal,omitempty"`
}

// Edge is an arrow. From and To are indexes of Nodes.
type Edge struct {
	From   int    `json:"from"`
	To     int    `json:"to"`
	Label  string `json:"label,omitempty"`
	Taken  bool   `json:"taken,omitempty"` // by a run; drawn thick
	Dotted bool   `json:"dotted,omitempty"`
}

// New returns a chart with no edges: the start, then steps[i] as node i+1, then the end.
func New(steps []Node) *Chart {
	return &Chart{Nodes: slices.Concat([]Node{{Label: "start", Terminal: true}}, steps, []Node{{Label: "end", Terminal: true}})}
}

// Mermaid draws nothing larger than this by default.
const (
	maxSource = 50_000
	maxEdges  = 500
)

// Sanitized returns a copy for a report, with every label passed through clean.
// It returns nil if the chart, which may come from a stored result, cannot be drawn.
func (c *Chart) Sanitized(clean func(string) string) *Chart {
	if c == nil || len(c.Edges) == 0 || max(len(c.Edges), len(c.Nodes)) > maxEdges {
		return nil
	}
	c = &Chart{slices.Clone(c.Nodes), slices.Clone(c.Edges)}
	for i, n := range c.Nodes {
		c.Nodes[i].Label, c.Nodes[i].Detail = clean(n.Label), clean(n.Detail)
	}
	for i, e := range c.Edges {
		if min(e.From, e.To) < 0 || max(e.From, e.To) >= len(c.Nodes) {
			return nil
		}
		c.Edges[i].Label = clean(e.Label)
	}
	if len(c.Mermaid()) > maxSource {
		return nil
	}
	return c
}

// Mermaid writes the chart as a Mermaid flowchart.
func (c *Chart) Mermaid() string {
	var b strings.Builder
	b.WriteString("flowchart TD\n")
	for i, n := range c.Nodes {
		shape, label := `["%s"]`, escape(n.Label)
		if n.Terminal {
			shape = "(" + shape + ")"
		}
		if n.Detail != "" {
			label += "<br/>" + escape(n.Detail)
		}
		fmt.Fprintf(&b, "    %s"+shape+"\n", c.id(i), label)
	}
	var visited []string
	for _, e := range c.Edges {
		arrow := "-->"
		if e.Taken {
			arrow, visited = "==>", append(visited, c.id(e.To))
		} else if e.Dotted {
			arrow = "-.->"
		}
		if e.Label != "" {
			arrow += `|"` + escape(e.Label) + `"|`
		}
		fmt.Fprintf(&b, "    %s %s %s\n", c.id(e.From), arrow, c.id(e.To))
	}
	if slices.Sort(visited); len(visited) > 0 {
		fmt.Fprintf(&b, "    classDef taken stroke-width:3px\n    class %s taken\n", strings.Join(slices.Compact(visited), ","))
	}
	return b.String()
}

// id never uses a step's name, which could be a Mermaid keyword such as class.
func (c *Chart) id(node int) string {
	switch node {
	case 0:
		return "start"
	case len(c.Nodes) - 1:
		return "done"
	}
	return fmt.Sprintf("s%d", node-1)
}

// escape keeps a user's text from being read as markup. Mermaid reads #34; as a character.
func escape(s string) string {
	var out strings.Builder
	for _, r := range text.Excerpt(s, 120) {
		switch {
		case unicode.IsControl(r), unicode.IsSpace(r):
			out.WriteByte(' ')
		case strings.ContainsRune("\"#&<>`|%\\$[]{}:;*", r):
			fmt.Fprintf(&out, "#%d;", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}
