package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// In these scripts both providers are one loopback server, which answers as llmtest.Scripted does.
func TestHostedTriage(t *testing.T) {
	params := scripttest.Params(t, "triage-hosted")
	llmtest.InScripts(&params, nil, func(r llmtest.Request) string {
		return fmt.Sprintf("%s %s key=%s %s", r.Provider, r.Model, r.Key, r.Body)
	})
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
