package main

import (
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/filetest"
	"github.com/evalgate/evalgate/internal/githubapi/githubtest"
)

// TestMain makes the test binary serve as the program.
func TestMain(m *testing.M) {
	if os.Getenv("BE_EVALGATE") != "" {
		main()
	}
	os.Exit(m.Run())
}

// repository is a tracker on loopback, and a checkout.
type repository struct {
	*githubtest.Tracker
	t        *testing.T
	url, dir string
}

func newRepository(t *testing.T) repository {
	t.Parallel()
	tracker := &githubtest.Tracker{}
	server := httptest.NewServer(tracker)
	t.Cleanup(server.Close)
	return repository{tracker, t, server.URL, t.TempDir()}
}

func (r repository) write(name, content string) {
	filetest.Write(r.t, filepath.Join(r.dir, name), content)
}

func (r repository) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.dir, name))
	return string(content)
}

// with holds the step's inputs.
type with map[string]string

// manifest is action.yml.
type manifest struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []struct{ Env map[string]string }
	}
}

// triage runs the step for an issue's event, or a push for nil, and expects the status. As on a runner, only
// what action.yml passes on gets in or out. It returns the log, the summary and the outputs as name=value lines.
func (r repository) triage(issue *githubtest.Issue, inputs with, status int) string {
	r.t.Helper()
	var m manifest
	if source, err := os.ReadFile("../../action.yml"); err != nil || yaml.Unmarshal(source, &m) != nil {
		r.t.Fatal("cannot read action.yml")
	}
	r.write("event", "{}")
	if issue != nil {
		r.write("event", fmt.Sprintf(`{"action": "opened", "issue": {"number": %d, "labels": []}}`, issue.Number))
	}
	r.write("output", "")
	r.write("summary", "")
	self, _ := os.Executable()
	cmd := exec.Command(self, "action")
	cmd.Dir, cmd.Stdin = r.dir, strings.NewReader(githubtest.WriteToken+inputs["token"]+"\n")
	cmd.Env = []string{"BE_EVALGATE=1", "GORACE=atexit_sleep_ms=0", "SYSTEMROOT=" + os.Getenv("SYSTEMROOT"), "GOCOVERDIR=" + os.Getenv("GOCOVERDIR"),
		"GITHUB_API_URL=" + r.url + "/api/v3", "GITHUB_REPOSITORY=" + githubtest.Repository,
		"GITHUB_EVENT_PATH=event", "GITHUB_OUTPUT=output", "GITHUB_STEP_SUMMARY=summary"}
	for variable, expression := range m.Runs.Steps[len(m.Runs.Steps)-1].Env {
		if name, ok := strings.CutPrefix(strings.Trim(expression, "${} "), "inputs."); ok && name != "token" {
			value, given := inputs[name]
			if !given {
				value = m.Inputs[name].Default
			}
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
	}
	r.Lock()
	r.Writes = 0
	r.Unlock()
	log, _ := cmd.CombinedOutput()
	r.Lock()
	defer r.Unlock()
	if got := cmd.ProcessState.ExitCode(); got != status {
		r.t.Fatalf("exit status %d, want %d:\n%s", got, status, log)
	}
	all := string(log) + r.read("summary")
	for _, output := range regexp.MustCompile(`(?m)^([\w-]+)<<.*\n(.*?)\r?\n`).FindAllStringSubmatch(r.read("output"), -1) {
		has(r.t, m.Outputs[output[1]].Value, "steps.gate.outputs."+output[1]+" ")
		all += output[1] + "=" + output[2] + "\n"
	}
	return all
}

func (r repository) expectLabels(issue *githubtest.Issue, want string) {
	r.t.Helper()
	if got := issue.LabelNames(); got != want {
		r.t.Errorf("issue %d has the labels %q, want %q", issue.Number, got, want)
	}
}

func has(t *testing.T, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			t.Errorf("%q is missing from:\n%s", part, s)
		}
	}
}
