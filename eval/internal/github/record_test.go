package github_test

import (
	"fmt"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/evalgate/evalgate/internal/llm/llmtest/desk"
)

func TestRecordInput(t *testing.T) {
	t.Parallel()
	agent := filepath.Join(t.TempDir(), "agent.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", agent, "../../../fixtures/agent").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	provider := httptest.NewServer(&desk.Model{})
	defer provider.Close()
	w := newWorld(t)
	e := w.pullRequest(w.open(files{"fixtures/agent/prompt.txt": "Be kind.", "s.yaml": `- {text: Hello, assert: 'answer contains "help"'}`,
		"evalgate.yaml": config + fmt.Sprintf("  - {name: agent, scenarios: s.yaml, subject: {command: [%q], model_calls: calls}}\n", agent)}))
	dir := w.checkOut(e)
	run := func(record string) outcome {
		return w.step(dir, e, with{"record": record, "OPENAI_BASE_URL": provider.URL + "/v1"}, "action")
	}
	has(t, run("none").exits(2).summary, "is not recorded")
	run("missing").exits(0, "0 model calls replayed, 1 newly recorded")
	run("missing").exits(0, "1 model call replayed, 0 newly recorded")
	run("all").exits(0, "1 newly recorded")
	run("yes please").exits(2, "use `missing`, `all` or `none`")
}
