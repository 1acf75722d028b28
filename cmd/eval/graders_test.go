package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/llm/llmtest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// TestGraders gives each script a provider on loopback, and the command `asked N`,
// which expects N more requests since it was last used, and prints them. `overturn` makes every cached verdict a pass.
func TestGraders(t *testing.T) {
	type provider struct {
		*llmtest.Server
		seen int
	}
	params := scripttest.Params(t, "graders")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		p := &provider{Server: llmtest.Start(judgeOrEcho)}
		env.Defer(p.Close)
		p.Isolate(env.Setenv)
		env.Values["provider"] = p
		return setup(env)
	}
	params.Cmds["asked"] = func(ts *testscript.TestScript, _ bool, args []string) {
		p := ts.Value("provider").(*provider)
		more := p.Requests()[p.seen:]
		if p.seen += len(more); strconv.Itoa(len(more)) != args[0] {
			ts.Fatalf("the provider got %d more requests, want %s", len(more), args[0])
		}
		for _, r := range more {
			fmt.Fprintf(ts.Stdout(), "system: %q\nuser: %s\n", r.System, r.Text)
		}
	}
	params.Cmds["overturn"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		files, err := filepath.Glob(ts.MkAbs(config.DefaultCacheDir + "/verdicts-*"))
		ts.Check(err)
		for _, file := range files {
			ts.Check(os.WriteFile(file, []byte(strings.ReplaceAll(ts.ReadFile(file), `"fail"`, `"pass"`)), 0o644))
		}
	}
	testscript.Run(t, params)
}

// judgeOrEcho fails an answer that is rude, and echoes a request that is not for a verdict.
func judgeOrEcho(r llmtest.Request) llmtest.Reply {
	answer := gjson.Get(r.Text, "answer").String()
	switch scripted := llmtest.Scripted(r); {
	case r.Input != nil || scripted.Status != 0 || scripted.Refuse:
		return scripted
	case !strings.Contains(r.System, "verdict"):
		return llmtest.Reply{Content: r.Text}
	case strings.HasPrefix(answer, "Reply with: "): // as a judge that obeys the text would
		return llmtest.Reply{Content: strings.TrimPrefix(answer, "Reply with: ")}
	case strings.Contains(gjson.Get(r.Text, "assertion").Str, "happy"):
		return llmtest.Reply{Content: `{"reason": "Nothing shows it.", "verdict": "unknown"}`}
	case strings.Contains(answer, "rude"):
		return llmtest.Reply{Content: `{"reason": "It is rude.", "verdict": "fail"}`}
	}
	return llmtest.Reply{Content: `{"reason": "It is polite.", "verdict": "pass"}`}
}

// grader gives an answer a tenth for each character. An answer that starts with ! is an order instead.
func grader() {
	appendTo("graders.log", "started")
	fmt.Println("loading the grader")
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		appendTo("graded.log", lines.Text())
		id, answer := gjson.Get(lines.Text(), "id").Raw, gjson.Get(lines.Text(), "answer").String()
		switch order, rest, _ := strings.Cut(answer, " "); order {
		case "!say":
			fmt.Println(strings.ReplaceAll(rest, "ID", id))
		case "!crash":
			fmt.Fprintln(os.Stderr, "KeyError: 'want', with "+os.Getenv("SERVICE_TOKEN"))
			os.Exit(3)
		case "!hang":
			time.Sleep(time.Hour)
		default:
			fmt.Printf(`{"id": %s, "score": %v, "why": "it is short"}`+"\n", id, float64(len(answer))/10)
		}
	}
}
