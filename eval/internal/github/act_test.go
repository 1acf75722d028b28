//go:build integration

package github_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/githubapi/githubtest"
)

// consumer is a repository with no Go code, whose workflows act runs. GitHub's own
// actions for artifacts and caches cannot be fetched: testdata has stand-ins.
type consumer struct {
	*world
	source, store string
	ref           string   // of the Action
	env           []string // of the runner
}

func newConsumer(t *testing.T, more ...files) consumer {
	t.Parallel()
	c := consumer{world: newWorld(t, more...), source: t.TempDir(), store: t.TempDir(), ref: "main", env: offlineGo(t)}
	sh(t, root, fmt.Sprintf("git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C %q", c.source))
	return c
}

// released has the workflows use a release, which spares each job the build.
func (c consumer) released() consumer { return c.releasing("evalgate-action", "./cmd/eval") }

// releasing serves a release that holds only one program.
func (c consumer) releasing(program, source string) consumer {
	c.ref = "v1.0.0"
	site := c.t.TempDir()
	folder, name := filepath.Join(site, "evalgate/evalgate/releases/download", c.ref), program+"_linux_"+sh(c.t, ".", "go env GOARCH")
	sh(c.t, root, fmt.Sprintf("go build -ldflags='-s -w' -o %q %s", filepath.Join(folder, name), source))
	write(c.t, folder, files{"checksums.txt": checksum(name, read(c.t, filepath.Join(folder, name)))})
	c.change(func() {
		c.intercept = func(w http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			hit := strings.Contains(r.URL.Path, "/releases/download/")
			if hit {
				http.FileServer(http.Dir(site)).ServeHTTP(w, r)
			}
			return hit
		}
	})
	return c
}

// act runs a workflow for an event, expects it to succeed or fail, and returns its log.
func (c consumer) act(workflow string, e trigger, succeeds bool, more ...string) string {
	t := c.t
	t.Helper()
	temp := t.TempDir()
	payload, err := json.Marshal(e.payload)
	must(t, err)
	workflow = strings.ReplaceAll(workflow, "evalgate@main", "evalgate@"+c.ref)
	write(t, temp, files{"event.json": string(payload), "workflow.yml": workflow})
	args := []string{e.name, "-W", temp + "/workflow.yml", "-e", temp + "/event.json", "-s", "GITHUB_TOKEN=" + e.token,
		"-P", "ubuntu-latest=-self-hosted", "--action-offline-mode", "--cache-server-path", c.store + "/cache", "--container-daemon-socket", "-",
		"--cache-server-addr", "127.0.0.1", "--artifact-server-addr", "127.0.0.1"}
	for _, entry := range []string{"GITHUB_API_URL=" + c.URL + "/api/v3", "GITHUB_SERVER_URL=" + c.URL, "GITHUB_REPOSITORY=" + repo,
		"GITHUB_REF=" + e.ref, "SHA_REF=" + e.sha, fmt.Sprint("GITHUB_RUN_ID=", e.run), "EVALGATE_GO_MIRROR=" + c.URL, "STORE=" + c.store, "CACHE_LIBRARY=" + os.Getenv("CACHE_LIBRARY")} {
		args = append(args, "--env", entry)
	}
	// Every action is given a local folder, or act would fetch it.
	for _, uses := range regexp.MustCompile(`uses: (([\w-]+)/([\w-]+)\S*)@(\S+)`).FindAllStringSubmatch(workflow+read(t, filepath.Join(root, "action.yml")), -1) {
		folder := c.source
		if uses[2] == "actions" {
			folder = filepath.Join(c.source, "eval/internal/github/testdata", uses[3])
		}
		args = append(args, "--local-repository", fmt.Sprintf("%s/%s@%s=%s", uses[2], uses[3], uses[4], folder))
	}
	cmd := exec.Command("act", append(args, more...)...)
	if depth := regexp.MustCompile(`fetch-depth: (\d+)`).FindStringSubmatch(workflow); depth != nil {
		e.depth, _ = strconv.Atoi(depth[1])
	}
	cmd.Dir = c.checkOut(e)
	cmd.Env = append(append(machine(), c.env...), "HOME="+temp, "ACT_DISABLE_VERSION_CHECK=1")
	log, err := cmd.CombinedOutput()
	if (err == nil) != succeeds {
		t.Fatalf("act ended with %v, want success to be %v:\n%s", err, succeeds, log)
	}
	if c.ref != "main" {
		lacks(t, string(log), "Building evalgate")
	}
	return string(log)
}

