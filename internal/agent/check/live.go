package check

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// StepVerdict is the checker's verdict on one reported step of a live run.
type StepVerdict struct {
	Checks    []Check        // one for each assertion
	Variables map[string]any // those that the step set or changed
	Admitted  []string       // undecided assertions that the agent itself says do not hold
}

// Report grades the arguments of a call of report_step_result as the gate
// would, if result is the tool's; with nil, nothing is decided. A server sees
// no calls and no answer, so what depends on them stays unverified.
func Report(s workflow.Step, variables map[string]any, arguments, result json.RawMessage) StepVerdict {
	r := newRecording(&transcript.Run{Calls: []transcript.Call{{Name: reportTool, Args: arguments}}})
	reported, _ := r.readReport(0)
	w := walk{r, expression.Env{}, map[string]bool{}, map[string]string{}}
	maps.Copy(w.env, variables)
	if result != nil {
		w.env["result"] = expression.Lazy(result)
	}
	decidable := func(e *expression.Expr) bool {
		return result != nil && e != nil && !slices.Contains(e.Reads(), "calls") && !slices.Contains(e.Reads(), "answer")
	}
	made, _ := newStep(s)
	made.Outputs = slices.Clone(s.Outputs)
	for i, out := range made.Outputs {
		if !decidable(out.Expr) {
			made.Outputs[i].Expr = nil
		}
	}
	w.setOutputs(made, reported.variables)

	verdict := StepVerdict{Variables: map[string]any{}}
	for i, claim := range reported.claimsOn(made.assertions) {
		a := made.assertions[i]
		if !decidable(a.expr) {
			a.expr = nil
		}
		c := w.decide(a)
		c.FalseClaim = c.Status == Failed && claim != nil && claim.passed
		if c.Status == Unverified && claim != nil && !claim.passed {
			verdict.Admitted = append(verdict.Admitted, c.Text)
		}
		verdict.Checks = append(verdict.Checks, c)
	}
	delete(w.env, "result")
	for name, v := range w.env {
		if old, had := variables[name]; !had || !expression.Equal(old, v) {
			verdict.Variables[name] = v
		}
	}
	return verdict
}
