package workflow

// Outline is what `evalgate workflow check --json` prints. Its lists are never null.
type Outline struct {
	Steps    []StepOutline `json:"steps"`
	Problems []Problem     `json:"problems"`
}

// StepOutline is a step, with its variables by name.
type StepOutline struct {
	Name       string             `json:"name"`
	Tools      []string           `json:"tools"`
	Inputs     []string           `json:"inputs"`
	Outputs    []string           `json:"outputs"`
	Assertions []AssertionOutline `json:"assertions"`
}

// AssertionOutline says whether an assertion can be decided without checks:.
type AssertionOutline struct {
	Text      string `json:"text"`
	Checkable bool   `json:"checkable"`
}

// Outline lints the workflow and lists what was read.
func (w *Workflow) Outline() Outline {
	outline := Outline{Steps: []StepOutline{}, Problems: append([]Problem{}, w.Lint()...)}
	for _, step := range w.Steps {
		s := StepOutline{step.Name, append([]string{}, step.Tools...), []string{}, []string{}, []AssertionOutline{}}
		for _, in := range step.Inputs {
			s.Inputs = append(s.Inputs, in.Name)
		}
		for _, out := range step.Outputs {
			s.Outputs = append(s.Outputs, out.Name)
		}
		for _, a := range step.Assertions {
			s.Assertions = append(s.Assertions, AssertionOutline{a.Text, a.Expr != nil})
		}
		outline.Steps = append(outline.Steps, s)
	}
	return outline
}
