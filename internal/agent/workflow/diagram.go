package workflow

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/evalgate/evalgate/internal/text"
)

// Diagram draws the steps as a Mermaid flowchart. A dotted arrow carries
// variables from the step that sets them to a step that takes them as inputs.
func (w *Workflow) Diagram() string {
	var out strings.Builder
	out.WriteString("flowchart TD\n    start([start])\n")
	previous := "start"
	for i, step := range w.Steps {
		fmt.Fprintf(&out, "    %s --> s%d[\"%d: %s<br/>%s\"]\n", previous, i, i, Escape(step.Name), Escape(strings.Join(step.Tools, ", ")))
		previous = fmt.Sprintf("s%d", i)
	}
	fmt.Fprintf(&out, "    %s --> done([end])\n", previous)

	setBy := map[string]int{}
	for i, step := range w.Steps {
		var sources []int
		carried := map[int][]string{}
		for _, in := range step.Inputs {
			if from, set := setBy[in.Name]; set {
				sources, carried[from] = append(sources, from), append(carried[from], in.Name)
			}
		}
		slices.Sort(sources)
		for _, from := range slices.Compact(sources) {
			fmt.Fprintf(&out, "    s%d -.->|\"%s\"| s%d\n", from, Escape(strings.Join(carried[from], ", ")), i)
		}
		for _, output := range step.Outputs {
			setBy[output.Name] = i
		}
	}
	return out.String()
}

// Escape keeps an author's text a label: Mermaid reads #34; as a character.
func Escape(s string) string {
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
