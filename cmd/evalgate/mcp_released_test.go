package main

import (
	"os"
	"testing"

	"github.com/tidwall/gjson"
)

// releasedProject holds files as the first release wrote them. Never regenerate them.
func releasedProject(t *testing.T) project {
	p := newProject(t)
	if err := os.CopyFS(p.dir, os.DirFS("testdata/released-mcp")); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAReleasedGraphRunResumes(t *testing.T) {
	const run = "20261227-121154673-soaamjyf"
	a := releasedProject(t).serve("--state", "state")
	a.expect(a.call("Deploy__list_runs", `"status": "running"`), run, `"started":"2026-12-27T12:11:54.673100899Z"`)
	a.expect(a.call("Deploy__resume_workflow", `"run_id": %q`, run), "Get approval for the high risk to billing.", "nobody answered", `"retries_left":0`)
	a.expect(a.call("Deploy__complete_step", `"run_id": %q, "step": "approve", "output": {}`, run), `"status":"completed"`, `"plan":{"risk":"high"}`)
}

// The released result holds its graph as Mermaid text only.
func TestAReleasedRecordingIsComparedWithItsReleasedResult(t *testing.T) {
	p := releasedProject(t)
	if got := p.runs("recording.jsonl"); got != `[["Deploy__start_workflow","list_actions","Deploy__complete_step"]]` {
		t.Errorf("the recording holds %s", got)
	}
	if out, err := p.command("run", "--baseline", "results.json").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	const figures = "suites.0.[metrics.pass_rate,comparison.broke,graph.taken]|@ugly"
	if got := gjson.Get(p.read("reports/results.json"), figures).Raw; got != `[1,0,["plan → end"]]` {
		t.Errorf("got %s", got)
	}
}
