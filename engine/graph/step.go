package graph

import (
	"encoding/json"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// End is the target of a route that finishes the run.
const End = "end"

// Node is a Step of any output type.
type Node interface {
	define() (*graphdef.Step, error)
}

// Step is one step. Its output's schema is inferred from Out: a field is
// required unless it is omitempty or omitzero, and a jsonschema tag describes it.
type Step[Out any] struct {
	Name string

	// Instructions is a Jinja template that sees input, and earlier outputs under
	// their steps' names. InstructionsFunc may be set instead; its text is used as it is.
	Instructions     string
	InstructionsFunc func(Run) (string, error)

	Refine  func(*jsonschema.Schema) // may add to the inferred schema, such as an enum
	Tools   []string                 // that the agent is to call, in order; the gate checks it
	Assert  []string                 // expressions that the gate checks
	Retries int                      // failures that the run survives

	// Routes are tried in order. With none, the next step in the list follows.
	Routes []Route[Out]
}

// Route leads to a step, or to End, if its condition holds or it has none.
// A function may be called more than once, so it should have no effects.
type Route[Out any] struct {
	To   string
	When string              // an expression, such as output.score > 3, which the gate can check too
	If   func(Out, Run) bool // instead of When
}

func (s Step[Out]) define() (*graphdef.Step, error) {
	output, err := shape[Out](s.Refine)
	if err != nil {
		err = fmt.Errorf("the output of step %q: %w", s.Name, err)
	}
	def := &graphdef.Step{Name: s.Name, Instructions: s.Instructions, Tools: s.Tools, Output: output, Retries: s.Retries}
	if s.InstructionsFunc != nil {
		def.Instruct = func(run *stepper.Run) (string, error) { return s.InstructionsFunc(Run{*run}) }
	}
	for _, assertion := range s.Assert {
		def.Assertions = append(def.Assertions, workflow.Assertion{Text: assertion})
	}
	for _, route := range s.Routes {
		defined := &graphdef.Route{To: route.To, When: route.When, Code: route.If != nil}
		if defined.Code {
			defined.Test = func(run *stepper.Run) (bool, error) {
				out, _ := Output[Out](Run{*run}, s.Name) // it has been validated
				return route.If(out, Run{*run}), nil
			}
		}
		def.Routes = append(def.Routes, defined)
	}
	return def, err
}

// Run is a run so far. Input and Output read it.
type Run struct{ state stepper.Run }

// Input returns what the run was started with; ok is false if that is not a T.
func Input[T any](run Run) (input T, ok bool) {
	ok = json.Unmarshal(run.state.Input, &input) == nil
	return input, ok
}

// Output returns a step's latest output; ok is false if the step has none yet, or it is not a T.
func Output[T any](run Run, step string) (output T, ok bool) {
	ok = json.Unmarshal(run.state.Outputs()[step], &output) == nil
	return output, ok
}
