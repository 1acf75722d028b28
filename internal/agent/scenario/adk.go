package scenario

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// isADKCase recognises a case of an eval set of Google's Agent Development Kit, in its current or its first format.
func isADKCase(n yamlfile.Node) bool {
	return field(n, "eval_id").Node != nil || slices.ContainsFunc(items(field(n, "data")), isADKTurn)
}

// isADKTurn recognises a turn in the first format, in which a test file is one conversation.
func isADKTurn(n yamlfile.Node) bool {
	return field(n, "query").Node != nil && field(n, "expected_tool_use").Node != nil
}

func fromADK(n yamlfile.Node) (Scenario, error) {
	task := check.Task{ID: scalar(field(n, "eval_id", "name")), Place: diag.Place{File: n.File, Line: n.Line}}
	if session := field(n, "session_input", "initial_session"); session.Node != nil {
		task.Input = json.RawMessage(expression.JSON(session.JSON()))
	}
	return adkScenario(task, items(field(n, "conversation", "data")))
}

func fromADKSession(turns []yamlfile.Node) (Scenario, error) {
	at := diag.Place{File: turns[0].File, Line: turns[0].Line}
	id, _, _ := strings.Cut(filepath.Base(at.File), ".")
	return adkScenario(check.Task{ID: id, Place: at}, turns)
}

// adkScenario expects each turn's calls exactly, as ADK does by default. The last
// response becomes the field reference, for a grader such as similar.
func adkScenario(task check.Task, turns []yamlfile.Node) (Scenario, error) {
	if len(turns) == 0 {
		return Scenario{}, task.Place.Errorf("the eval case %q has no `conversation`, and evalgate does not simulate users; write out its turns", task.ID)
	}
	var reference string
	for _, t := range turns {
		message := cmp.Or(partsText(field(t, "user_content")), scalar(field(t, "query")))
		if message == "" {
			return Scenario{}, t.Place().Errorf("this turn has no text from the user, and only text can be sent; add a text part to `user_content`")
		}
		var spec check.Spec
		calls, err := adkCalls(t)
		if err != nil {
			return Scenario{}, err
		}
		spec.Expect = &check.Expect{Calls: calls, Strict: true, Place: t.Place()}
		task.Messages, task.Turns = append(task.Messages, message), append(task.Turns, spec)
		reference = cmp.Or(partsText(field(t, "final_response")), scalar(field(t, "reference")))
	}
	return finish(task, map[string]string{"id": task.ID, "text": task.Messages[0], "reference": reference}), nil
}

// adkCalls rewrites a turn's expected calls as expect.calls.
func adkCalls(turn yamlfile.Node) (yamlfile.Node, error) {
	data := field(turn, "intermediate_data")
	uses := slices.Concat(items(field(turn, "expected_tool_use")), items(field(data, "tool_uses")))
	for _, event := range items(field(data, "invocation_events")) {
		for _, part := range items(field(field(event, "content"), "parts")) {
			if call := field(part, "function_call"); call.Node != nil {
				uses = append(uses, call)
			}
		}
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Line: turn.Line, Column: turn.Column}
	for _, use := range uses {
		name := field(use, "name", "tool_name")
		if name.Node == nil {
			return yamlfile.Node{}, use.Place().Errorf("this expected call has no `name`; add one")
		}
		call := &yaml.Node{Kind: yaml.MappingNode, Line: use.Line, Column: use.Column, Content: []*yaml.Node{{Kind: yaml.ScalarNode, Value: "name"}, name.Node}}
		if args := field(use, "args", "tool_input"); args.Node != nil {
			call.Content = append(call.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "args"}, args.Node)
		}
		list.Content = append(list.Content, call)
	}
	return yamlfile.Node{Node: list, File: turn.File}, nil
}

func partsText(content yamlfile.Node) string {
	var texts []string
	for _, part := range items(field(content, "parts")) {
		if s := scalar(field(part, "text")); s != "" && scalar(field(part, "thought")) != "true" {
			texts = append(texts, s)
		}
	}
	return strings.Join(texts, "\n")
}

func items(n yamlfile.Node) []yamlfile.Node {
	if n.Node == nil || n.Kind != yaml.SequenceNode {
		return nil
	}
	return n.Items()
}

func scalar(n yamlfile.Node) string {
	if n.Node == nil {
		return ""
	}
	return strings.TrimSpace(n.Value)
}
