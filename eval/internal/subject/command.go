package subject

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/process"
)

// command is a user's program, in any language.
type command struct{ caseFiles }

func (c command) Describe() Description {
	d := c.describe("command "+sample.Shown(strings.Join(c.Subject.Command, " "), 60), c.Inputs)
	if !c.Subject.OnBase.Value {
		d.Outside = "the subject is a command without `on_base: true`"
	}
	return d
}

func (c command) Start(ctx context.Context, env *Env, cases Batches) (Stream, error) {
	return c.stream(ctx, env, cases, func(a *asker, _ []string) (string, error) {
		identity, example := "", `{"id": …, "label": …}`
		if c.Graders != nil { // more of each line is read, and kept
			identity, example = "graded\n", `{"id": …, "answer": …}`
		}
		a.key, a.ask = answerKey, func(ctx context.Context, questions []Question, reply Reply) error {
			p := newProgram(c.Suite, example)
			defer p.report(ctx, env)
			return p.classify(ctx, questions, reply)
		}
		return identity, nil
	})
}

// program is a suite's command at work.
type program struct {
	process.Command
	suite *config.Suite

	mu    sync.Mutex
	notes []string
}

func newProgram(s *config.Suite, exampleAnswer string) *program {
	return &program{suite: s, Command: process.Command{Args: s.Subject.Command, Dir: s.Dir, Env: s.Subject.Env, Workers: s.Subject.Workers.Value,
		Timeout: cmp.Or(s.Subject.Timeout.Value, 30*time.Second), Startup: s.Subject.Startup.Value, Example: exampleAnswer}}
}

func (p *program) note(note string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Contains(p.notes, note) {
		p.notes = append(p.notes, note)
	}
}

// finish lets a process that has answered everything exit.
func (p *program) finish(running *process.Program) {
	if err := running.Finish(); err != nil {
		p.note("After its last answer the command failed: " + err.Error())
	}
}

// title starts a line of the console, where both the base's run and head's appear.
func (p *program) title(env *Env) string {
	if env.OnBase {
		return p.suite.Name + " on the base"
	}
	return p.suite.Name
}

// report passes on the notes, and the stderr of the first process that failed.
func (p *program) report(ctx context.Context, env *Env) {
	env.Result.Notes = append(env.Result.Notes, slices.Sorted(slices.Values(p.notes))...)
	if p.Trace() == "" || ctx.Err() != nil {
		return
	}
	env.Console.Notef("%s: the command failed, and its stderr ends:", p.title(env))
	for line := range strings.SplitSeq(p.Trace(), "\n") {
		env.Console.Notef("  | %s", line)
	}
}
