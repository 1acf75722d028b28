package workflow

import (
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// Outline is what `evalgate workflow check --json` prints. Its lists are never null.
type Outline struct {
	Steps    []StepOutline `json:"steps"`
	Problems Problems      `json:"problems"`
}

// StepOutline is a step, with its variables by name.
type StepOutline struct {
	Name       string             `json:"name"`
	Tools      []string           `json:"tools"`
	Inputs     []string           `json:"inputs"`
	Outputs    []string           `json:"outputs"`
	Assertions []AssertionOutline `json:"assertions"`
}

// AssertionOutline says whether an assertion can be decided without an entry under `checks`.
type AssertionOutline struct {
	Text      string `json:"text"`
	Checkable bool   `json:"checkable"`
}

// NewOutline returns an outline with no steps yet.
func NewOutline(problems Problems) Outline { return Outline{[]StepOutline{}, problems} }

// AddStep appends a step of a Markdown workflow or of a graph.
func (o *Outline) AddStep(name string, tools, inputs, outputs []string, assertions []Assertion) {
	s := StepOutline{name, append([]string{}, tools...), append([]string{}, inputs...), append([]string{}, outputs...), []AssertionOutline{}}
	for _, a := range assertions {
		s.Assertions = append(s.Assertions, AssertionOutline{a.Text, a.Expr != nil})
	}
	o.Steps = append(o.Steps, s)
}

// Summary counts the steps, assertions and problems in one line.
func (o *Outline) Summary() string {
	assertions, checkable := 0, 0
	for _, step := range o.Steps {
		for _, a := range step.Assertions {
			if assertions++; a.Checkable {
				checkable++
			}
		}
	}
	parts := []string{text.Count(len(o.Steps), "step")}
	if assertions > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s checkable", checkable, text.Count(assertions, "assertion")))
	}
	return strings.Join(append(parts, text.Count(len(o.Problems.Only(Error)), "error"), text.Count(len(o.Problems.Only(Warning)), "warning")), ", ")
}

// Outline lints the workflow and lists what was read.
func (w *Workflow) Outline() Outline {
	outline := NewOutline(w.Lint())
	for _, step := range w.Steps {
		var inputs, outputs []string
		for _, in := range step.Inputs {
			inputs = append(inputs, in.Name)
		}
		for _, out := range step.Outputs {
			outputs = append(outputs, out.Name)
		}
		outline.AddStep(step.Name, step.Tools, inputs, outputs, step.Assertions)
	}
	return outline
}
