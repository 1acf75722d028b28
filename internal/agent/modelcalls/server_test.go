package modelcalls

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/evalgate/evalgate/internal/llm/llmtest/desk"
)

const testKey = "plain-words-that-no-pattern-masks"

// serve makes handler the provider of both APIs.
func serve(t testing.TB, handler http.Handler) {
	upstream := httptest.NewServer(handler)
	t.Cleanup(upstream.Close)
	for _, name := range []string{"OPENAI", "ANTHROPIC"} {
		t.Setenv(name+"_BASE_URL", upstream.URL+"/v1")
		t.Setenv(name+"_API_KEY", testKey)
	}
}

// agent stands in for a process.
type agent struct {
	testing.TB
	*Session
	env map[string]string

	mu      sync.Mutex
	aborted error
}

func start(t testing.TB, o Options, ignore ...string) *agent {
	a := &agent{TB: t, env: map[string]string{}}
	o.Abort = func(err error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		a.aborted = err
	}
	for _, pattern := range ignore {
		o.Ignore = append(o.Ignore, regexp.MustCompile(pattern))
	}
	server, err := Start(o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	a.Session = server.NewSession()
	for _, entry := range a.Env() {
		name, value, _ := strings.Cut(entry, "=")
		a.env[name] = value
	}
	return a
}

func (a *agent) send(url, body string) (int, string) {
	request, _ := http.NewRequestWithContext(a.Context(), http.MethodPost, url, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+a.env["OPENAI_API_KEY"])
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		a.Fatal(err)
	}
	defer response.Body.Close()
	reply, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(reply)
}

func (a *agent) post(path, body string) (int, string) {
	if path == "messages" {
		return a.send(a.env["ANTHROPIC_BASE_URL"]+"/v1/messages", body)
	}
	return a.send(a.env["OPENAI_BASE_URL"]+"/"+path, body)
}

func chat(prompt, text string) string {
	return fmt.Sprintf(`{"model": "gpt-4o", "messages": [{"role": "system", "content": %q}, {"role": "user", "content": %q}]}`, prompt, text)
}

// run makes a whole trial of chat requests, and returns the replies.
func (a *agent) run(scenario string, trial int, requests ...string) (replies []string) {
	a.Helper()
	if err := a.Begin(scenario, trial); err != nil {
		a.Fatal(err)
	}
	for _, request := range requests {
		_, reply := a.post("chat/completions", request)
		replies = append(replies, reply)
	}
	if _, err := a.End(true); err != nil {
		a.Fatal(err)
	}
	return replies
}

func (a *agent) expectAbort(texts ...string) {
	a.Helper()
	a.mu.Lock()
	defer a.mu.Unlock()
	if (a.aborted != nil) != (texts != nil) || slices.ContainsFunc(texts, func(s string) bool { return !strings.Contains(a.aborted.Error(), s) }) {
		a.Fatalf("want an abort with %q, got %v", texts, a.aborted)
	}
	a.aborted = nil
}

func files(dir string) map[string]string {
	all := map[string]string{}
	for _, pattern := range []string{"*", "shared/*"} {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern))
		for _, path := range paths {
			if content, err := os.ReadFile(path); err == nil {
				all[filepath.ToSlash(path[len(dir)+1:])] = string(content)
			}
		}
	}
	return all
}

