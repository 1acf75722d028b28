package scenario_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/scenario"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

func load(t *testing.T, suite, name, content string) ([]scenario.Scenario, *check.Checker, error) {
	t.Helper()
	dir := t.TempDir()
	var spec check.Spec
	root, err := yamlfile.Parse("evalgate.yaml", []byte(suite))
	if err == nil {
		err = root.Decode(&spec)
	}
	if err == nil {
		err = os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	all, err := scenario.Read([]yamlfile.At[string]{{Value: name}}, dir)
	if err != nil {
		for _, s := range all {
			if !s.Runnable() {
				t.Errorf("%q was returned without its messages", s.ID)
			}
		}
		return nil, nil, err
	}
	c, err := scenario.Checker(spec, dir, all)
	return all, c, err
}

func checker(t *testing.T, suite, name, content string) *check.Checker {
	t.Helper()
	_, c, err := load(t, suite, name, content)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// conversation makes a run from turns written "message|tool args|…|answer".
func conversation(task string, turns ...string) *transcript.Run {
	run := &transcript.Run{Task: task}
	for i, turn := range turns {
		parts := strings.Split(turn, "|")
		if run.Answer = parts[len(parts)-1]; i == 0 {
			run.Prompt = parts[0]
		}
		run.Messages = append(run.Messages, transcript.Message{Role: "user", Text: parts[0], CallsBefore: len(run.Calls)})
		for _, call := range parts[1 : len(parts)-1] {
			name, args, _ := strings.Cut(call, " ")
			run.Calls = append(run.Calls, transcript.Call{Name: name, Args: json.RawMessage(args)})
		}
		run.Messages = append(run.Messages, transcript.Message{Role: "assistant", Text: run.Answer, CallsBefore: len(run.Calls)})
	}
	return run
}

// failures lists the failed checks with their wrong calls; ! marks a critical one.
func failures(t *testing.T, c *check.Checker, run *transcript.Run) string {
	t.Helper()
	v, err := c.Check(run)
	if err != nil {
		return err.Error()
	}
	var failed []string
	for _, c := range v.Checks {
		if c.Status == check.Failed {
			failed = append(failed, fmt.Sprint(map[bool]string{true: "!"}[c.Critical], c.Text, c.Calls))
		}
	}
	return strings.Join(failed, "; ")
}

const support = `
- id: returns
  text: Can I return a lamp?
  input: {plan: pro}
  expect: {calls: [get_policy]}
  assert: ['answer contains "30 days"', 'input.plan == "pro"']
- id: refund
  critical: true
  turns:
    - {text: I want a refund, expect: {calls: [], match: exact}}
    - {text: It is A-2, expect: {calls: [refund]}, require: {answer_matches: 'RF-\d+'}, assert: 'prompt == "It is A-2" && len(messages) == 4'}
    - Thanks
`

func TestChecksOfSuiteScenarioAndTurn(t *testing.T) {
	c := checker(t, `{expect: {match: exact, ignore_tools: think, forbid: wipe}, assert: {that: 'len(calls) < 4', critical: true}}`, "s.yaml", support)
	for _, test := range []struct {
		run  *transcript.Run
		want string
	}{
		{conversation("returns", "Hi|think|get_policy|In 30 days"), ""},
		{conversation("returns", "Can I return a lamp?|get_policy|No"), `answer contains "30 days"[]`},
		{conversation("returns", "Hi|get_policy|mail|In 30 days"), "the run makes exactly the expected calls[1]"},
		{conversation("other", "Hi|a|b|c|wipe|Bye"), "!len(calls) < 4[]; wipe is never called[3]"},
		{conversation("refund", "I want a refund|Which order?", "It is A-2|refund|RF-1", "Thanks|Bye"), ""},
		{conversation("refund", "I want a refund|think|RF-1", "It is A-2|mail|Done", "Thanks|RF-1"), `!turn 2: the run makes exactly the expected calls[1]; !turn 2: the answer matches /RF-\d+/[]`},
		{conversation("refund", "I want a refund|Which order?"), "!the run has every turn of its scenario[]"},
	} {
		if got := failures(t, c, test.run); got != test.want {
			t.Errorf("%+v:\n got %s\nwant %s", test.run.Messages, got, test.want)
		}
	}
	v, _ := c.Check(conversation("refund", "I want a refund|look|Which order?", "It is A-2|refund|RF-1", "Thanks|Bye"))
	if got := fmt.Sprint(v.Calls); got != "&{1 2 1}" {
		t.Errorf("got %s", got)
	}
}

func TestEveryFormatOfCases(t *testing.T) {
	for name, content := range map[string]string{
		"s.yaml":  "name: set\nscenarios:\n- {id: 7, text: Hi, input: {n: 1}, note: kept, expect: {calls: [look]}, assert: 'answer == \"ok\"'}\n",
		"s.jsonl": "\n\n" + `{"id": 7, "Text": "Hi", "input": {"n": 1}, "note": "kept", "turns": null, "expect": {"calls": ["look"]}, "assert": ["answer == \"ok\""]}`,
		"s.json":  "{\"tests\":\n[\n" + `{"id": "7", "prompt": "Hi", "input": {"n": 1}, "note": "kept", "expect": {"calls": "look"}, "assert": {"that": "answer == \"ok\""}}]}`,
		"s.csv":   "\ufeffid;text;input;note;critical;expect;assert\r\n\r\n7;Hi;{n: 1};kept;;{calls: [look]};answer == \"ok\"\r\n",
	} {
		all, c, err := load(t, "{}", name, content)
		if err != nil {
			t.Fatal(err)
		}
		s := all[0]
		got := fmt.Sprint(s.ID, s.Messages, string(s.Input), s.Place.Line, strings.Contains(string(s.Record), `"note":"kept"`), failures(t, c, conversation("7", "Hi|no")))
		if got != `7[Hi]{"n":1}3 trueanswer == "ok"[]; the run makes the expected calls in order[]` {
			t.Errorf("%s: got %s", name, got)
		}
	}
}

func TestADKEvalSets(t *testing.T) {
	const user = `{"role": "user", "parts": [{"text": "Cancel 7"}]}`
	const old = `{"query": "Cancel 7", "expected_tool_use": [{"tool_name": "cancel", "tool_input": {"id": 7}}], "reference": "Done"}`
	for name, content := range map[string]string{
		"uses.evalset.json":   `{"eval_set_id": "s", "eval_cases": [{"eval_id": "one", "conversation": [{"user_content": ` + user + `, "final_response": {"parts": [{"text": "Done"}]}, "intermediate_data": {"tool_uses": [{"id": null, "name": "cancel", "args": {"id": 7}}]}}]}]}`,
		"events.evalset.json": `{"evalSetId": "s", "evalCases": [{"evalId": "one", "conversation": [{"userContent": ` + user + `, "finalResponse": {"parts": [{"text": "Done"}]}, "intermediateData": {"invocationEvents": [{"content": {"parts": [{"functionCall": {"name": "cancel", "args": {"id": 7}}}]}}]}}]}]}`,
		"old.evalset.json":    `[{"name": "one", "data": [` + old + `]}]`,
		"one.test.json":       "[" + old + "]",
	} {
		all, c, err := load(t, "{}", name, content)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(all[0].Record); got != `{"id":"one","reference":"Done","text":"Cancel 7"}` {
			t.Errorf("%s: got %s", name, got)
		}
		for turn, passes := range map[string]bool{`Hi|cancel {"id":7}|ok`: true, `Hi|cancel {"id":8}|ok`: false, `Hi|look|cancel {"id":7}|ok`: false, `Hi|cancel {"id":7,"all":true}|ok`: false} {
			if got := failures(t, c, conversation("one", turn)); (got == "") != passes {
				t.Errorf("%s, %s: got %q", name, turn, got)
			}
		}
		if got := failures(t, checker(t, "expect: {match: in_order}", name, content), conversation("one", `Hi|look|cancel {"id":7}|ok`)); got != "" {
			t.Errorf("%s with the suite's match: %s", name, got)
		}
	}
}

func TestNoCheckIsLostSilently(t *testing.T) {
	for content, want := range map[string]string{
		"- {text: a, asert: 'false'}":                `s.yaml:1:13: "asert" would be ignored; did you mean "assert"?`,
		"- {text: a, critcial: true}":                `did you mean "critical"?`,
		"- {text: a, expected: {calls: [a]}}":        `did you mean "expect"?`,
		"- {text: a, max_calls: 1}":                  "`max_calls` is only valid under `require`",
		"- {text: a, expect: {match: exact}}":        "this `expect` checks nothing",
		"- {text: a, assert: {critical: true}}":      "write it under `that`",
		"- {text: a, assert: 'anser == 1'}":          `did you mean "answer"?`,
		"- {turns: [{text: a, expekt: {}}]}":         `unknown key "expekt"`,
		"- {turns: [{assert: 'true'}]}":              "has no message",
		"- {id: a}":                                  "has no message",
		"- {text: a, turns: [b]}":                    "both `text` and `turns`",
		"- {id: a, text: a}\n- {id: a, text: b}":     `s.yaml:2: the scenario "a" is also at`,
		"[]":                                         "has no scenarios",
		"- {eval_id: a, conversation_scenario: {}}":  "does not simulate users",
		"- {text: a, expect: {calls: [a], file: f}}": "`file` is only valid in a suite's `expect`",
	} {
		if _, _, err := load(t, "{}", "s.yaml", content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", content, err, want)
		}
	}
}

func TestRunsFindTheirScenarios(t *testing.T) {
	all, _, err := load(t, "{}", "s.yaml", "- {id: a, text: Hi}\n- {id: b, text: Hi}\n- {id: c, text: Good day}\n- {text: No id}")
	if err != nil {
		t.Fatal(err)
	}
	for run, want := range map[[2]string]string{
		{"b", "Bye"}: "b", {"", "Good\n day"}: "c", {"", "Bye"}: "", {"other", "Good day"}: "", {"7", "No id"}: "No id", {"", "Hi"}: "an error",
	} {
		var got string
		if s, err := scenario.NewIndex(all).Find(&transcript.Run{Task: run[0], Prompt: run[1]}); err != nil {
			got = "an error"
		} else if s != nil {
			got = s.ID
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", run, got, want)
		}
	}
}

func TestChangesToScenarios(t *testing.T) {
	base := checker(t, "{}", "s.yaml", support)
	for _, edit := range []struct{ suite, old, new, want string }{
		{"{}", "id: re", "id: new-re", ""},
		{"{}", "a lamp", "a desk", ""},
		{"{}", "[get_policy]", "[get_policy, mail]", ""},
		{`assert: answer contains '30 days'`, `'answer contains "30 days"', `, "", ""},
		{"{}", `'answer contains "30 days"', `, "", "assertion `answer contains \"30 days\"` of scenario \"returns\": answer contains \"30 days\" → "},
		{"{}", "[refund]", "[mail]", `the expected calls of turn 2 of scenario "refund": refund → mail`},
		{"{}", "plan: pro}", "plan: free}", `the input of scenario "returns": {"plan":"pro"} → {"plan":"free"}`},
		{"{}", "id: returns\n  text: Can", "id: other\n  text: May", `scenario "returns":  → `},
	} {
		var got []string
		for _, c := range check.Changes(base.Terms(), checker(t, edit.suite, "s.yaml", strings.ReplaceAll(support, edit.old, edit.new)).Terms()) {
			got = append(got, c.Name+": "+c.Old+" → "+c.New)
		}
		if strings.Join(got, "; ") != edit.want {
			t.Errorf("%s → %s: got %q, want %q", edit.old, edit.new, got, edit.want)
		}
	}
}
