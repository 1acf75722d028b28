package subject

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// command is a user's program, in any language.
type command struct{ caseFiles }

func (c command) Describe() Description {
	d := c.describe("command "+sample.Shown(strings.Join(c.Subject.Command, " "), 60), c.Inputs)
	d.Outside = "the subject is a command, which may use this change's installed code"
	return d
}

func (c command) Start(ctx context.Context, env *Env, cases Batches) (Stream, error) {
	return c.stream(ctx, env, cases, func(a *asker, _ []string) (string, error) {
		a.key, a.ask = answerKey, func(ctx context.Context, questions []Question, reply Reply) error {
			s := c.Subject
			program := &Command{Args: s.Command, Dir: c.Dir, Workers: max(1, s.Workers.Value),
				Timeout: cmp.Or(s.Timeout.Value, 30*time.Second), Startup: s.Startup.Value, Batch: s.Batch.Value}
			err := program.Ask(ctx, questions, reply)
			env.Result.Notes = append(env.Result.Notes, slices.Sorted(slices.Values(program.notes))...)
			if program.trace != "" && ctx.Err() == nil {
				env.Console.Notef("%s: the command failed, and its stderr ends:", c.Name)
				for line := range strings.SplitSeq(program.trace, "\n") {
					env.Console.Notef("  | %s", line)
				}
			}
			return err
		}
		return "", nil
	})
}

// Command is a program that reads a case a line and writes a prediction a line.
type Command struct {
	Args    []string
	Dir     string
	Workers int
	Timeout time.Duration // for an answer
	Startup time.Duration // added for a process's first answer
	Batch   bool          // send every case at once

	mu    sync.Mutex
	notes []string
	trace string // the end of stderr at the first fault
}

// A program that answers nothing is given up on, sooner if each try costs the time limit.
const (
	crashesInARow = 10
	hangsInARow   = 3
)

// Ask puts the questions to the program. An error means that it cannot be started at all.
func (c *Command) Ask(ctx context.Context, questions []Question, reply Reply) error {
	group, ctx := errgroup.WithContext(ctx)
	for worker := range min(c.Workers, len(questions)) {
		var share []int
		for i := worker; i < len(questions); i += c.Workers {
			share = append(share, i)
		}
		group.Go(func() error { return c.work(ctx, questions, share, reply) })
	}
	return group.Wait()
}

// work keeps one process going until its share is answered. A crash or a hang
// costs the case in hand, which is never asked again: a second try could hide it.
func (c *Command) work(ctx context.Context, questions []Question, share []int, reply Reply) error {
	batch, crashes, hangs := c.Batch, 0, 0
	for len(share) > 0 {
		s, err := c.start(ctx, questions, share, batch)
		if err != nil {
			return err
		}
		fault := s.exchange(ctx, reply)
		if fault == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		if s.answered > 0 {
			batch, crashes, hangs = s.batch, 0, 0
		}
		if s.hung {
			hangs++
		} else {
			crashes++
		}
		share = s.unanswered()
		reply(share[0], Answer{Error: fault.Error()})
		if share = share[1:]; crashes == crashesInARow || hangs == hangsInARow {
			givenUp := fmt.Sprintf("not asked, after %d failures in a row: %v", crashes+hangs, fault)
			for _, i := range share {
				reply(i, Answer{Error: givenUp})
			}
			break
		}
	}
	return nil
}

func (c *Command) note(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if note := fmt.Sprintf(format, args...); !slices.Contains(c.notes, note) {
		c.notes = append(c.notes, note)
	}
}
