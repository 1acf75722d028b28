package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/filetest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// In these scripts $SERVER/CODES answers with each of the dash-separated statuses
// in turn, and then the last for good. It logs each request's key to requests.txt.
func TestTriage(t *testing.T) {
	params := scripttest.Params(t, "triage")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		var mu sync.Mutex
		var log []byte
		turns := map[string]int{}
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			path, _, _ := strings.Cut(r.URL.Path[1:], "/")
			codes := strings.Split(path, "-")
			code := codes[min(turns[path], len(codes)-1)]
			turns[path]++
			log = fmt.Appendf(log, "%s %s\n", code, r.Header.Get("Idempotency-Key"))
			_ = os.WriteFile(filepath.Join(env.WorkDir, "requests.txt"), log, 0o644) // the script fails without it
			w.WriteHeader(int(gjson.Parse(code).Int()))
			reply, err := os.ReadFile(filepath.Join(env.WorkDir, "reply-"+code+".json"))
			if err != nil {
				reply = []byte("you sent " + r.URL.Path + " " + r.Header.Get("Authorization"))
			}
			_, _ = w.Write(reply)
		}))
		env.Defer(server.Close)
		env.Setenv("SERVER", server.URL)
		return setup(env)
	}
	testscript.Run(t, params)
}

// inboxRules page for each order. Reports of an incident share one open_incident, and unclear items wait for a human.
const inboxRules = `base_points: {outage: 0, security: 0, bug: 0, access_request: 0, billing: 0, how_to: 0, feature_request: 0, spam: 0}
signals: [{id: order, points: 2, any_of: [order]}, {id: incident, points: 1, any_of: [is down]}]
priority_bands: [{min_score: 2, priority: 1}, {min_score: 1, priority: 2}, {min_score: 0, priority: 3}]
sla_hours: {1: 1, 2: 1, 3: 1}
routing: {1: [page_oncall], 2: [open_incident], 3: [archive]}
human_review: {always_for_priority: [3]}
group: {actions: [open_incident]}`

// inbox is a folder with tickets that each call a webhook, and the server behind it.
type inbox struct {
	*testing.T
	dir, state string

	mu        sync.Mutex
	keys      map[string]map[string]bool // by item, of every request
	delivered map[string]int             // by item
}

