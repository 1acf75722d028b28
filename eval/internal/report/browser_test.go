//go:build integration

package report_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/filetest"
)

// TestBrowser drives report.html in Chromium. .ci/browser.sh installs what it needs.
func TestBrowser(t *testing.T) {
	dir, hostile := t.TempDir(), strings.Join(awkward, " ")
	for name, r := range map[string]*result.Result{
		"small": everything(asItIs), "banking": large(3080, 77), "million": large(1_000_000, 2000),
		"hostile": everything(func(s string) string { return s + ` </script><img src=x onerror="document.title='run'"> ` + hostile }),
	} {
		filetest.Write(t, filepath.Join(dir, name, "report.html"), render(t, "html", r))
	}
	own := filepath.Join(dir, "own")
	if out, err := exec.CommandContext(t.Context(), "sh", filepath.Join("testdata", "worsen.sh"), own).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	gateTrials(t, filepath.Join(own, "bin", "eval"), filepath.Join(dir, "trials"))

	node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", filepath.Join("testdata", "browser.cjs"))
	node.Env = append(os.Environ(), "PAGES="+dir)
	out, err := node.CombinedOutput()
	t.Logf("%s", out)
	if err != nil {
		t.Fatal(err)
	}
}

// conversations is 60 tasks of four trials. "rare", which comes last, passes only its last; "moody" always
// passes and is rewarded once; and "long" ends its long argument with ending.
func conversations(ending string) string {
	const run = `{"task_id": %q, "reward": %d, "messages": [{"role": "user", "content": "Move my flight"}, {"role": "assistant", "content": "Which booking?"},
		{"role": "user", "content": "It is B-7"}, {"role": "assistant", "tool_calls": [{"id": "1", "function": {"name": %q, "arguments": "{\"note\": \"%s\"}"}}]},
		{"role": "tool", "tool_call_id": "1", "content": "%s end of the result"}, {"role": "assistant", "content": "Done"}]}`
	var runs []string
	filler := strings.Repeat("and so on ", 100)
	for trial := range 4 {
		for task := range 57 {
			runs = append(runs, fmt.Sprintf(run, fmt.Sprint("steady-", task), 1, "move", "ok", ""))
		}
		runs = append(runs, fmt.Sprintf(run, "long", 1, "move", filler+ending, filler), fmt.Sprintf(run, "moody", trial/3, "move", "ok", ""),
			fmt.Sprintf(run, "rare", trial/3, []string{"cancel", "move"}[trial/3], "ok", ""))
	}
	return "[" + strings.Join(runs, ",\n") + "]"
}

// gateTrials gates a change that breaks a task of conversations, a case that has a slice, and a graded answer.
func gateTrials(t *testing.T, program, dir string) {
	t.Helper()
	filetest.Write(t, filepath.Join(dir, "evalgate.yaml"), `version: 1
suites:
  - name: flights
    transcripts: runs.json
    assert: ['all(calls, .name == "move")', 'all(calls, .args.note endsWith "ok")']
    gate: {min: {pass_rate: 0}}
  - {name: cards, cases: cases.csv, subject: {column: answer}, slices: [team]}
  - {name: answers, cases: answers.csv, subject: {column: output}, graders: {policy: {contains: say}}}
`)
	const cases = "id,text,team,label,answer\nc1,Where is it?,post,card_arrival,%s\nc2,It was stolen,fraud,lost_card,lost_card\nc3,My code,fraud,change_pin,%s\n"
	const answers = "id,text,say,output\nlamp,Can I return it?,30 days,Within %d days\n"
	filetest.Write(t, filepath.Join(dir, "answers.csv"), fmt.Sprintf(answers, 30))
	filetest.Write(t, filepath.Join(dir, "runs.json"), conversations("ok"))
	filetest.Write(t, filepath.Join(dir, "cases.csv"), fmt.Sprintf(cases, "card_arrival", "top_up"))
	commit := exec.CommandContext(t.Context(), "sh", "-ec", "git init -q -b main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm base")
	commit.Dir = dir
	if out, err := commit.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	filetest.Write(t, filepath.Join(dir, "answers.csv"), fmt.Sprintf(answers, 14))
	filetest.Write(t, filepath.Join(dir, "runs.json"), conversations("wrong"))
	filetest.Write(t, filepath.Join(dir, "cases.csv"), fmt.Sprintf(cases, "lost_card", "age_limit"))
	gate := exec.CommandContext(t.Context(), program, "--base", "main", "--out", ".")
	gate.Dir = dir
	if out, _ := gate.CombinedOutput(); gate.ProcessState.ExitCode() != 1 {
		t.Fatalf("%v\n%s", gate.ProcessState, out)
	}
}
