package mcpserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/text"
)

type reportArguments struct {
	Step    int               `json:"step_number"`
	Status  string            `json:"status"`
	Claims  []json.RawMessage `json:"assertion_results"`
	Message string            `json:"error_message"`
	Result  json.RawMessage   `json:"result"`
}

type assertionResult struct {
	Assertion string       `json:"assertion"`
	Status    check.Status `json:"status"`
	Actual    string       `json:"actual,omitempty"`
	Overruled bool         `json:"overruled,omitempty"` // the agent said that it passed
}

// reported answers a report that was accepted, even of a failure: to the gate, a
// tool error means that the report did not count.
type reported struct {
	Status   stepper.Status `json:"status"`
	Reported outcome        `json:"reported"`
	Warnings []string       `json:"warnings,omitempty"`
	*stepPrompt
	Variables map[string]any `json:"variables,omitempty"`
	Next      string         `json:"next"`
}

func report(m *markdownRun, c call[reportArguments]) (any, error) {
	if err := m.expect(c.args.Step); err != nil {
		return nil, err
	}
	if err := m.missingInputs(); err != nil && c.args.Status == "passed" {
		return nil, err
	}
	step := m.Steps[m.at()]
	result, toolFailed := payload(c.args.Result)
	verdict := check.Report(step, m.variables, c.raw, result)
	taken := outcome{Number: m.at(), Name: step.Name, Status: "passed", Error: failure(c.args, verdict, result, toolFailed)}
	for _, decided := range verdict.Checks {
		taken.Assertions = append(taken.Assertions, assertionResult{decided.Text, decided.Status, decided.Actual, decided.FalseClaim})
	}
	var err error
	if taken.Error != "" {
		taken.Status, err = "failed", m.run.Fail(m, m.run.Step, taken.Error)
	} else if err = m.run.Pass(m, m.run.Step, nil); err == nil {
		maps.Copy(m.variables, verdict.Variables)
	}
	if err != nil {
		return nil, err
	}
	m.outcomes = append(m.outcomes, taken)

	reply := reported{Status: m.run.Status, Reported: taken, Next: m.advice()}
	if len(c.args.Claims) < len(step.Assertions) {
		reply.Warnings = append(reply.Warnings, fmt.Sprintf("warning: the step has %s, and the report has %s",
			text.Count(len(step.Assertions), "assertion"), text.Count(len(c.args.Claims), "assertion result")))
	}
	for _, out := range step.Outputs {
		if _, set := m.variables[out.Name]; !set && taken.Error == "" {
			reply.Warnings = append(reply.Warnings, fmt.Sprintf("warning: the output %s (%s) has no value", out.Name, out.Path))
		}
	}
	if m.run.Status != stepper.Running {
		reply.Variables = m.variables
	} else if reply.stepPrompt, err = m.prompt(); err != nil {
		reply.Next = err.Error()
	} else {
		reply.Next = "Follow the prompt."
	}
	return reply, nil
}

// failure says why a step failed, or is "". The checker's findings come before the agent's message.
func failure(args reportArguments, verdict check.StepVerdict, result json.RawMessage, toolFailed bool) string {
	var reasons []string
	if toolFailed {
		reasons = append(reasons, "the tool failed with "+expression.Show(expression.Lazy(result)))
	}
	for _, c := range verdict.Checks {
		if c.Status == check.Failed {
			reasons = append(reasons, fmt.Sprintf("`%s` does not hold (%s)", c.Text, c.Actual))
		}
	}
	for _, assertion := range verdict.Admitted {
		reasons = append(reasons, fmt.Sprintf("`%s` was reported as not passed", assertion))
	}
	if message := strings.TrimSpace(args.Message); args.Status != "passed" && (message != "" || reasons == nil) {
		reasons = append(reasons, cmp.Or(text.Excerpt(message, 2000), "the step was reported as failed"))
	}
	return strings.Join(reasons, "; ")
}

// payload reads a result as the gate reads a recorded one: it may come as text, or in MCP's envelope.
func payload(sent json.RawMessage) (result json.RawMessage, isError bool) {
	if value := gjson.ParseBytes(sent); value.Type == gjson.String {
		sent = transcript.TextPayload(value.Str)
	}
	if transcript.IsEnvelope(sent) {
		return transcript.Unwrap(sent)
	}
	return sent, false
}
