package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/llm/llmtest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// In these scripts the provider answers as judgeOrEcho does, and `overturn` makes every cached verdict a pass.
func TestGraders(t *testing.T) {
	params := scripttest.Params(t, "graders")
	llmtest.InScripts(&params, judgeOrEcho, func(r llmtest.Request) string { return fmt.Sprintf("system: %q\nuser: %s", r.System, r.Text) })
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
