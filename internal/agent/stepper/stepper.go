// Package stepper moves a run through a workflow's steps. It is the one set of
// rules for Markdown workflows and graphs, in the server and in the gate.
package stepper

import (
	"encoding/json"
	"errors"
	"fmt"
)

// End is where the last step leads.
const End = "end"

// maxVisits stops a loop that never ends.
const maxVisits = 5000

// Plan is a workflow, as far as the order of its steps goes.
type Plan interface {
	First() string
	Retries(step string) int
	// Next names the step after the last one on the run's path, or End.
	Next(run *Run) (string, error)
}

// Status is where a run stands.
type Status string

// The statuses.
const (
	Running   Status = "running"
	Completed Status = "completed"
	Failed    Status = "failed"
)

// Why a move is refused. The caller says what to do instead.
var (
	ErrCompleted  = errors.New("the run is completed")
	ErrFailed     = errors.New("the run has failed")
	ErrOutOfOrder = errors.New("the run is at another step")
	ErrNotReached = errors.New("the run has not reached that step")
)

// Run is one walk through a plan. A move that is refused leaves it unchanged.
type Run struct {
	Status   Status          `json:"status"`
	Step     string          `json:"step"`               // the current step, the one that failed, or End
	Failures []string        `json:"failures,omitempty"` // why each attempt at that step failed
	Input    json.RawMessage `json:"input,omitempty"`
	Path     []Visit         `json:"path,omitempty"`
}

// Visit is a step that passed.
type Visit struct {
	Step   string          `json:"step"`
	Output json.RawMessage `json:"output"`
}

// Start begins a run.
func Start(plan Plan, input json.RawMessage) *Run {
	return &Run{Status: Running, Step: plan.First(), Input: input}
}

// Expect refuses any step but the one in hand.
func (r *Run) Expect(step string) error {
	switch {
	case r.Status == Completed:
		return ErrCompleted
	case r.Status == Failed:
		return ErrFailed
	case r.Step != step:
		return ErrOutOfOrder
	}
	return nil
}

// Pass takes a step's output and moves on.
func (r *Run) Pass(plan Plan, step string, output json.RawMessage) error {
	if err := r.Expect(step); err != nil {
		return err
	}
	if len(r.Path) == maxVisits {
		return fmt.Errorf("the run is at the limit of %d steps; look for a loop that never ends", maxVisits)
	}
	moved := *r
	moved.Path, moved.Failures = append(moved.Path, Visit{step, output}), nil
	next, err := plan.Next(&moved)
	if err != nil {
		return err
	}
	if moved.Step = next; next == End {
		moved.Status = Completed
	}
	*r = moved
	return nil
}

// Fail uses up a retry of the step. With none left, the run fails.
func (r *Run) Fail(plan Plan, step, why string) error {
	if err := r.Expect(step); err != nil {
		return err
	}
	if r.Failures = append(r.Failures, why); len(r.Failures) > plan.Retries(step) {
		r.Status = Failed
	}
	return nil
}

// Rewind goes back to the latest visit of a step, and forgets what came after.
func (r *Run) Rewind(step string) error {
	if step != r.Step || step == End {
		i := len(r.Path) - 1
		for i >= 0 && r.Path[i].Step != step {
			i--
		}
		if i < 0 {
			return ErrNotReached
		}
		r.Path = r.Path[:i:i]
	}
	r.Status, r.Step, r.Failures = Running, step, nil
	return nil
}

// Trail lists the steps passed and then where the run is.
func (r *Run) Trail() []string {
	trail := make([]string, 0, len(r.Path)+1)
	for _, visit := range r.Path {
		trail = append(trail, visit.Step)
	}
	return append(trail, r.Step)
}

// Outputs gives the latest output of each step passed.
func (r *Run) Outputs() map[string]json.RawMessage {
	outputs := map[string]json.RawMessage{}
	for _, visit := range r.Path {
		outputs[visit.Step] = visit.Output
	}
	return outputs
}
