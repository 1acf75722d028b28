package mcpserver

import (
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// stepPrompt hands the agent a step.
type stepPrompt struct {
	Number int    `json:"step_number"`
	Name   string `json:"step_name"`
	Total  int    `json:"total_steps"`
	Prompt string `json:"prompt"`
}

func (m *markdownRun) missingInputs() error {
	var missing []string
	for _, in := range m.Steps[m.at()].Inputs {
		if _, set := m.variables[in.Name]; !set {
			missing = append(missing, in.Name)
		}
	}
	if missing == nil {
		return nil
	}
	return fmt.Errorf("step %d (%s) is missing the input %s, which no earlier step has set; call execute_workflow_step with it in variables, or reset_workflow and report it in output_variables",
		m.at(), m.Steps[m.at()].Name, strings.Join(missing, ", "))
}

func (m *markdownRun) prompt() (*stepPrompt, error) {
	if err := m.missingInputs(); err != nil {
		return nil, err
	}
	step := m.Steps[m.at()]
	var out strings.Builder
	fmt.Fprintf(&out, "# Step %d: %s\n\n%s\n", m.at(), step.Name, workflow.Substitute(step.Description, m.variables))
	section(&out, "Tools to call, in this order", step.Tools, func(tool string) string { return tool })
	section(&out, "Variables", step.Inputs, func(in workflow.Input) string { return in.Name + " = " + expression.JSON(m.variables[in.Name]) })
	section(&out, "Outputs to report", step.Outputs, func(o workflow.Output) string { return o.Name + ": " + o.Path })
	section(&out, "Assertions to check", step.Assertions, func(a workflow.Assertion) string { return a.Text })
	fmt.Fprintf(&out, `
## How to report
Call report_step_result with:
- step_number: %d
- status: "passed", or "failed" with an error_message
- assertion_results: {assertion, passed, detail} for each assertion, in its own words
- output_variables: each output, by name
- result: what the last tool returned, unchanged, unless it is very long`, m.at())
	return &stepPrompt{m.at(), step.Name, len(m.Steps), out.String()}, nil
}

func section[T any](out *strings.Builder, title string, items []T, line func(T) string) {
	if len(items) > 0 {
		fmt.Fprintf(out, "\n## %s\n", title)
	}
	for _, item := range items {
		fmt.Fprintf(out, "- %s\n", line(item))
	}
}
