package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/filetest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

func TestGraph(t *testing.T)  { testscript.Run(t, scripttest.Params(t, "graph")) }
func TestRecord(t *testing.T) { testscript.Run(t, scripttest.Params(t, "record")) }

// project is a user's folder, with the workflows of fixtures/mcp.
type project struct {
	*testing.T
	dir, temp string
}

func newProject(t *testing.T) project {
	t.Parallel()
	p := project{t, filepath.Join(t.TempDir(), "project"), t.TempDir()}
	if err := os.CopyFS(filepath.Join(p.dir, "workflows"), os.DirFS("../../fixtures/mcp/workflows")); err != nil {
		t.Fatal(err)
	}
	return p
}

// command has no provider's key, and a temporary folder in which it meets no other test's recorders.
func (p project) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), "evalgate", args...)
	cmd.Dir, cmd.Env = p.dir, []string{"PATH=" + os.Getenv("PATH"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"), "TMPDIR=" + p.temp, "TMP=" + p.temp}
	return cmd
}

func (p project) write(name, content string) {
	filetest.Write(p, filepath.Join(p.dir, name), content)
}

func (p project) read(name string) string {
	content, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		p.Fatal(err)
	}
	return string(content)
}

// runs lists the tools called in each run of a recording.
func (p project) runs(file string) string {
	p.Helper()
	out, err := p.command("inspect", file, "--json").Output()
	if err != nil {
		p.Fatalf("inspect %s: %v", file, err)
	}
	return gjson.GetBytes(out, "runs.#.tool_names|@ugly").Raw
}

// agent is a client on the Go SDK.
type agent struct {
	*testing.T
	session *mcp.ClientSession
}

func (p project) connect(transport mcp.Transport) agent {
	p.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(p.Context(), transport, nil)
	if err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { session.Close() })
	return agent{p.T, session}
}

func (p project) serve(flags ...string) agent {
	p.Helper()
	return p.connect(&mcp.CommandTransport{Command: p.command(append([]string{"mcp", "--workflows", "workflows"}, flags...)...)})
}

// call returns a reply's JSON, or "error: " and the tool error.
func (a agent) call(tool, arguments string, values ...any) string {
	result, err := a.session.CallTool(a.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(fmt.Sprintf("{"+arguments+"}", values...))})
	if err != nil {
		return "protocol error: " + err.Error()
	}
	return map[bool]string{true: "error: "}[result.IsError] + result.Content[0].(*mcp.TextContent).Text
}

// expect checks for texts in a reply, which is an error only if the first text is "error: ".
func (a agent) expect(reply string, texts ...string) gjson.Result {
	a.Helper()
	if !gjson.Valid(reply) && (len(texts) == 0 || !strings.HasPrefix(texts[0], "error: ")) {
		a.Fatalf("got %s", reply)
	}
	for _, text := range texts {
		if !strings.Contains(reply, text) {
			a.Errorf("no %s in %s", text, reply)
		}
	}
	return gjson.Parse(reply)
}

func TestMCPTriage(t *testing.T) {
	p := newProject(t)
	const outage = `"text": "Production is down for all customers, the whole site returns 503, complete outage"`
	dry := p.serve()
	dry.expect(dry.call("triage_item", outage), `"category":"outage"`, `"name":"page_oncall","status":"dry_run"`)
	dry.expect(dry.call("triage_item", `"text": " "`), "error: the item is empty")
	dry.expect(dry.call("list_actions", ""), `"live":false`, `"archive"`)
	dry.expect(dry.call("execute_actions", outage), "error: ", "--live")

	live := p.serve("--live")
	id := live.expect(live.call("triage_item", outage)).Get("id").Str
	live.expect(live.call("execute_actions", `"id": %q, "actions": ["page_oncall", "archive"]`, id), "error: ", `did not route this item to "archive"`)
	live.expect(live.call("execute_actions", `"id": "other"`), "error: ", "call triage_item first")
	live.expect(live.call("execute_actions", `"id": %q, "actions": ["page_oncall"]`, id), `"name":"page_oncall","status":"done"`)
	live.expect(live.call("execute_actions", outage+`, "actions": ["page_oncall"]`), `"status":"duplicate"`)
	if sent := p.read(".evalgate/outbox.jsonl"); strings.Count(sent, "\n") != 1 {
		t.Errorf("the outbox holds %s", sent)
	}
}

func TestMCPReview(t *testing.T) {
	p := newProject(t)
	const rules = "base_points: {mine: 1, junk: 0}\npriority_bands: [{min_score: 0, priority: 2}, {min_score: 1, priority: 1}]\nsla_hours: {1: 1, 2: 8}\n" +
		"routing: {1: [create_ticket], 2: [archive]}\nroutes: [{id: gold, when: {fields: {source: email, plan: gold}}, add: [notify_requester]}]"
	p.write("rules.yaml", rules)
	dry := p.serve()
	dry.expect(dry.call("list_reviews", ""), "error: ", "--live")
	dry.expect(dry.call("resolve_review", `"id": "T1", "label": "mine"`), "error: ", "--live")

	live := p.serve("--live", "--rules", "rules.yaml", "--cases", "cases.jsonl")
	live.expect(live.call("triage_item", `"id": "T1", "text": "Hello", "source": "email", "fields": {"Plan": "gold"}`), `"kind":"mail"`, `"source":{"file":"email"`, `"routes":["gold"]`)
	live.expect(live.call("execute_actions", `"id": "T1"`), `"name":"archive","status":"held"`, `"name":"notify_requester","status":"done"`)
	live.expect(live.call("list_reviews", `"sort": "unsure"`), `"waiting":1`, `"id":"T1"`, `"overdue":false`)
	live.expect(live.call("resolve_review", `"id": "T1", "label": "mien"`), "error: ", `did you mean "mine"`)
	live.expect(live.call("resolve_review", `"id": "T1", "label": "mine", "add_case": true`),
		`"name":"create_ticket","status":"done"`, `"name":"notify_requester","status":"duplicate"`, `"cases_added":1`)
	live.expect(live.call("list_reviews", ""), `"waiting":0`)
	live.expect(live.call("execute_actions", `"id": "T1", "actions": ["archive"]`), `"category":"mine"`, `"actions":[]`)
	if sent := p.read(".evalgate/outbox.jsonl"); strings.Count(sent, "\n") != 2 || !strings.Contains(p.read("cases.jsonl"), `"label":"mine"`) {
		t.Errorf("the outbox holds %s", sent)
	}
}