func TestActBadChangeThenFix(t *testing.T) {
	c := newConsumer(t, files{"go.work": "not for evalgate"})
	workflow := recipe(t, "gate.yml") + `        id: gate
      - if: always()
        run: echo "verdict ${{ steps.gate.outputs.verdict }}, status ${{ steps.gate.outputs.status }}"
`
	p := c.open(tickets(3, 4))
	has(t, c.act(workflow, c.pullRequest(p), false), "Building evalgate", "verdict failed, status 1", "file=cases.csv,line=4")
	red := c.commentsOn(p, 1)
	has(t, red.body, "❌", "2 cases broke")

	c.push(p, tickets())
	second := c.act(workflow, c.pullRequest(p), true)
	has(t, second, "verdict passed, status 0")
	lacks(t, second, "Building evalgate") // although the first job failed
	green := c.commentsOn(p, 1)
	if has(t, green.body, "✅"); green.id != red.id {
		t.Error("the fix made a new comment")
	}

	c.push(p, files{"evalgate.yaml": "suites: 3"})
	uncached := strings.Replace(workflow, "        id: gate\n", "        id: gate\n        with: {cache: false}\n", 1)
	has(t, c.act(uncached, c.pullRequest(p), false), "Building evalgate", "verdict error, status 2")
	lacks(t, c.act(workflow, c.labelledAfterSquash(p, nil), true), "Run evalgate")
}

func TestActFirstPullRequestAfterInit(t *testing.T) {
	c := newConsumer(t).released()
	program := filepath.Join(t.TempDir(), "evalgate")
	sh(t, root, fmt.Sprintf("go build -buildvcs=false -o %q ./cmd/evalgate", program))
	write(t, filepath.Join(c.clone, "help desk"), files{"cases.csv": strings.Replace(tickets(1)["cases.csv"], "answer", "predicted", 1)})
	sh(t, filepath.Join(c.clone, "help desk"), fmt.Sprintf("%q init", program))
	workflow := read(t, filepath.Join(c.clone, ".github/workflows/evalgate.yml"))
	p := c.open(nil)
	c.act(workflow, c.pullRequest(p), true)
	has(t, c.commentsOn(p, 1).body, "⚪", "help desk/evalgate.yaml", "no base")
}

func TestActTrend(t *testing.T) {
	c := newConsumer(t).released()
	c.commit("main", tickets(1))
	p := c.open(nil)
	c.act(recipe(t, "gate.yml")+"        with: {trend-timeout: 1m}\n", c.pullRequest(p), true)
	has(t, c.commentsOn(p, 1).body, "**Trend on main**", "accuracy fell 3.3 points over 2 commits")
}

func TestActLabelCarriesOver(t *testing.T) {
	c, workflow := newConsumer(t).released(), recipe(t, "gate.yml")
	p := c.open(tickets(1))
	c.act(workflow, c.pullRequest(p), false)
	c.label(p, acceptLabel)
	for _, e := range []func() trigger{
		func() trigger { return c.pullRequest(p) }, func() trigger { return c.enqueue(p, c.first) }, func() trigger { return c.land(p) },
	} {
		has(t, c.act(workflow, e(), true), "accepted")
	}
}

func TestActFork(t *testing.T) {
	c := newConsumer(t).released()
	p := c.openFromFork(tickets(1))
	e := c.pullRequest(p)
	has(t, c.act(recipe(t, "fork-gate.yml"), e, false), "read-only", "❌ triage")
	c.commentsOn(p, 0)
	c.act(recipe(t, "fork-comment.yml"), c.completed(p, e, "failure"), true)
	has(t, c.commentsOn(p, 1).body, "❌")
	c.push(p, tickets())
	c.act(recipe(t, "fork-gate.yml"), c.pullRequest(p), true)
}

func TestActShards(t *testing.T) {
	c := newConsumer(t).released()
	p := c.open(tickets(1, 2, 3))
	c.act(recipe(t, "shards.yml"), c.pullRequest(p), false)
	has(t, c.commentsOn(p, 1).body, "3 cases broke")
}

