package subject

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/evalgate/evalgate/internal/process"
)

// exitGrace is how long a program may take to exit once it has nothing more to say.
const exitGrace = 2 * time.Second

// worker is the life of one process of a command.
type worker struct {
	*Command
	process   *process.Process
	questions []Question
	share     []int          // indexes of questions, in the order of asking
	waiting   map[string]int // by id, those sent and not answered
	sends     chan []int
	endInput  func()

	sent, answered int
	batch, hung    bool
	ignored        string // the last line that was no prediction
}

func (c *Command) start(ctx context.Context, questions []Question, share []int, batch bool) (*worker, error) {
	// Python otherwise holds back what it prints to a pipe.
	p, err := process.Start(ctx, c.Args, c.Dir, "PYTHONUNBUFFERED=1")
	sends := make(chan []int, len(share)) // room for all, since a program may answer without reading
	return &worker{Command: c, process: p, questions: questions, share: share, batch: batch,
		waiting: map[string]int{}, sends: sends, endInput: sync.OnceFunc(func() { close(sends) })}, err
}

// exchange asks one case at a time, which times each and shows which one a crash
// is due to. It returns why the process left questions unanswered, once it has ended.
func (s *worker) exchange(ctx context.Context, reply Reply) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	defer s.endInput()
	go writeQuestions(s.process.Stdin, s.questions, s.sends)
	lines := readLines(ctx, s.process.Stdout)

	limit := time.NewTimer(s.Startup + s.Timeout)
	// A program that is silent this long may be waiting for the end of its input.
	patience := time.After(s.Startup + s.Timeout/3)
	asked := s.send()
	for s.answered < len(s.share) {
		select {
		case <-ctx.Done():
			return s.end(ctx.Err())
		case <-patience:
			s.batch = true
			s.send()
		case <-limit.C:
			s.hung = true
			return s.end(s.silence())
		case line, open := <-lines:
			if !open {
				return s.ended()
			}
			index, answer, err := s.match(line)
			if err != nil {
				return s.end(err)
			}
			if index < 0 {
				continue
			}
			s.time(&answer, asked)
			reply(index, answer)
			s.answered, patience = s.answered+1, nil
			limit.Reset(s.Timeout)
			asked = s.send()
		}
	}
	s.finish(lines)
	return nil
}

// send asks the next question or, in a batch, all that are left.
func (s *worker) send() time.Time {
	next := s.share[s.sent:]
	if !s.batch {
		next = next[:min(1, len(next))]
	}
	for _, i := range next {
		s.waiting[s.questions[i].ID] = i
	}
	now := time.Now()
	if s.sent += len(next); len(next) > 0 {
		s.sends <- next
	}
	if s.batch || s.answered == len(s.share) {
		s.endInput()
	}
	return now
}

// match finds the question that a line answers, or -1 if the line is no prediction.
func (s *worker) match(l line) (int, Answer, error) {
	id, answer, err := l.prediction()
	index, expected := s.waiting[id]
	switch {
	case errors.Is(err, errNotAnswer):
		s.ignored = cmp.Or(l.text, s.ignored)
		return -1, answer, nil
	case err != nil && expected:
		answer = Answer{Error: "the command's answer has a bad " + err.Error()}
	case err != nil:
		return -1, answer, fmt.Errorf("the command wrote %s: %w", quote(l.text), err)
	case id == "":
		return -1, answer, fmt.Errorf("the command's answer has no id: %s", quote(l.text))
	case !expected:
		return -1, answer, fmt.Errorf("the command answered the id %s, which was not waiting for an answer", quote(id))
	}
	delete(s.waiting, id)
	return index, answer, nil
}

// time measures an answer that brings no latency of its own. The first also
// holds the program's start, so it counts only where there is no other.
func (s *worker) time(a *Answer, asked time.Time) {
	switch {
	case a.LatencyMS != nil:
	case s.batch && !s.Batch && len(s.share) > 1:
		s.note("The command was slow to answer its first case, so it was sent all cases at once and latency was not measured. " +
			"Flush after each line; or set `batch: true` if it reads everything first, or `startup` if it loads slowly.")
	case s.batch:
	default:
		if a.Timed = true; s.answered > 0 || len(s.share) == 1 {
			a.LatencyMS = new(time.Since(asked).Seconds() * 1000)
		}
	}
}

func (s *worker) unanswered() []int {
	pending := slices.DeleteFunc(slices.Clone(s.share[:s.sent]), func(i int) bool {
		_, waits := s.waiting[s.questions[i].ID]
		return !waits
	})
	return append(pending, s.share[s.sent:]...)
}

// finish lets a program that has answered everything exit by itself.
func (s *worker) finish(lines <-chan line) {
	for grace := time.After(exitGrace); ; {
		select {
		case _, open := <-lines:
			if !open {
				lines = nil
			}
		case <-s.process.Done():
			if err := s.process.Stop(0); err != nil {
				s.note("After its last answer the command failed: %v", s.process.Explain(err))
			}
			return
		case <-grace:
			_ = s.process.Stop(0) // it is killed
			return
		}
	}
}
