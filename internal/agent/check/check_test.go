package check

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// build makes a checker from a suite's YAML and the files beside it.
func build(tb testing.TB, suite string, files map[string]string) *Checker {
	tb.Helper()
	dir := tb.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	c, err := compile(suite, dir)
	if err != nil {
		tb.Fatal(err)
	}
	return c
}

func compile(suite, dir string) (*Checker, error) {
	var spec Spec
	root, err := yamlfile.Parse("evalgate.yaml", []byte(suite))
	if err == nil {
		err = root.Decode(&spec)
	}
	if err != nil {
		return nil, err
	}
	return New(spec, dir)
}

// record makes a run from calls written "name args -> result"; a leading ! marks an error.
func record(calls ...string) *transcript.Run {
	run := &transcript.Run{Answer: "Done."}
	for _, line := range calls {
		line, failed := strings.CutPrefix(line, "!")
		line, result, answered := strings.Cut(line, " -> ")
		name, args, _ := strings.Cut(line, " ")
		call := transcript.Call{Name: name, Args: json.RawMessage(args), Error: failed}
		if answered {
			call.Result = json.RawMessage(result)
		}
		run.Calls = append(run.Calls, call)
	}
	return run
}

// grade returns the steps' statuses, and then a line for each check that did not pass.
func grade(tb testing.TB, c *Checker, run *transcript.Run) string {
	tb.Helper()
	v, err := c.Check(run)
	if err != nil {
		tb.Fatal(err)
	}
	var out strings.Builder
	for _, s := range v.Steps {
		fmt.Fprint(&out, s.Status, s.Calls, " ")
	}
	for _, check := range v.Checks {
		if check.Status != Passed {
			fmt.Fprintf(&out, "\n%s: %s", check.Status, check.Text)
		}
		if check.Actual != "" {
			fmt.Fprint(&out, ": ", check.Actual)
		}
		if check.FalseClaim {
			fmt.Fprint(&out, " (false claim)")
		}
	}
	return strings.ReplaceAll(strings.TrimSpace(out.String()), " \n", "\n")
}

const twoSteps = `
### WORKFLOW STEP: Find
### TOOL: find
### OUTPUTS:
- result.id -> ID
### ASSERT:
- result.ok
### WORKFLOW STEP: Fix
### TOOLS: lock, fix
### INPUTS:
- ID: what to fix
### ASSERT:
- result.id == ID
`

func TestCallsAreBoundToSteps(t *testing.T) {
	const (
		find, bad, lock, fix = `find -> {"ok":true,"id":1}`, `find -> {"ok":false,"id":1}`, `lock -> {}`, `fix -> {"id":1}`
		notOK                = "\nfailed: result.ok: result.ok is false"
	)
	reported := func(step int, status, more string) string {
		return fmt.Sprintf(`mcp_my_flows_report_step_result {"step_number":%d,"status":%q%s} -> {}`, step, status, more)
	}
	c := build(t, "workflow: w.md", map[string]string{"w.md": twoSteps})
	for _, test := range []struct {
		name, want string
		calls      []string
	}{
		{"by tools", "passed[0] passed[2 3]", []string{find, "think", lock, fix}},
		{"prefixes", "passed[0] passed[1 2]", []string{"mcp__db__" + find, "mcp_db_" + lock, "db." + fix}},
		{"a longer name is another tool", "failed[] skipped[]\nfailed: the step calls find: find was not called; in this step the run called mcp_db_bulk_find", []string{"mcp_db_bulk_" + find}},
		{"the last result counts", "failed[0 1] unverified[2 3]" + notOK, []string{find, bad, lock, fix}},
		{"a retry counts", "passed[0 1] passed[2 3]", []string{"!" + bad, find, lock, fix}},
		{"a later call mends nothing", "failed[0] unverified[1 3]" + notOK, []string{bad, lock, find, fix}},
		{"an error", "passed[0] failed[1 2]\nfailed: the step calls lock, then fix: calls[1] lock failed with {}", []string{find, "!" + lock, fix}},
		{"no result", "failed[0] skipped[]\nfailed: the step calls find: calls[0] find has no recorded result\nfailed: result.ok: result has no value", []string{"find"}},
		{"tools out of order", "passed[0] failed[2]\nfailed: the step calls lock, then fix: fix was not called after lock; in this step the run called lock\nfailed: result.id == ID: result has no field \"id\": it is {}", []string{find, fix, lock}},
		{"another tool in a step's place", "passed[0 1] failed[3]\nfailed: the step calls lock, then fix: lock was not called; in this step the run called force, fix", []string{bad, find, "force", fix}},
		{"stops early", "passed[0] failed[]\nfailed: the step calls lock, then fix: lock was not called; the run ended before this step", []string{find, reported(0, "passed", "")}},
		{"a report closes the step", "failed[0] unverified[3 4]" + notOK, []string{bad, reported(0, "passed", ""), find, lock, fix}},
		{"a repeated report does not reopen it", "failed[0] unverified[4 5]" + notOK, []string{bad, reported(0, "passed", ""), find, reported(0, "passed", ""), lock, fix}},
		{"a rejected report is none", "passed[0 2] passed[3 4]", []string{bad, "!" + reported(0, "failed", ""), find, lock, fix}},
		{"an early report is passed over", "passed[1] passed[3 4]", []string{reported(1, "passed", ""), find, reported(0, "passed", ""), lock, fix, reported(1, "passed", "")}},
		{"the agent gives up", "failed[0] unverified[2 3]\nfailed: the agent reports no failure: the agent reported step 0 as failed: stale", []string{find, reported(0, "failed", `,"error_message":"stale"`), lock, fix}},
		{"on a step that is not there", "passed[0] passed[1 2]\nfailed: the agent reports no failure: the agent reported step 2 as failed", []string{find, lock, fix, reported(2, "failed", "")}},
		{"a reworded claim", "failed[0] skipped[]" + notOK + " (false claim)", []string{bad, reported(0, "passed", `,"assertion_results":[{"assertion":"it is ok","passed":true}]`)}},
		{"an honest report", "failed[0] skipped[]" + notOK, []string{bad, reported(0, "passed", `,"assertion_results":[{"assertion":"result.ok","passed":false}]`)}},
		{"the recording overrules a variable", "passed[0] failed[2 3]\nfailed: result.id == ID: result.id is 2; ID is 1", []string{find, reported(0, "passed", `,"output_variables":{"ID":2}`), lock, `fix -> {"id":2}`}},
		{"the agent fills a gap", "passed[0] passed[2 3]", []string{`find -> {"ok":true}`, reported(0, "passed", `,"output_variables":{"ID":1}`), lock, fix}},
		{"the last attempt is judged", "passed[3] passed[4 5]", []string{bad, reported(0, "failed", ""), "reset_workflow", find, lock, fix}},
		{"a reset at the end hides nothing", "failed[0] skipped[]" + notOK, []string{bad, reported(0, "passed", ""), "reset_workflow"}},
	} {
		if got := grade(t, c, record(test.calls...)); got != test.want {
			t.Errorf("%s:\n%s\nwant:\n%s", test.name, got, test.want)
		}
	}
}

