package check

import (
	"fmt"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

func verdictOf(t *testing.T, c *Checker, run *transcript.Run) Verdict {
	t.Helper()
	v, err := c.Check(run)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestARenamedToolMakesItsChecksVacuous(t *testing.T) {
	for _, suite := range []string{
		`assert: 'all(filter(calls, .name == "refund"), .args.amount <= 100)'`,
		`assert: 'none(calls, .name == "refund" && .args.amount > 100)'`,
		`assert: 'all(calls, .name != "refund" || .args.amount <= 100)'`,
		`assert: 'not any(calls, .name == "refund" && .args.amount > 100)'`,
		`assert: 'len(filter(calls, .name == "refund" && .args.amount > 100)) == 0'`,
		`assert: 'count(calls, .name == "refund") <= 1'`,
		`assert: 'sum(map(filter(calls, .name == "refund"), .args.amount)) <= 100'`,
		`assert: 'none(calls, .name == "refund" && (.args?.amount ?? 0) > 100)'`,
		`require: {max_calls_of: {refund: 1}}`,
		`require: {before: {first: look, then: refund, optional: true}}`,
	} {
		c := build(t, suite, nil)
		for tool, want := range map[string]bool{"refund": false, "pay_back": true} {
			got := verdictOf(t, c, record("look -> 1", tool+` {"amount":50}`)).Checks[0]
			if got.Status != Passed || got.Vacuous != want || got.ID == "" {
				t.Errorf("%s on %s: %+v", suite, tool, got)
			}
		}
	}
	for _, source := range []string{`none(calls, .name == "refund")`, `all(calls, .name == "look" || .name == "x")`, `len(calls) == 1`} {
		if got := verdictOf(t, build(t, "assert: '"+source+"'", nil), record("look")).Checks[0]; got.Vacuous {
			t.Errorf("%s is vacuous", source)
		}
	}
}

func TestCallCountsAndWrongCalls(t *testing.T) {
	run := record("think", "look", `refund {"amount":450}`, "mail")
	for suite, want := range map[string]string{
		"expect: {calls: [look, refund]}":                                                "&{2 4 2} []",
		"expect: {calls: [refund, look]}":                                                "&{2 4 2} [1]",
		"expect: {calls: [look, escalate, mail], match: exact, ignore_tools: think}":     "&{3 3 2} [2]",
		"expect: {calls: [look, look, {name: refund, args: {amount: 45}}], args: exact}": "&{3 4 1} []",
		"expect: {calls: [{name: refund, args: {amount: 45}}], match: any_order}":        "&{1 4 0} [2]",
		"expect: {calls: [think, look], match: exact}":                                   "&{2 4 2} [2 3]",
		`assert: 'all(filter(calls, .name == "refund"), .args.amount <= 100)'`:           "<nil> [2]",
	} {
		v := verdictOf(t, build(t, suite, nil), run)
		if got := fmt.Sprint(v.Calls, v.Checks[0].Calls); got != want {
			t.Errorf("%s: got %s, want %s", suite, got, want)
		}
	}
}

func TestStepsAfterAFailureKeepTheirCalls(t *testing.T) {
	const steps = "### WORKFLOW STEP: Find\n### TOOL: find\n### WORKFLOW STEP: Refund\n### TOOL: refund\n### WORKFLOW STEP: Mail\n### TOOL: mail\n"
	v := verdictOf(t, build(t, "workflow: w.md", map[string]string{"w.md": steps}), record("search -> 1", "refund -> 1"))
	if got := fmt.Sprint(v.Steps, v.Checks[0].Calls); got != "[{Find failed []} {Refund unverified [1]} {Mail skipped []}] [0]" {
		t.Errorf("got %s", got)
	}
}

func TestExpressionsSeeTheTask(t *testing.T) {
	run := record("find -> 1")
	run.Task, run.Prompt, run.Messages = "a", "Hi", []transcript.Message{{Role: "user", Text: "Hi"}, {Role: "assistant", Text: "Done."}}
	c := build(t, `{workflow: w.md, checks: {it is asked for: 'prompt == "Hi" && task == 1'},
  assert: ['task == "a" && prompt == "Hi"', 'map(messages, .role + .content) == ["userHi", "assistantDone."]', 'let prompt = 1; prompt == 1']}`,
		map[string]string{"w.md": "### WORKFLOW STEP: Find\n### TOOL: find\n### OUTPUTS:\n- result -> task\n### ASSERT:\n- it is asked for\n"})
	if got := grade(t, c, run); got != "passed[0]" {
		t.Error(got)
	}
	if got := grade(t, build(t, `assert: 'none(messages, .content contains "x")'`, nil), record()); !strings.Contains(got, "messages has no value") {
		t.Errorf("with no messages recorded: %q", got)
	}
}

func TestChangesShowOldAndNew(t *testing.T) {
	const base = `{assert: ['len(answer)>0', 'answer contains "a b"', {that: 'len(calls) < 9', critical: true}], expect: {calls: [look, refund]}, require: {max_calls: 5}}`
	long := strings.Repeat("step, ", 100)
	for _, edit := range []struct{ old, new, want string }{
		{"len(answer)>0", "( len( answer ) > 0 )", ""},
		{"[look, refund]", "[look, step, step, refund]", ""},
		{`"a b"`, `"a  b"`, `answer contains "a b" → answer contains "a  b"`},
		{`'len(answer)>0', 'answer contains "a b"'`, `'answer contains "a"'`, `len(answer)>0 → ; answer contains "a b" → answer contains "a"`},
		{"critical: true", "critical: false", "len(calls) < 9 (critical) → len(calls) < 9"},
		{"[look, refund]", "[look, escalate]", "look, refund → look, escalate"},
		{"{calls:", "{match: any_order, calls:", "match: in_order, args: subset → match: any_order, args: subset"},
		{"max_calls: 5", "max_calls: 6", "at most 5 calls → at most 6 calls"},
	} {
		var got []string
		for _, c := range Changes(build(t, base, nil).Terms(), build(t, strings.Replace(base, edit.old, edit.new, 1), nil).Terms()) {
			got = append(got, c.Old+" → "+c.New)
		}
		if strings.Join(got, "; ") != edit.want {
			t.Errorf("%s → %s: got %q, want %q", edit.old, edit.new, got, edit.want)
		}
	}
	c := Changes(build(t, "expect: {calls: ["+long+"a]}", nil).Terms(), build(t, "expect: {calls: ["+long+"b]}", nil).Terms())
	if len(c) != 1 || !strings.HasSuffix(c[0].Old, ", a") || !strings.HasSuffix(c[0].New, ", b") {
		t.Errorf("the end of a long list: %+v", c)
	}
}