func write(t testing.TB, path, content string) {
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestEachTrialAndRepeatKeepsItsOwnAnswer(t *testing.T) {
	model, dir, hello := &desk.Model{}, t.TempDir(), chat("Be kind.\nBe brief.", "Hello <&> \u2028é "+testKey)
	serve(t, model)
	both := func(a *agent) []string { return slices.Concat(a.run("s", 1, hello, hello), a.run("s", 2, hello)) }
	recorded := both(start(t, Options{Dir: dir, Plan: Plan{Mode: Record}}))
	if recorded[0] == recorded[1] || recorded[0] == recorded[2] {
		t.Fatalf("answers were shared: %q", recorded)
	}
	stored := files(dir)
	for name, content := range stored {
		if strings.Contains(content, testKey) || strings.Count(content, "Be kind.") != 1 {
			t.Errorf("%s holds the key, or the prompt more than once:\n%s", name, content)
		}
		write(t, filepath.Join(dir, name), "\ufeff"+strings.ReplaceAll(content, "\n", "\r\n"))
	}
	stored = files(dir)
	for _, mode := range []Mode{Replay, Record} {
		a := start(t, Options{Dir: dir, Plan: Plan{Mode: mode}})
		if got := both(a); !slices.Equal(got, recorded) || model.Requests.Load() != 3 || fmt.Sprint(files(dir)) != fmt.Sprint(stored) {
			t.Errorf("mode %d gave %q after %d requests", mode, got, model.Requests.Load())
		}
		a.expectAbort()
	}
	a := start(t, Options{Dir: dir})
	a.run("s", 2, hello, hello)
	a.expectAbort("more often than when it was recorded")
	if both(start(t, Options{Dir: dir, Plan: Plan{Mode: RecordAll}})); model.Requests.Load() != 6 || strings.Contains(files(dir)["s.1.json"], "chatcmpl-1") {
		t.Errorf("recording all made %d requests, and left %s", model.Requests.Load()-3, files(dir))
	}
}

func TestMissShowsTheDifference(t *testing.T) {
	model, dir := &desk.Model{}, t.TempDir()
	serve(t, model)
	const prompt = "Be kind.\nBig refunds go to a human.\nToday is 2026-03-01, request 0b5a1d0e-8f3c-4a57-9d2e-6c1f7b9a3e44."
	start(t, Options{Dir: dir, Plan: Plan{Mode: Record}}).run("s", 1, chat("Other.", "Bye"), chat(prompt, "Hello"))
	a := start(t, Options{Dir: dir})
	a.run("s", 1, chat(strings.Replace(prompt, "Big refunds go to a human.\n", "", 1), "Hello"))
	if miss, ok := errors.AsType[*Miss](a.aborted); !ok || strings.Contains(miss.Error(), "ignore") {
		t.Fatal(a.aborted)
	}
	a.expectAbort(`scenario "s" (trial 1, turn 1)`, "messages[0].content\n    - Big refunds go to a human.\nTo record", "--record")

	later := chat(strings.NewReplacer("03-01", "04-02", "0b5a", "77aa", "\n", "\r\n").Replace(prompt), "Hello")
	a.run("s", 1, later)
	a.expectAbort(fmt.Sprintf("ignore: ['%s', '%s']", volatile[1], volatile[2]))
	a = start(t, Options{Dir: dir}, volatile[1], volatile[2])
	a.run("s", 1, later)
	a.expectAbort()
	a.run("new", 1, later)
	if a.expectAbort("no recording to compare"); model.Requests.Load() != 2 {
		t.Error("a replay reached the provider")
	}
}

func TestNumbersMatchByValue(t *testing.T) {
	serve(t, &desk.Model{})
	dir := t.TempDir()
	start(t, Options{Dir: dir, Plan: Plan{Mode: Record}}).run("s", 1, `{"temperature": 1.0, "seed": 9007199254740993}`)
	a := start(t, Options{Dir: dir})
	a.run("s", 1, `{"temperature": 1, "seed": 9007199254740993}`)
	a.expectAbort()
	a.run("s", 1, `{"temperature": 1, "seed": 9007199254740992}`)
	a.expectAbort("seed")
}

func TestFailuresAreNotStored(t *testing.T) {
	for _, tt := range []struct {
		status     int
		kind, body string
		fails      string // the trial
		aborts     string // the run
	}{
		{429, "", `{"error": {"message": "slow down"}}`, "HTTP 429: slow down", ""},
		{501, "", "no " + testKey, "HTTP 501: no " + placeholder, ""},
		{200, "", `{"error": {"message": "upstream failed"}}`, "upstream failed", ""},
		{200, "text/event-stream", "data: {\"choices\": [{\"delta\": {}}]}\n\n", "incomplete", ""},
		{200, "text/event-stream", "event: error\ndata: {\"type\": \"error\"}\n\ndata: [DONE]\n\n", "incomplete", ""},
		{401, "", "Incorrect key " + testKey[:20], "HTTP 401", "check OPENAI_API_KEY"},
		{400, "", `{"error": {"message": "Your credit balance is too low"}}`, "credit", "check the account"},
		{307, "", "", "HTTP 307", "OPENAI_BASE_URL"},
	} {
		other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
		t.Cleanup(other.Close)
		serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", tt.kind)
			w.Header().Set("Retry-After", "3600")
			w.Header().Set("Location", other.URL)
			w.WriteHeader(tt.status)
			fmt.Fprint(w, tt.body)
		}))
		dir := t.TempDir()
		a := start(t, Options{Dir: dir, Plan: Plan{Mode: Record}})
		_ = a.Begin("s", 1)
		a.post("chat/completions", chat("p", "Hello"))
		if _, err := a.End(true); err == nil || !strings.Contains(err.Error(), tt.fails) || strings.Contains(err.Error(), testKey[:9]) || len(files(dir)) > 0 {
			t.Errorf("%s: %v; stored %v", tt.body, err, files(dir))
		}
		if tt.aborts == "" {
			a.expectAbort()
		} else {
			a.expectAbort(tt.aborts)
		}
	}
}

