package graphtools

import (
	"encoding/json"
	"fmt"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/stepper"
)

// view tells the agent where a run stands and what to do next.
type view struct {
	RunID        string                     `json:"run_id"`
	Status       stepper.Status             `json:"status"`
	Step         string                     `json:"step"`
	Instructions string                     `json:"instructions,omitempty"`
	Tools        []string                   `json:"tools,omitempty"`
	OutputSchema json.RawMessage            `json:"output_schema,omitempty"`
	Assertions   []string                   `json:"assertions,omitempty"`
	Failures     []string                   `json:"failures,omitempty"`
	RetriesLeft  *int                       `json:"retries_left,omitempty"`
	Input        json.RawMessage            `json:"input,omitempty"`
	Outputs      map[string]json.RawMessage `json:"outputs,omitempty"`
	Next         string                     `json:"next"`
}

func (g *Graph) view(run *checkpoint.Saved) (*view, error) {
	v := &view{RunID: run.ID, Status: run.Status, Step: run.Step, Failures: run.Failures}
	switch run.Status {
	case stepper.Completed:
		v.Outputs, v.Next = run.Outputs(), "The workflow is complete. Tell the user the outcome."
		return v, nil
	case stepper.Failed:
		v.Next = fmt.Sprintf("The step has no retry left, so the run has failed. Tell the user why; %s can restart it from a step.", g.Tool(graphdef.Rewind))
		return v, nil
	}
	if err := g.current(&run.Run); err != nil {
		return nil, err
	}
	step := g.Step(run.Step)
	v.Tools, v.OutputSchema, v.RetriesLeft = step.Tools, step.Output.JSON, new(max(0, step.Retries-len(run.Failures)))
	for _, a := range step.Assertions {
		v.Assertions = append(v.Assertions, a.Text)
	}
	v.Next = fmt.Sprintf("Follow the instructions, then call %s with this run_id and step, and either output or, if the step cannot be done, failure.", g.Tool(graphdef.Complete))
	var err error
	v.Instructions, err = g.instructions(step, &run.Run)
	return v, err
}

// current refuses a run that has outlived its step.
func (g *Graph) current(run *stepper.Run) error {
	if run.Status != stepper.Running || g.Step(run.Step) != nil {
		return nil
	}
	return fmt.Errorf("the run is at step %q, which the workflow no longer has; go back with %s, or start again with %s",
		run.Step, g.Tool(graphdef.Rewind), g.Tool(graphdef.Start))
}
