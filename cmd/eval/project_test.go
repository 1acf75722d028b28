package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/filetest"
)

var labels = []string{"bug", "billing", "how_to"}

func otherThan(label string) string { return labels[(slices.Index(labels, label)+1)%len(labels)] }

// ticket is a case, with what the subject says of it.
type ticket struct {
	id, text, label, answer string
	critical                bool
}

// project is a generated repository. For an agent, a label is the tool to call.
type project struct {
	t                         *testing.T
	dir, kind, server         string
	suite, file, gate         string
	tickets                   []ticket
	withIDs, windows, refresh bool
}

// subjects writes a project's files, and gives the keys of its suite.
var subjects = map[string]func(*project) string{
	"column": func(p *project) string {
		p.lines(p.file, func(t ticket) string { return fmt.Sprintf(`%s, "answer": %q`, p.labelled(t), t.answer) })
		return "cases: FILE, subject: {column: answer}"
	},
	"predictions": func(p *project) string {
		p.lines("out.jsonl", func(t ticket) string { return fmt.Sprintf(`%s, "prediction": %q`, p.labelled(t), t.answer) })
		return p.cases() + "{predictions: out.jsonl}"
	},
	"builtin": func(p *project) string {
		terms := "terms:\n"
		for _, t := range p.tickets {
			terms += fmt.Sprintf("  - {any_of: [%s], category: %s, weight: 10}\n", strings.Fields(t.text)[0], t.answer)
		}
		p.write("terms.yaml", terms)
		return p.cases() + "{builtin: {terms: terms.yaml}}"
	},
	"command":        func(p *project) string { return p.cases() + "{command: [lookup], on_base: true}" },
	"stored command": func(p *project) string { return p.cases() + "{command: [lookup]}" },
	"hosted": func(p *project) string {
		return p.cases() + "{openai: {model: m, base_url: " + p.server + "}}, varies: false, cache: false"
	},
	"scenarios": func(p *project) string {
		p.lines(p.file, func(t ticket) string {
			return fmt.Sprintf(`"id": %q, "text": %q, "critical": %t, "expect": {"calls": [%q]}`, t.id, t.text, t.critical, t.label)
		})
		return "scenarios: FILE, subject: {command: [lookup], on_base: true}"
	},
	"transcripts": func(p *project) string {
		p.lines(p.file, func(t ticket) string {
			return fmt.Sprintf(`%s"info": {"task": {"actions": [{"name": %q, "kwargs": {}}]}}, "traj": [{"role": "user", "content": %q},
				{"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": {"name": %q, "arguments": "{}"}}]},
				{"role": "tool", "tool_call_id": "1", "content": "ok"}]`, p.id("task_id", t), t.label, t.text, t.answer)
		})
		return "transcripts: FILE, expect: {match: exact}"
	},
}

func (p *project) id(key string, t ticket) string {
	if !p.withIDs {
		return ""
	}
	return fmt.Sprintf("%q: %q, ", key, t.id)
}

func (p *project) labelled(t ticket) string {
	return fmt.Sprintf(`%s"text": %q, "label": %q, "critical": %t`, p.id("id", t), t.text, t.label, t.critical)
}

func (p *project) cases() string {
	p.lines(p.file, p.labelled)
	return "cases: FILE, subject: "
}

func (p *project) lines(name string, members func(ticket) string) {
	var b strings.Builder
	for _, t := range p.tickets {
		b.WriteString("{" + strings.ReplaceAll(members(t), "\n", "") + "}\n")
	}
	p.write(name, b.String())
}

func (p *project) write(name, content string) {
	if p.windows {
		content = "\ufeff" + strings.ReplaceAll(content, "\n", "\r\n")
	}
	filetest.Write(p.t, filepath.Join(p.dir, name), content)
}

// answerIn finds the answer to a text in a project's answers.txt.
func answerIn(dir, asked string) string {
	table, _ := os.ReadFile(filepath.Join(dir, "answers.txt"))
	for line := range strings.Lines(strings.TrimPrefix(string(table), "\ufeff")) {
		if words := strings.Fields(line); strings.Contains(asked, words[0]) {
			return words[len(words)-1]
		}
	}
	return ""
}

// lookup is a subject that answers from answers.txt, as a classifier and as an agent.
func lookup() {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		asked := gjson.Parse(lines.Text())
		answer := answerIn(".", asked.Get("text").Str)
		fmt.Printf(`{"id": %s, "label": %q, "answer": "Done.", "calls": [{"name": %[2]q}]}`+"\n", asked.Get("id").Raw, answer)
	}
}

func (p *project) save() {
	answers := ""
	for _, t := range p.tickets {
		answers += t.text + " " + t.answer + "\n"
	}
	p.write("answers.txt", answers)
	keys := strings.Replace(subjects[p.kind](p), "FILE", p.file, 1)
	p.write("evalgate.yaml", fmt.Sprintf("version: 1\nbaseline: baseline.json\nsuites: [{name: %s, %s, gate: {%s}}]\n", p.suite, keys, p.gate))
	if p.refresh {
		p.must("evalgate", "baseline")
	}
}

func (p *project) run(command ...string) (status int, output string) {
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = p.dir
	out, err := cmd.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		p.t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), string(out)
}

func (p *project) must(command ...string) {
	if status, output := p.run(command...); status != 0 {
		p.t.Fatalf("%v: %s", command, output)
	}
}

// commitBase makes a project whose subject is wrong on two of twelve cases.
func commitBase(t *testing.T, kind string, withIDs bool, random *rand.Rand) *project {
	p := &project{t: t, dir: t.TempDir(), kind: kind, suite: "s", file: "cases.jsonl", gate: "min: {accuracy: 0}", withIDs: withIDs, refresh: true}
	if kind == "scenarios" || kind == "transcripts" {
		p.gate = "min: {pass_rate: 0}"
	}
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		content, _ := json.Marshal(fmt.Sprintf(`{"category": %q, "urgency": "normal", "confidence": 1, "reason": ""}`, answerIn(p.dir, string(request))))
		fmt.Fprintf(w, `{"choices": [{"message": {"content": %s}, "finish_reason": "stop"}]}`, content)
	}))
	t.Cleanup(model.Close)
	p.server = model.URL
	for i := range 12 {
		p.add(i, random)
		p.tickets[i].id, p.tickets[i].critical = strconv.Itoa(i), i == 4
	}
	spoil(p, random, false)
	spoil(p, random, false)
	p.save()
	// Where the commit determines the suite, a baseline that has fallen behind must hide nothing.
	if p.refresh = false; kind != "hosted" && kind != "stored command" {
		p.add(len(p.tickets), random)
		wrong := &p.tickets[slices.IndexFunc(p.tickets, func(t ticket) bool { return t.answer != t.label })]
		wrong.answer = wrong.label
		p.save()
	}
	p.must("git", "init", "-q")
	p.must("git", "add", "-A")
	p.must("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "base")
	return p
}

func (p *project) branch() *project {
	p.must("git", "checkout", "-q", ".")
	head := *p
	head.tickets = slices.Clone(p.tickets)
	return &head
}

func (p *project) gateAgainstBase() (status int, output string) {
	p.save()
	return p.run("evalgate", "run", "--base", "HEAD")
}
