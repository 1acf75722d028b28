package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/llm/llmtest/desk"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// TestAgents gives each script the scripted model as its provider, which answers 429 to a
// request that says "busy", and the command `asked N`, which expects N more answers since it was last used.
func TestAgents(t *testing.T) {
	type provider struct {
		desk.Model
		seen int64
	}
	params := scripttest.Params(t, "agents")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		p := &provider{}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if r.Body = io.NopCloser(bytes.NewReader(body)); bytes.Contains(body, []byte("busy")) {
				w.Header().Set("Retry-After", "0")
				http.Error(w, `{"error": {"message": "slow down"}}`, http.StatusTooManyRequests)
				return
			}
			p.ServeHTTP(w, r)
		}))
		env.Defer(server.Close)
		env.Setenv("OPENAI_BASE_URL", server.URL+"/v1")
		env.Setenv("ANTHROPIC_BASE_URL", server.URL)
		env.Values["provider"] = p
		return setup(env)
	}
	params.Cmds["asked"] = func(ts *testscript.TestScript, _ bool, args []string) {
		p := ts.Value("provider").(*provider)
		more := p.Requests.Load() - p.seen
		if p.seen += more; strconv.FormatInt(more, 10) != args[0] {
			ts.Fatalf("the provider answered %d more requests, want %s", more, args[0])
		}
	}
	testscript.Run(t, params)
}

// agent asks its model, with prompt.txt as the prompt and TOOL.txt as each tool's result. A text that starts with ! is an order instead.
func agent() {
	appendTo("starts.log", "started")
	fmt.Println("loading the tools\n" + `{"level": "error", "error": "a log line"}`)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		appendTo("asked.log", lines.Text())
		turn := gjson.Parse(lines.Text())
		switch order, rest, _ := strings.Cut(turn.Get("text").Str, " "); order {
		case "!say":
			fmt.Println(strings.ReplaceAll(rest, "ID", turn.Get("id").Raw))
		case "!read", "!second":
			content, _ := os.ReadFile(rest)
			if order == "!second" && turn.Get("trial").Int() != 2 {
				content = nil
			}
			fmt.Printf("{\"id\": %s, \"answer\": %q}\n", turn.Get("id").Raw, content)
		case "!crash":
			askModel(turn)
			fmt.Fprintln(os.Stderr, "Traceback\nKeyError: 'order'")
			os.Exit(3)
		case "!interrupt":
			askModel(turn)
			evalgate, _ := os.FindProcess(os.Getppid())
			_ = evalgate.Signal(os.Interrupt)
			time.Sleep(time.Hour)
		case "!hang":
			fmt.Fprintln(os.Stderr, "waiting for a lock")
			time.Sleep(time.Hour)
		default:
			answer, _ := json.Marshal(askModel(turn))
			fmt.Printf("{\"id\": %s, \"answer\": %s}\n", turn.Get("id").Raw, answer)
		}
	}
}

// askModel swallows errors, as many agents do.
func askModel(turn gjson.Result) string {
	read := func(name string) string { content, _ := os.ReadFile(name + ".txt"); return string(content) }
	messages := append([]any{map[string]any{"role": "system", "content": read("prompt")}}, turn.Get("history").Value().([]any)...)
	messages = append(messages, map[string]any{"role": "user", "content": turn.Get("text").Str})
	for {
		body, _ := json.Marshal(map[string]any{"model": "gpt-4o", "messages": messages})
		response, err := http.Post(os.Getenv("OPENAI_BASE_URL")+"/chat/completions", "application/json", bytes.NewReader(body))
		if err != nil {
			return "Sorry."
		}
		body, _ = io.ReadAll(response.Body)
		response.Body.Close()
		reply := gjson.GetBytes(body, "choices.0.message")
		if !reply.Get("tool_calls.0").Exists() {
			return reply.Get("content").Str
		}
		messages = append(messages, reply.Value())
		for _, call := range reply.Get("tool_calls").Array() {
			messages = append(messages, map[string]any{"role": "tool", "tool_call_id": call.Get("id").Str, "content": read(call.Get("function.name").Str)})
		}
	}
}