func TestARefusedRequestIsReplayed(t *testing.T) {
	serve(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": "too long"}`, http.StatusBadRequest)
	}))
	dir := t.TempDir()
	for _, mode := range []Mode{Record, Replay} {
		a := start(t, Options{Dir: dir, Plan: Plan{Mode: mode}})
		_ = a.Begin("s", 1)
		if status, body := a.post("responses", "{}"); status != 400 || body != `{"error":"too long"}` {
			t.Errorf("%d %s", status, body)
		}
		a.expectAbort()
	}
}

func TestOnlyTheAgentReachesOnlyTheProvider(t *testing.T) {
	var seen []string
	serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen = append(seen, r.URL.RequestURI()+" "+r.Header.Get("Authorization"))
		fmt.Fprint(w, "{}")
	}))
	t.Setenv("OPENAI_API_KEY", "")
	dir := t.TempDir()
	a := start(t, Options{Dir: dir, Plan: Plan{Mode: Record}})
	if status, _ := a.post("chat/completions", "{}"); status != 400 {
		t.Errorf("outside a trial: %d", status)
	}
	_ = a.Begin("s", 1)
	for _, url := range []string{a.server.address + "/v1/chat/completions", a.server.address + "/guess/openai/v1/chat/completions", a.env["OPENAI_BASE_URL"] + "/../../admin"} {
		if status, _ := a.send(url, "{}"); status != 404 {
			t.Errorf("%s: %d", url, status)
		}
	}
	a.send(a.env["ANTHROPIC_BASE_URL"]+"/messages?beta=true", `{"mcp_servers": [{"authorization_token": "hunter2", "headers": {"X-Key": "hunter3"}}]}`)
	if stored := files(dir)["s.1.json"]; !slices.Equal(seen, []string{"/v1/messages?beta=true "}) || stored == "" || strings.Contains(stored, "hunter") {
		t.Errorf("forwarded %q, and stored before the trial's end %q", seen, stored)
	}
	a.post("audio/transcriptions", "--boundary")
	a.expectAbort("only JSON")
	a.post("chat/completions", strings.Repeat(" ", maxRequest+1))
	a.expectAbort("over the limit of 32 MiB")
}

func TestEmbeddingsBelongToNoTrial(t *testing.T) {
	model, dir := &desk.Model{}, t.TempDir()
	serve(t, model)
	for i, mode := range []Mode{Record, Replay} {
		a := start(t, Options{Dir: dir, Plan: Plan{Mode: mode}})
		_ = a.Begin(fmt.Sprint("s", i), 1)
		a.post("embeddings", `{"model": "text-embedding-3-small", "input": "the handbook"}`)
		exchanges, _ := a.End(true)
		if a.expectAbort(); model.Requests.Load() != 1 || Read(exchanges).Usage[0].Input != 5 {
			t.Errorf("%d requests, %+v", model.Requests.Load(), Read(exchanges))
		}
	}
}

