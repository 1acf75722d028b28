package main

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// In these scripts both providers are one loopback server, which answers as llmtest.Scripted does.
// `asked N` expects N requests since its last use, and prints them.
func TestHostedTriage(t *testing.T) {
	type provider struct {
		*llmtest.Server
		seen int
	}
	params := scripttest.Params(t, "triage-hosted")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		server := llmtest.Start(nil)
		env.Defer(server.Close)
		server.Isolate(env.Setenv)
		env.Values["provider"] = &provider{Server: server}
		return setup(env)
	}
	params.Cmds["asked"] = func(ts *testscript.TestScript, _ bool, args []string) {
		p := ts.Value("provider").(*provider)
		requests := p.Requests()[p.seen:]
		p.seen += len(requests)
		out := ts.Stdout()
		for _, r := range requests {
			fmt.Fprintf(out, "%s %s key=%s %s\n", r.Provider, r.Model, r.Key, r.Body)
		}
		if strconv.Itoa(len(requests)) != args[0] {
			ts.Fatalf("the provider was asked %d times", len(requests))
		}
	}
	testscript.Run(t, params)
}

func TestMCPHostedTriage(t *testing.T) {
	p := newProject(t)
	server := llmtest.Start(nil)
	defer server.Close()
	cmd := p.command("mcp", "--provider", "anthropic", "--base-url", server.URL, "--live")
	server.Isolate(func(name, value string) { cmd.Env = append(cmd.Env, name+"="+value) })
	a := p.connect(&mcp.CommandTransport{Command: cmd})
	a.expect(a.call("triage_item", `"id": "T1", "text": "a critical outage"`), `"reason":"it speaks of outage"`, `"classifier_version":"anthropic/claude-haiku-4-5 default-1@`)
	a.expect(a.call("execute_actions", `"id": "T1"`), `"name":"page_oncall","status":"done"`)
	a.expect(a.call("triage_item", `"text": "Please refund the double charge !refuse"`), `"category":"billing"`, `"fallback":"the model refused`, `"needs_human":true`)
	if requests := server.Requests(); len(requests) != 2 || !strings.Contains(requests[0].System, "- outage: ") {
		t.Errorf("the provider was asked %+v", requests)
	}
}
