package graphdef

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/stepper"
)

// Request holds the arguments of any of a graph's tools. The server and the
// gate both read calls through it, so that they cannot disagree.
type Request struct {
	RunID   string          `json:"run_id"`
	Step    string          `json:"step"`
	Input   json.RawMessage `json:"input"`
	Output  json.RawMessage `json:"output"`
	Failure string          `json:"failure"`
	Status  stepper.Status  `json:"status"`
}

// ReadRequest reads a call's arguments.
func ReadRequest(arguments json.RawMessage) (Request, error) {
	var r Request
	if len(arguments) == 0 {
		return r, nil
	}
	err := json.Unmarshal(arguments, &r)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		return r, errors.New("the argument " + wrong.Field + " must be a string")
	} else if err != nil {
		return r, errors.New("the arguments must be a JSON object")
	}
	r.RunID, r.Step, r.Failure = strings.TrimSpace(r.RunID), strings.TrimSpace(r.Step), strings.TrimSpace(r.Failure)
	return r, nil
}

// Begin starts a run, if the request's input is valid.
func (g *Graph) Begin(r Request) (*stepper.Run, error) {
	input := g.Input.Read(r.Input)
	return stepper.Start(g, input), g.Input.Validate("input", input)
}

// Advance applies a call of complete_step. A failure wins over an output.
// plan is the graph, or a wrapper that records the route taken.
func (g *Graph) Advance(plan stepper.Plan, run *stepper.Run, r Request) error {
	if err := run.Expect(r.Step); err != nil {
		return err
	}
	if r.Failure != "" {
		return run.Fail(plan, r.Step, r.Failure)
	}
	return run.Pass(plan, r.Step, g.byName[r.Step].Output.Read(r.Output))
}