func TestPruneDropsOnlyUnusedRecordings(t *testing.T) {
	dir := t.TempDir()
	serve(t, &desk.Model{})
	a := start(t, Options{Dir: dir, Plan: Plan{Mode: Record}})
	for _, scenario := range []string{"kept", "crashes", "removed", "silent"} {
		a.run(scenario, 1, chat("old", "Hello"), chat("new", "Hello"))
	}
	write(t, filepath.Join(dir, "notes.json"), `{"calls": []}`)
	a = start(t, Options{Dir: dir, Plan: Plan{Prune: true}})
	a.run("kept", 1, chat("new", "Hello"))
	a.run("silent", 1)
	_ = a.Begin("crashes", 1)
	_, _ = a.End(false)
	removed, err := a.server.RemoveUnused()
	left := files(dir)
	if removed != 5 || err != nil || len(left) != 3 || strings.Contains(left["kept.1.json"], `"old"`) || !strings.Contains(left["crashes.1.json"], `"old"`) {
		t.Fatalf("removed %d, %v; left %v", removed, err, left)
	}
	a.run("kept", 1, chat("new", "Hello"))
	a.expectAbort()
}

func TestBadRecordingsAreNamed(t *testing.T) {
	serve(t, &desk.Model{})
	dir := t.TempDir()
	a := start(t, Options{Dir: dir, Plan: Plan{Mode: Record}})
	for content, want := range map[string]string{
		"{\n<<<<<<< HEAD\n": "s.1.json:2: not a valid recording",
		"":                  "s.1.json:1: not a valid recording",
		`{"evalgate_model_calls": 2, "calls": "x"}`:                                        "upgrade evalgate",
		`{"evalgate_model_calls": 1, "calls": [null]}`:                                     "call 1 has no valid response",
		`{"evalgate_model_calls": 1, "calls": [{"response": {}, "same_first": {"a": 1}}]}`: "repeats more of `a`",
	} {
		write(t, filepath.Join(dir, "s.1.json"), content)
		if err := a.Begin("s", 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestFileNamesNeverCollide(t *testing.T) {
	seen := map[string]bool{}
	for _, id := range []string{"refund", "Refund", "../refund", "refund.1", "con", "返金", "退款", strings.Repeat("a", 300), strings.Repeat("a", 301)} {
		name := FileName(id, 1)
		if seen[name] || name != strings.ToLower(name) || len(name) > 80 || !filepath.IsLocal(name) || strings.Contains(name, "/") || name == "con.1.json" {
			t.Errorf("%q gives %q", id, name)
		}
		seen[name] = true
	}
}

func TestTrafficGivesCallsResultsAndTokens(t *testing.T) {
	const user = `{"role": "user", "content": "Where are A-1 and A-2?"}`
	// Each follow-up has the model's calls as N-0 and N-1, and answers them in the opposite order.
	followUps := map[string]string{
		"chat/completions": `{"role": "assistant", "tool_calls": [
			{"id": "N-0", "type": "function", "function": {"name": "get_order", "arguments": "{\"order_id\": \"A-1\"}"}},
			{"id": "N-1", "type": "function", "function": {"name": "get_order", "arguments": "{\"order_id\": \"A-2\"}"}}]},
			{"role": "tool", "tool_call_id": "N-1", "content": "two"}, {"role": "tool", "tool_call_id": "N-0", "content": "one"}`,
		"responses": `{"type": "function_call", "call_id": "N-0", "name": "get_order", "arguments": "{\"order_id\": \"A-1\"}"},
			{"type": "function_call", "call_id": "N-1", "name": "get_order", "arguments": "{\"order_id\": \"A-2\"}"},
			{"type": "function_call_output", "call_id": "N-1", "output": "two"}, {"type": "function_call_output", "call_id": "N-0", "output": "one"}`,
		"messages": `{"role": "assistant", "content": [{"type": "tool_use", "id": "N-0", "name": "get_order", "input": {"order_id": "A-1"}},
			{"type": "tool_use", "id": "N-1", "name": "get_order", "input": {"order_id": "A-2"}}]},
			{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "N-1", "content": "two"}, {"type": "tool_result", "tool_use_id": "N-0", "content": "one"}]}`,
	}
	for path, followUp := range followUps {
		for _, stream := range []bool{false, true} {
			serve(t, &desk.Model{})
			dir, field := t.TempDir(), map[bool]string{true: "input", false: "messages"}[path == "responses"]
			history := user + "," + strings.ReplaceAll(followUp, "N-", "call-get_order-1-")
			for _, mode := range []Mode{Record, Replay} {
				a := start(t, Options{Dir: dir, Plan: Plan{Mode: mode}})
				_ = a.Begin("s", 1)
				// The second turn repeats the first one's calls, and the last request gets an empty reply.
				for i, items := range []string{user, history, history + `, {"role": "user", "content": "Thanks"}`, ""} {
					a.Turn(max(1, i))
					a.post(path, fmt.Sprintf(`{"model": "m", "stream": %v, %q: [%s]}`, stream, field, items))
				}
				exchanges, err := a.End(true)
				a.expectAbort()
				traffic := Read(exchanges)
				var got bytes.Buffer
				for _, c := range traffic.Calls[1] {
					fmt.Fprintf(&got, "%s%s=%s ", c.Name, c.Args, c.Result)
				}
				for _, u := range traffic.Usage {
					fmt.Fprintf(&got, "%s:%d+%d ", u.Model, u.Input, u.Output)
				}
				want := `get_order{"order_id":"A-1"}="one" get_order{"order_id":"A-2"}="two" ` + strings.Repeat("m:100+10 ", 4)
				if err != nil || got.String() != want || len(traffic.Calls) != 1 || slices.Concat(traffic.Unread[1], traffic.Unread[2], traffic.Unread[3]) != nil || traffic.Latency <= 0 {
					t.Errorf("%s, stream %v: %s, %v, %v", path, stream, &got, err, traffic.Unread)
				}
			}
		}
	}
}

func TestABackgroundResponseCountsOnce(t *testing.T) {
	reply := func(endpoint, status string) Exchange {
		return Exchange{Turn: 1, call: &call{Endpoint: endpoint, Response: fmt.Appendf(nil, `{"id": "r", "object": "response", "status": %q, `+
			`"output": [{"type": "function_call", "call_id": "c", "name": "find", "arguments": "{}"}], "usage": {"input_tokens": 9, "output_tokens": 1}}`, status)}}
	}
	const poll = "GET openai/responses/r"
	traffic := Read([]Exchange{reply("POST openai/responses", "queued"), reply(poll, "in_progress"), reply(poll, "completed"), reply(poll, "completed")})
	if len(traffic.Calls[1]) != 1 || len(traffic.Usage) != 1 {
		t.Errorf("got %+v", traffic)
	}
}

// BenchmarkReplay times one model call over loopback, with its share of loading the recording and reading the traffic.
// A trial has four calls, each with a prompt of 8 KB and a tool call in its reply.
func BenchmarkReplay(b *testing.B) {
	serve(b, &desk.Model{})
	dir := b.TempDir()
	var requests []string
	for i := range 4 {
		requests = append(requests, chat(strings.Repeat("Answer in plain words, and look orders up first. ", 164), fmt.Sprint("Where is A-", i)))
	}
	start(b, Options{Dir: dir, Plan: Plan{Mode: Record}}).run("s", 1, requests...)
	a := start(b, Options{Dir: dir}, volatile[2])
	for b.Loop() {
		_ = a.Begin("s", 1)
		for _, request := range requests {
			a.post("chat/completions", request)
		}
		if exchanges, _ := a.End(true); len(Read(exchanges).Calls[1]) != 4 {
			b.Fatal(a.aborted)
		}
	}
	b.ReportMetric(b.Elapsed().Seconds()*1000/float64(4*b.N), "ms/call")
}
