// Package workflow reads workflows written in Markdown: steps in order, each
// with its tools, inputs, outputs and assertions.
package workflow

import (
	"regexp"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Workflow is a parsed file.
type Workflow struct {
	Title string
	Steps []Step

	problems Problems // found while reading
}

// Step is one step. Steps count from 0.
type Step struct {
	Name        string
	Description string // with [VARIABLE]s; see Substitute
	Tools       []string
	Inputs      []Input
	Outputs     []Output
	Assertions  []Assertion
	Place       diag.Place

	uses []use // the variables in the description
}

// Input is a variable that a step needs.
type Input struct {
	Name, Description string
	Place             diag.Place
}

// Output is a variable that a step sets.
type Output struct {
	Name, Path string
	Expr       *expression.Expr // nil if Path is prose, so that only the agent can give the value
	Place      diag.Place
}

// Assertion is something that must hold after a step.
type Assertion struct {
	Text  string
	Expr  *expression.Expr // nil for prose
	Place diag.Place
}

type use struct {
	name  string
	place diag.Place
}

// Load reads a workflow, and refuses one that cannot be run as it was meant.
// A variable that no step sets is left to Lint, since an agent may still report it.
func Load(path string) (*Workflow, error) {
	w, err := Read(path)
	if err != nil {
		return nil, err
	}
	return w, w.Err()
}

// Read reads a workflow even if it has errors; it fails only if the file is unreadable.
func Read(path string) (*Workflow, error) {
	source, err := text.ReadFile(path, maxSize)
	if err != nil {
		return nil, err
	}
	return Parse(path, source), nil
}

// Err joins the errors for which Load refuses a workflow.
func (w *Workflow) Err() error { return w.problems.Err() }

// Names lists what an expression in the workflow may use: result, calls, answer and the variables.
func (w *Workflow) Names() []string {
	var variables []string
	for _, step := range w.Steps {
		for _, in := range step.Inputs {
			variables = append(variables, in.Name)
		}
		for _, out := range step.Outputs {
			variables = append(variables, out.Name)
		}
	}
	slices.Sort(variables)
	return append([]string{"result", "calls", "answer"}, slices.Compact(variables)...)
}

var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[([\pL_][\pL\d_]*)\]`) })

// Substitute fills in each [VARIABLE] that has a value, and leaves the others
// as they are. A value is never searched for more variables.
func Substitute(s string, variables map[string]any) string {
	return placeholder().ReplaceAllStringFunc(s, func(match string) string {
		if v, set := variables[match[1:len(match)-1]]; set {
			return expression.Text(v)
		}
		return match
	})
}
