package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/process"
)

// classify puts the questions to a program that reads a case a line and writes
// a prediction a line. An error means that it cannot be started at all.
func (p *program) classify(ctx context.Context, questions []Question, reply Reply) error {
	var batch atomic.Bool // once learnt, it holds for the processes that follow
	batch.Store(p.suite.Subject.Batch.Value)
	return p.Run(ctx, len(questions), func(ctx context.Context, share []int) ([]int, error) {
		running, err := p.Start(ctx)
		if err != nil {
			return nil, err
		}
		w := &worker{program: p, running: running, questions: questions, share: share, batch: batch.Load(), waiting: map[string]int{}}
		err = w.exchange(ctx, reply)
		if w.batch && running.Answered > 0 {
			batch.Store(true)
		}
		return w.unanswered(), err
	}, func(i int, err error) { reply(i, Answer{Error: err.Error()}) })
}

// worker is the life of one process of a classifier.
type worker struct {
	*program
	running   *process.Program
	questions []Question
	share     []int          // indexes of questions, in the order of asking
	waiting   map[string]int // by id, those sent and not answered
	sent      int
	batch     bool // send every case at once
}

// exchange asks one case at a time, which times each and shows which one a crash is due to.
func (w *worker) exchange(ctx context.Context, reply Reply) error {
	w.running.OnSilence = func() {
		w.batch = true
		w.send()
	}
	for w.running.Answered < len(w.share) {
		asked := time.Now()
		w.send()
		err := w.running.Receive(ctx, func(line string) error {
			index, answer, err := w.match(line)
			if err == nil {
				w.time(&answer, asked)
				reply(index, answer)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	w.finish(w.running)
	return nil
}

// send asks the next question or, in a batch, all that are left.
func (w *worker) send() {
	var next []any
	for ; w.sent < len(w.share) && (w.batch || next == nil); w.sent++ {
		i := w.share[w.sent]
		next, w.waiting[w.questions[i].ID] = append(next, w.questions[i]), i
	}
	if w.running.Send(next...); w.batch {
		w.running.EndInput()
	}
}

// match finds the question that a line answers.
func (w *worker) match(line string) (int, Answer, error) {
	id, answer, err := readPrediction(line, w.suite.Graders != nil)
	index, expected := w.waiting[id]
	switch {
	case errors.Is(err, process.ErrNotAnswer):
		return 0, answer, err
	case err != nil && expected:
		answer = Answer{Error: "the command's answer has a bad " + err.Error()}
	case err != nil:
		return 0, answer, fmt.Errorf("the command wrote %s: %w", process.Quote(line), err)
	case !expected:
		return 0, answer, wrongID(id, line)
	}
	delete(w.waiting, id)
	return index, answer, nil
}

func wrongID(id, line string) error {
	if id == "" {
		return fmt.Errorf("the command's answer has no id: %s", process.Quote(line))
	}
	return fmt.Errorf("the command answered the id %s, which was not waiting for an answer; reply once to each line, with its `id`", process.Quote(id))
}

func readPrediction(line string, graded bool) (id string, a Answer, err error) {
	spec := prediction(answerNames...)
	if graded {
		spec.Fields = append(spec.Fields, datafile.Field{Names: textAnswers}, datafile.Field{Names: []string{"scores"}})
	}
	values, err := datafile.ReadObject(line, spec)
	if err != nil {
		return "", a, err
	}
	if values[fieldID]+values[fieldLabel] == "" && (!graded || values[fieldAnswer] == "") {
		return "", a, process.ErrNotAnswer
	}
	a, err = answerFrom(values)
	return values[fieldID], a, err
}

// time measures an answer that brings no latency of its own. The first also
// holds the program's start, so it counts only where there is no other.
func (w *worker) time(a *Answer, asked time.Time) {
	switch {
	case a.LatencyMS != nil:
	case w.batch && !w.suite.Subject.Batch.Value && len(w.share) > 1:
		w.note("The command was slow to answer its first case, so it was sent all cases at once and latency was not measured. " +
			"Make it flush after each line. If it reads all its input first, set `batch: true`; if it loads slowly, set `startup`.")
	case w.batch:
	default:
		if a.Timed = true; w.running.Answered > 0 || len(w.share) == 1 {
			a.LatencyMS = milliseconds(time.Since(asked))
		}
	}
}

func (w *worker) unanswered() []int {
	pending := slices.DeleteFunc(slices.Clone(w.share[:w.sent]), func(i int) bool {
		_, waits := w.waiting[w.questions[i].ID]
		return !waits
	})
	return append(pending, w.share[w.sent:]...)
}
