package mcpserver

import (
	"errors"
	"fmt"
	"maps"
	"strconv"

	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// markdownRun is a client's run of a Markdown workflow. It is a stepper.Plan
// whose steps are named by their numbers, and have no retries.
type markdownRun struct {
	*workflow.Workflow
	file      string
	run       *stepper.Run
	variables map[string]any
	outcomes  []outcome
}

func (*markdownRun) First() string      { return "0" }
func (*markdownRun) Retries(string) int { return 0 }

func (m *markdownRun) Next(run *stepper.Run) (string, error) {
	if len(run.Path) == len(m.Steps) {
		return stepper.End, nil
	}
	return strconv.Itoa(len(run.Path)), nil
}

func (m *markdownRun) reset() {
	m.run, m.variables, m.outcomes = stepper.Start(m, nil), map[string]any{}, nil
}

// at is the number of the current step.
func (m *markdownRun) at() int { return len(m.run.Path) }

func (m *markdownRun) expect(step int) error {
	switch err := m.run.Expect(strconv.Itoa(step)); {
	case errors.Is(err, stepper.ErrCompleted):
		return errors.New("the workflow is already complete; call reset_workflow to run it again, or load_workflow for another")
	case errors.Is(err, stepper.ErrFailed):
		return fmt.Errorf("the workflow failed at step %d (%s): %s; tell the user, or call reset_workflow to run it again", m.at(), m.Steps[m.at()].Name, m.run.Failures[0])
	case err != nil:
		return fmt.Errorf("step %d is out of order: the run is at step %d (%s); call execute_workflow_step for its prompt, and report with step_number %[2]d",
			step, m.at(), m.Steps[m.at()].Name)
	}
	return nil
}

// outcome is what became of a step, or "pending", "current" or "skipped".
type outcome struct {
	Number     int               `json:"step_number"`
	Name       string            `json:"name"`
	Status     string            `json:"status"`
	Assertions []assertionResult `json:"assertion_results,omitempty"`
	Error      string            `json:"error_message,omitempty"`
}

type runState struct {
	File      string         `json:"file_path"`
	Title     string         `json:"title,omitempty"`
	Status    stepper.Status `json:"status"`
	Current   int            `json:"current_step"`
	Total     int            `json:"total_steps"`
	Steps     []outcome      `json:"steps"`
	Variables map[string]any `json:"variables"`
	Warnings  []string       `json:"warnings,omitempty"`
	Next      string         `json:"next"`
}

func (m *markdownRun) state() runState {
	s := runState{File: m.file, Title: m.Title, Status: m.run.Status, Current: m.at(), Total: len(m.Steps), Variables: maps.Clone(m.variables), Next: m.advice()}
	s.Steps = append(s.Steps, m.outcomes...)
	for i := len(m.outcomes); i < len(m.Steps); i++ {
		status := "pending"
		if m.run.Status == stepper.Failed {
			status = "skipped"
		} else if i == m.at() {
			status = "current"
		}
		s.Steps = append(s.Steps, outcome{Number: i, Name: m.Steps[i].Name, Status: status})
	}
	return s
}

func (m *markdownRun) advice() string {
	switch m.run.Status {
	case stepper.Completed:
		return "The workflow is complete. Tell the user the outcome."
	case stepper.Failed:
		return "The workflow has failed, and its other steps are skipped. Tell the user why; reset_workflow starts it again."
	}
	return fmt.Sprintf("Call execute_workflow_step for the prompt of step %d.", m.at())
}
