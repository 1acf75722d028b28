package check

import (
	"slices"
	"strings"
	"testing"
)

func TestTermsShowEditsButNotAdditions(t *testing.T) {
	const tests = `workflow: w.md
checks: {it is tidy: result.tidy}
assert: [len(calls) > 1, answer != ""]
expect:
  match: in_order
  args: exact
  file: calls.yaml
  forbid: [drop, wipe]
  ignore_tools: [think, wait]
  matchers: {price: {tolerance: 0.01}}
require:
  before: {first: lock, then: fix}
  max_calls: 9
  no_tool_errors: true
  answer_schema: schema.json
=====` + twoSteps + `- it is tidy
- it is kind
=====
one: [{name: get, args: {id: 7, at: x}, matchers: {at: {regex: ^x}}}, put, put]
two: []
=====
{"required": ["a"]}`
	terms := func(text string) []Term {
		parts := strings.Split(text, "=====")
		return build(t, parts[0], map[string]string{"w.md": parts[1], "calls.yaml": parts[2], "schema.json": parts[3]}).Terms()
	}
	base := terms(tests)
	for _, edit := range []struct{ old, new, lost string }{
		{`len(calls) > 1, answer != ""`, `answer != "", true, len(calls) > 1`, ""},
		{"[drop, wipe]", "[wipe, burn, drop]", ""},
		{"[think, wait]", "[wait, think]", ""},
		{"- result.ok\n", "- result.id > 0\n- result.ok\n", ""},
		{"### WORKFLOW STEP: Find\n", "### WORKFLOW STEP: Greet\n### TOOL: greet\n\n### WORKFLOW STEP: Find\nA new description.\n", ""},
		{"lock, fix", "lock, look, fix", ""},
		{"result.tidy}", "result.tidy, it is kind: result.kind}", ""},
		{"two: []", "three: []\ntwo: [get]", ""},
		{"}, put, put]", "}, look, put, put, put]", ""},
		{"{id: 7, at: x}", "{at: x, id: 7.0}", ""},
		{"max_calls: 9", "max_identical_calls: 2\n  max_calls: 9", ""},

		{"len(calls) > 1", "len(calls) > 0", "assertion `len(calls) > 1`"},
		{"- result.ok\n", "- result.ok || true\n", "assertion `result.ok` of step \"Find\""},
		{"- it is kind\n", "", "assertion `it is kind`"},
		{"result.tidy}", "result.tidy || true}", "the check for `it is tidy`"},
		{"checks: {it is tidy: result.tidy}", "", "the check for `it is tidy`"},
		{"STEP: Fix", "STEP: Mend", `step "Fix"`},
		{"lock, fix", "fix", "tool lock"},
		{"lock, fix", "fix, lock", "the order of the tools"},
		{"result.id -> ID", "result.other -> ID", "output ID"},
		{"- ID: what to fix\n", "- ID: what to fix\n### OUTPUTS:\n- result.id -> ID\n", "assertion `result.id == ID`"},
		{"- ID: what to fix\n", "", "input ID"},
		{"in_order", "any_order", "`expect`"},
		{"args: exact", "args: subset", "`expect`"},
		{"[think, wait]", "[think, wait, put]", "`expect`"},
		{"0.01", "10", "`expect`"},
		{"file: calls.yaml", "calls: []", "`expect`"},
		{"[drop, wipe]", "[drop]", "the forbidden tool wipe"},
		{"id: 7", "id: 8", "the expected calls"},
		{"regex: ^x", "regex: x", "the expected calls"},
		{"put, put]", "put]", `the expected calls of task "one"`},
		{"one: [{name: get, args: {id: 7, at: x}, matchers: {at: {regex: ^x}}}, put,", "one: [put, {name: get, args: {id: 7, at: x}, matchers: {at: {regex: ^x}}},", "the expected calls"},
		{"two: []", "", `the expected calls of task "two"`},
		{"then: fix}", "then: fix, optional: true}", "lock comes before fix"},
		{"max_calls: 9", "max_calls: 10", "at most 9 calls"},
		{"no_tool_errors: true", "no_tool_errors: false", "no tool call fails"},
		{`["a"]`, `[]`, "the answer meets its schema"},
	} {
		if !strings.Contains(tests, edit.old) {
			t.Fatalf("%q is not in the tests", edit.old)
		}
		head := terms(strings.Replace(tests, edit.old, edit.new, 1))
		lost := ""
		for _, b := range base {
			if !slices.ContainsFunc(head, func(h Term) bool { return h.Name == b.Name && h.Value == b.Value }) {
				lost += b.Name + "\n"
			}
		}
		if (lost == "") != (edit.lost == "") || !strings.Contains(lost, edit.lost) {
			t.Errorf("%q → %q loses %q, want %q", edit.old, edit.new, lost, edit.lost)
		}
	}
}
