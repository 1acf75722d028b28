package github_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/eval"
	"github.com/evalgate/evalgate/internal/console"
)

const root = "../../.."

// TestMain makes the test binary serve as evalgate.
func TestMain(m *testing.M) {
	if os.Getenv("BE_EVALGATE") != "" {
		os.Exit(console.Main(&eval.Commands{}))
	}
	os.Exit(m.Run())
}

// machine is an environment with nothing of the job, or the git settings, that the tests may run under.
func machine() []string {
	env := []string{"GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull, "GORACE=atexit_sleep_ms=0"}
	for _, name := range []string{"PATH", "SYSTEMROOT", "TEMP", "TMPDIR", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// manifest is action.yml.
type manifest struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []manifestStep
	}
}

type manifestStep struct {
	ID, Run string
	Env     map[string]string
}

func (m manifest) step(id string) manifestStep {
	return m.Runs.Steps[slices.IndexFunc(m.Runs.Steps, func(s manifestStep) bool { return s.ID == id })]
}

func readManifest(t *testing.T) (m manifest) {
	t.Helper()
	must(t, yaml.Unmarshal([]byte(read(t, filepath.Join(root, "action.yml"))), &m))
	return m
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// with holds the step's inputs and, in capitals, its environment.
type with map[string]string

// outcome is what a runner has of a step that has ended.
type outcome struct {
	t            *testing.T
	status       int
	log, summary string
	outputs      map[string]string
	annotations  []object
}

// run is a job of actions/checkout and the Action.
func (w *world) run(e trigger, inputs with) outcome {
	w.t.Helper()
	return w.step(w.checkOut(e), e, inputs, "action")
}

// step runs evalgate as a runner would: an input reaches it only if action.yml passes it on.
func (w *world) step(dir string, e trigger, inputs with, args ...string) outcome {
	w.t.Helper()
	temp := w.t.TempDir()
	payload, err := json.Marshal(e.payload)
	must(w.t, err)
	write(w.t, temp, files{"event": string(payload), "output": "", "summary": ""})
	self, err := os.Executable()
	must(w.t, err)
	cmd := exec.Command(self, args...)
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(e.token+"\n")
	cmd.Env = append(machine(), "BE_EVALGATE=1", "GITHUB_REPOSITORY="+repo, "GITHUB_WORKSPACE="+dir,
		"GITHUB_SERVER_URL="+w.URL, "GITHUB_API_URL="+w.URL+"/api/v3", "GITHUB_SHA="+e.sha, fmt.Sprint("GITHUB_RUN_ID=", e.run),
		"GITHUB_EVENT_NAME="+e.name, "GITHUB_EVENT_PATH="+filepath.Join(temp, "event"),
		"GITHUB_OUTPUT="+filepath.Join(temp, "output"), "GITHUB_STEP_SUMMARY="+filepath.Join(temp, "summary"))
	m := readManifest(w.t)
	for variable, expression := range m.step("gate").Env {
		if name, ok := strings.CutPrefix(strings.Trim(expression, "${} "), "inputs."); ok && name != "token" {
			value, given := inputs[name]
			if !given {
				value = m.Inputs[name].Default
			}
			cmd.Env = append(cmd.Env, variable+"="+value)
		}
	}
	for name, value := range inputs {
		if name == strings.ToUpper(name) {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	log, _ := cmd.CombinedOutput()
	o := outcome{t: w.t, status: cmd.ProcessState.ExitCode(), log: string(log), summary: read(w.t, filepath.Join(temp, "summary"))}
	o.outputs, o.annotations = parseOutputs(w.t, read(w.t, filepath.Join(temp, "output"))), parseAnnotations(w.t, o.log)
	for name := range o.outputs {
		if !strings.Contains(m.Outputs[name].Value, "steps.gate.outputs."+name+" ") {
			w.t.Errorf("action.yml does not pass on the output %q", name)
		}
	}
	w.change(func() { w.checks = append(w.checks, checkRun{e.head, w.now(), o.annotations}) })
	return o
}

func parseOutputs(t *testing.T, file string) map[string]string {
	t.Helper()
	outputs := map[string]string{}
	for file = strings.ReplaceAll(file, "\r\n", "\n"); file != ""; {
		line, rest, _ := strings.Cut(file, "\n")
		name, delimiter, ok := strings.Cut(line, "<<")
		if !ok {
			t.Fatalf("a stray line among the outputs: %q", line)
		}
		outputs[name], file, _ = strings.Cut(rest, "\n"+delimiter+"\n")
	}
	return outputs
}

var workflowCommand = regexp.MustCompile(`(?m)^\s*::([\w-]+) ?(.*?)::(.*?)\r?$`)

// parseAnnotations fails the test if the log holds any other command.
func parseAnnotations(t *testing.T, log string) (all []object) {
	t.Helper()
	unescape := func(s string) string {
		s, err := url.PathUnescape(s)
		must(t, err)
		return s
	}
	for _, m := range workflowCommand.FindAllStringSubmatch(log, -1) {
		level := map[string]string{"error": "failure", "warning": "warning", "notice": "notice"}[m[1]]
		if level == "" {
			t.Errorf("the runner would obey %q", m[0])
		}
		a := object{"annotation_level": level, "message": unescape(m[3])}
		for field := range strings.SplitSeq(m[2], ",") {
			name, value, _ := strings.Cut(field, "=")
			a[name] = unescape(value)
		}
		all = append(all, a)
	}
	lacks(t, log, "##[", writeToken, "panic")
	return all
}

// exits expects the status, and the texts in the log.
func (o outcome) exits(status int, texts ...string) outcome {
	o.t.Helper()
	if o.status != status {
		o.t.Fatalf("exit status %d, want %d:\n%s", o.status, status, o.log)
	}
	has(o.t, o.log, texts...)
	return o
}

// outputting expects pairs of name and value.
func (o outcome) outputting(pairs ...string) outcome {
	o.t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := o.outputs[pairs[i]]; got != pairs[i+1] {
			o.t.Errorf("the output %s is %q, want %q:\n%s", pairs[i], got, pairs[i+1], o.log)
		}
	}
	return o
}

func has(t *testing.T, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(s, part) {
			t.Errorf("%q is missing from:\n%.5000s", part, s)
		}
	}
}

func lacks(t *testing.T, s string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(s, part); i >= 0 {
			t.Errorf("%q should not be in:\n%.1000s", part, s[max(0, i-300):])
		}
	}
}