// newInbox starts a server that answers with the status that answer gives.
func newInbox(t *testing.T, state string, tickets int, answer func(*http.Request) int) *inbox {
	t.Helper()
	in := &inbox{T: t, dir: t.TempDir(), state: state, keys: map[string]map[string]bool{}, delivered: map[string]int{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		id, status := gjson.GetBytes(body, "id").Str, answer(r)
		in.mu.Lock()
		defer in.mu.Unlock()
		if in.keys[id] == nil {
			in.keys[id] = map[string]bool{}
		}
		if in.keys[id][r.Header.Get("Idempotency-Key")] = true; status == http.StatusOK {
			in.delivered[id]++
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	var lines bytes.Buffer
	for i := range tickets {
		_ = json.NewEncoder(&lines).Encode(map[string]string{"id": fmt.Sprint("T", i), "subject": fmt.Sprint("Order ", i, " is late")})
	}
	for name, content := range map[string]string{
		"tickets.jsonl":     lines.String(),
		"rules.yaml":        inboxRules,
		"destinations.yaml": "retry: {attempts: 50, backoff: 20ms, timeout: 5s}\nactions: {page_oncall: &hook {webhook: {url: '" + server.URL + "'}}, open_incident: *hook, archive: *hook}",
	} {
		filetest.Write(t, filepath.Join(in.dir, name), content)
	}
	return in
}

func (in *inbox) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(in.Context(), "evalgate", args...)
	cmd.Dir, cmd.Env = in.dir, []string{"EVALGATE_STATE=" + in.state, "EVALGATE_DESTINATIONS=destinations.yaml", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	return cmd
}

func (in *inbox) run(args ...string) string {
	var stderr bytes.Buffer
	cmd := in.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		in.Errorf("%s: %v\n%.2000s", args, err, &stderr)
	}
	return string(out)
}

var triageLive = []string{"triage", "tickets.jsonl", "--rules", "rules.yaml", "--live", "--json"}

// expectDelivered checks that every ticket arrived under one key of its own, and returns how many arrived again.
func (in *inbox) expectDelivered(tickets int) (repeats int) {
	in.Helper()
	in.mu.Lock()
	defer in.mu.Unlock()
	all := map[string]bool{}
	for id, keys := range in.keys {
		if len(keys) != 1 {
			in.Errorf("%s was sent under %d keys", id, len(keys))
		}
		for key := range keys {
			all[key] = true
		}
		repeats += in.delivered[id] - 1
	}
	if len(in.delivered) != tickets || len(all) != tickets {
		in.Errorf("%d of %d tickets were delivered, under %d keys", len(in.delivered), tickets, len(all))
	}
	if open := in.run("actions", "list"); open != "" {
		in.Errorf("still open:\n%.2000s", open)
	}
	return repeats
}

// triageAtOnce has each of four processes triage its own reports of the same incidents, and the same unclear items.
func (in *inbox) triageAtOnce(incidents, unclear int, flags ...string) {
	in.Helper()
	const processes = 4
	outputs := make([]string, processes)
	var running sync.WaitGroup
	for p := range processes {
		var lines strings.Builder
		for i := range incidents {
			fmt.Fprintf(&lines, `{"id": "I%d", "subject": "Host web-%[1]d is down", "requester": "p%d@example.com"}`+"\n", i, p)
		}
		for i := range unclear {
			fmt.Fprintf(&lines, `{"id": "U%d", "subject": "Note %[1]d"}`+"\n", i)
		}
		name := fmt.Sprint(p, ".jsonl")
		filetest.Write(in, filepath.Join(in.dir, name), lines.String())
		running.Go(func() {
			outputs[p] = in.run(append([]string{"triage", name, "--rules", "rules.yaml", "--live", "--json"}, flags...)...)
		})
	}
	running.Wait()
	all := strings.Join(outputs, "")
	if grouped, held := strings.Count(all, `"status":"grouped"`), strings.Count(all, `"status":"held"`); grouped != (processes-1)*incidents || held != processes*unclear {
		in.Errorf("%d actions were grouped and %d held", grouped, held)
	}
	if waiting := strings.Count(in.run("review", "--json"), "\n"); waiting != unclear {
		in.Errorf("%d items wait for a human", waiting)
	}
}

// resolveAtOnce has three reviewers resolve the same unclear items. Only one may succeed.
func (in *inbox) resolveAtOnce(from, to int, flags ...string) {
	in.Helper()
	args := append([]string{"review", "resolve", "--rules", "rules.yaml", "--live"}, flags...)
	for i := from; i < to; i++ {
		args = append(args, fmt.Sprintf("U%d=spam", i))
	}
	var succeeded atomic.Int64
	var running sync.WaitGroup
	for range 3 {
		running.Go(func() {
			if in.command(args...).Run() == nil {
				succeeded.Add(1)
			}
		})
	}
	if running.Wait(); succeeded.Load() != 1 {
		in.Errorf("%d reviewers resolved the same items", succeeded.Load())
	}
}

func expectProcessesShare(t *testing.T, state string) {
	const tickets = 60
	in := newInbox(t, state, tickets, func(*http.Request) int { return http.StatusOK })
	var done atomic.Int64
	var running sync.WaitGroup
	for range 4 {
		running.Go(func() { done.Add(int64(strings.Count(in.run(triageLive...), `"status":"done"`))) })
	}
	running.Wait()
	const incidents, unclear, resolved = 10, 10, 6
	in.triageAtOnce(incidents, unclear)
	in.resolveAtOnce(0, resolved)
	if repeats := in.expectDelivered(tickets + incidents + resolved); repeats != 0 || done.Load() != tickets {
		t.Errorf("%d repeats, and %d reported done", repeats, done.Load())
	}
}

func TestTriageProcessesShareOneState(t *testing.T) {
	t.Parallel()
	expectProcessesShare(t, "state")
}

func TestTriagePicksUpAfterACrash(t *testing.T) {
	t.Parallel()
	var crashed atomic.Bool
	arrived := make(chan bool, 10)
	in := newInbox(t, "state", 6, func(r *http.Request) int {
		if crashed.Load() {
			return http.StatusOK
		}
		arrived <- true
		<-r.Context().Done()
		return http.StatusBadGateway
	})
	doomed := in.command(triageLive...)
	if err := doomed.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() { exited <- doomed.Wait() }()
	select {
	case <-arrived:
	case err := <-exited:
		t.Fatalf("it ended before it sent anything: %v", err)
	}
	if err := doomed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	<-exited
	crashed.Store(true)
	// The next run has other input, so only the state can tell it what was left.
	if out := in.run("triage", "--live", "--format", "log", "rules.yaml"); !strings.Contains(out, "6 picked up from an earlier run (6 done)") {
		t.Errorf("got %s", out)
	}
	in.expectDelivered(6)
}