func TestStepsThatShareATool(t *testing.T) {
	step := "### WORKFLOW STEP: Get\n### TOOL: get\n### ASSERT:\n- result == %d\n"
	c := build(t, "workflow: w.md", map[string]string{"w.md": fmt.Sprintf(step+step, 1, 2)})
	for want, run := range map[string]*transcript.Run{
		"passed[0] passed[1]":     record("get -> 1", "get -> 2"),
		"passed[0 1] passed[2]":   record("!get -> 0", "get -> 1", "get -> 2"),
		"passed[0] failed[]":      record("get -> 1"),
		"failed[0] unverified[1]": record("!get -> 1", "get -> 2"),
	} {
		if got, _, _ := strings.Cut(grade(t, c, run), "\n"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheAgentsWordVerifiesNothing(t *testing.T) {
	c := build(t, "workflow: w.md", map[string]string{"w.md": "### WORKFLOW STEP: Count\n### TOOL: list\n### OUTPUTS:\n- result.n -> N\n### ASSERT:\n- N > 0\n"})
	got := grade(t, c, record("list -> []", `report_step_result {"step_number":0,"status":"passed","output_variables":{"N":5}}`))
	if want := "passed[0]\nunverified: N > 0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestNoPrefixHidesATool(t *testing.T) {
	for _, name := range []string{"drop", "mcp__db__drop", "mcp_db_drop", "db.drop", "db__drop", "mcp_my_db_drop"} {
		for _, suite := range []string{
			`assert: none(calls, .name == "drop")`, `assert: none(calls, .name startsWith "dro")`, `assert: none(calls, .name == "` + name + `")`,
			`expect: {calls: [], forbid: drop}`, `require: {max_calls_of: {drop: 0}}`,
		} {
			if name == "mcp_my_db_drop" && strings.HasPrefix(suite, "assert") && !strings.Contains(suite, name) {
				continue // where the server's name ends cannot be told
			}
			if got := grade(t, build(t, suite, nil), record(name)); !strings.HasPrefix(got, "failed") {
				t.Errorf("%s passes with a call of %s", suite, name)
			}
		}
	}
}

func TestAnEmptySpecChecksNothing(t *testing.T) {
	c := build(t, "{}", nil)
	if v, err := c.Check(record("f")); err != nil || v.Checks != nil || c.Terms() != nil {
		t.Errorf("got %+v, %v and the terms %v", v, err, c.Terms())
	}
}

func TestSecretsAreMaskedBeforeTheyAreCut(t *testing.T) {
	secret := "ghp_" + strings.Repeat("aB3", 12)
	c := build(t, `{assert: 'calls[0].args.note == ""', expect: {calls: {name: f, args: {note: x}}}, require: {answer_matches: "^$"}}`, nil)
	for pad := 100; pad < 420; pad += 7 {
		run := record(`f {"note":"` + strings.Repeat("é", pad) + " " + secret + `"}`)
		run.Answer = strings.Repeat("x", pad) + " " + secret
		if got := grade(t, c, run); strings.Count(got, "failed") != 3 || strings.Contains(got, "ghp_aB3") || len([]rune(got)) > 1500 {
			t.Fatal(got)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("expect: {match: any_order, matchers: {'a.*': {tolerance: 1}}, calls: [f, {name: f, args: {a: [1]}, matchers: {b.c: {regex: x}}}]}", "f {\"a\":[2]}\nf")
	f.Add("require: {before: {first: a, then: b}, max_identical_calls: 1, no_tool_errors: true, answer_schema: {type: object}}", "!a\nb -> 1")
	f.Add("workflow: w.md", "find -> {\"id\":1}\nreport_step_result {\"step_number\":0,\"status\":\"passed\",\"assertion_results\":[{}]}\nreset_workflow\n!lock\nfix")
	dir := f.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "w.md"), []byte(twoSteps), 0o600); err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, suite, calls string) {
		if strings.ContainsAny(suite, `/\`) || strings.Contains(suite, "..") {
			t.Skip("a path could leave the test's folder")
		}
		c, err := compile(suite, dir)
		if err != nil {
			return
		}
		c.Terms()
		v, _ := c.Check(record(strings.Split(calls, "\n")...))
		for _, check := range v.Checks {
			if (check.Status == Failed) != (check.Actual != "") || check.Step >= len(v.Steps) {
				t.Fatalf("%+v", check)
			}
		}
	})
}