func TestActMainAsBaseline(t *testing.T) {
	// Predictions that a step generates cannot be had for the base.
	suite := strings.Replace(config, "column: answer", "predictions: out.csv", 1) + "      max_drop: {accuracy: 0}\n"
	const predict = "      - run: cut -d, -f1,4 cases.csv | sed 1s/answer/label/ >out.csv\n"
	workflow := strings.Replace(recipe(t, "main-baseline.yml"), "      - id: gate\n", predict+"      - id: gate\n", 1)
	c := newConsumer(t, files{"evalgate.yaml": suite}).released()
	// With nothing to compare with, the first run cannot judge max_drop, and leaves a baseline all the same.
	c.act(workflow, c.pushed("main", c.first, c.commit("main", nil)), false)
	readme := c.open(files{"README": "hello"})
	frozen := c.pullRequest(readme)

	// Main gains a case. Then the older commit's run is repeated, and is the last to save.
	old, grown := c.git("rev-parse", "main"), tickets()["cases.csv"]+"t31,ticket number 31,bug,bug\n"
	c.act(workflow, c.pushed("main", old, c.commit("main", files{"cases.csv": grown})), true)
	c.act(workflow, c.trigger("workflow_dispatch", "refs/heads/main", old, object{}), true)
	c.act(workflow, frozen, true)
	has(t, c.commentsOn(readme, 1).body, "✅")

	// A regression on main does not become the standard, and neither does the commit after it, whose run has not ended.
	before := c.git("rev-parse", "main")
	bad := c.commit("main", files{"cases.csv": strings.Replace(grown, "31,bug,bug", "31,bug,spam", 1)})
	c.act(workflow, c.pushed("main", before, bad), false)
	has(t, c.act(recipe(t, "main-baseline-keep.yml"), c.trigger("schedule", "refs/heads/main", bad, object{}), true), "Cache restored")
	c.commit("main", nil)
	p := c.open(nil)
	c.act(workflow, c.pullRequest(p), false)
	has(t, c.commentsOn(p, 1).body, "1 case broke")
}

func TestActRecordings(t *testing.T) {
	const record = `#!/bin/sh
mkdir -p "$1" && echo '[{"role":"user","content":"go"},{"role":"assistant","content":"%s"}]' >"$1/run.json"
`
	suite := config + "  - {name: agent, transcripts: runs/*.json, requires_env: [MODEL_API_KEY], assert: ['answer == \"done\"']}\n"
	c := newConsumer(t, files{"evalgate.yaml": suite, "record.sh": fmt.Sprintf(record, "done")}).released()
	change := files{"record.sh": fmt.Sprintf(record, "gave up")}
	p := c.open(change)
	c.act(recipe(t, "recordings.yml"), c.pullRequest(p), false, "-s", "MODEL_API_KEY=synthetic")
	has(t, c.commentsOn(p, 1).body, "❌ agent")
	has(t, c.act(recipe(t, "recordings.yml"), c.pullRequest(c.openFromFork(change)), true), "not evaluated")
}

func TestActTriage(t *testing.T) {
	c, workflow := newConsumer(t).releasing("evalgate-triage", "./action/triage"), recipe(t, "triage.yml")
	tracker := &githubtest.Tracker{}
	issue := tracker.Open("Feature request: dark mode", "It would be great if you could add an option for a dark theme.")
	server := httptest.NewServer(tracker)
	defer server.Close()
	act := func(workflow, event string, payload object) (log, labels string) {
		log = c.act(workflow, c.trigger(event, "refs/heads/main", c.first, payload), true, "--env", "GITHUB_API_URL="+server.URL+"/api/v3")
		tracker.Lock()
		defer tracker.Unlock()
		return log, issue.LabelNames()
	}
	log, _ := act(workflow, "push", object{"ref": "refs/heads/main"})
	has(t, log, "the event has no issue")
	log, labels := act(workflow, "workflow_dispatch", object{"inputs": object{"issue": "1"}})
	if has(t, log, "would add enhancement, P"); labels != "" {
		t.Errorf("the dry run added %s", labels)
	}
	workflow = strings.Replace(workflow, "comment: never", "comment: always", 1) + `        id: triage
      - run: echo "category ${{ steps.triage.outputs.category }}"
`
	for range 2 {
		log, labels = act(workflow, "issues", object{"action": "opened", "issue": object{"number": 1}})
		has(t, log, "category feature_request")
		if !regexp.MustCompile(`^enhancement,P\d$`).MatchString(labels) || len(issue.Comments) != 1 {
			t.Errorf("the labels are %q, with %d comments", labels, len(issue.Comments))
		}
	}
}
