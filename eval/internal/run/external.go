package run

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
)

const defaultTimeout = 30 * time.Second

// asking gets the answers of a command or a hosted model, from its cache where it can.
type asking struct {
	*caseRun
	model *hosted.Classifier // nil for a command
	cache *subject.Cache     // nil if there is none

	// Of each question that the cache lacks: its key, and the cases that it answers.
	questions []subject.Question
	keys      []string
	positions [][]int
}

func (c *caseRun) askExternal(ctx context.Context) (err error) {
	a := &asking{caseRun: c}
	if c.Subject.Hosted() != nil {
		if a.model, err = c.Classifier(c.vocabulary()); err != nil {
			return err
		}
	}
	if a.cache, err = c.openCache(a.model); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.cache.Close(), c.errs.Err()) }()
	if cached := a.recall(); cached > 0 {
		c.result.Notes = append(c.result.Notes, "Answers in the cache were not asked for again; their latency and cost are those of when they were.")
		c.options.Console.Notef("%s: %s from %s", c.Name, text.Count(cached, "answer"), a.cache.Path)
	}
	if a.cache != nil && a.cache.Damaged > 0 {
		c.options.Console.Notef("%s: passed over %s that could not be read", a.cache.Path, text.Count(a.cache.Damaged, "line"))
	}
	if len(a.questions) == 0 {
		return nil
	}
	return a.ask(ctx)
}

// vocabulary lists the cases' labels in all shards, so that every shard asks alike.
func (c *caseRun) vocabulary() []string {
	labels := maps.Clone(c.labels)
	delete(labels, "")
	return slices.Sorted(maps.Keys(labels))
}

// recall answers what the cache holds, and lists the rest as questions.
func (a *asking) recall() (cached int) {
	byKey := map[string]int{}
	for position := range a.result.Outcomes {
		if !a.options.Shard.Holds(position) {
			continue
		}
		q := a.question(position)
		key := answerKey(q, a.model != nil)
		if answer, found := a.cache.Get(key); found {
			a.take(position, answer)
			cached++
			continue
		}
		i, repeated := byKey[key]
		if !repeated {
			i, byKey[key] = len(a.questions), len(a.questions)
			a.questions, a.keys, a.positions = append(a.questions, q), append(a.keys, key), append(a.positions, nil)
		}
		a.positions[i] = append(a.positions[i], position)
	}
	return cached
}

func (a *asking) question(position int) subject.Question {
	o := &a.result.Outcomes[position]
	q := subject.Question{ID: o.ID, Text: a.text(position), Requester: o.More().Requester}
	if q.ID == "" {
		q.ID = "text-" + result.Digest(q.Text, strconv.Itoa(int(o.More().Repeat)))
	}
	return q
}

func (a *asking) take(position int, answer subject.Answer) {
	if a.model != nil { // at today's price, so that a price edit needs no new call
		answer.CostUSD = a.model.Cost(answer.Usage)
	}
	o := &a.result.Outcomes[position]
	a.result.OwnTimings = a.result.OwnTimings || answer.Timed
	a.record(o, a.text(position), answer)
	if err := a.labels.share(o); err != nil && a.errs.Err() == nil {
		a.errs.Add(err)
	}
}

func (a *asking) ask(ctx context.Context) error {
	bar := progress.Start(a.options.Console.Err, a.Name, len(a.questions))
	defer bar.Stop()
	asking, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mu sync.Mutex
	reply := func(i int, answer subject.Answer) {
		mu.Lock()
		defer mu.Unlock()
		if err := a.cache.Put(a.keys[i], answer); err != nil {
			stop(err) // nothing more is paid for that cannot be kept
		}
		for _, position := range a.positions[i] {
			a.take(position, answer)
		}
		bar.Add(1)
	}
	askAll := a.askCommand
	if a.model != nil {
		askAll = a.askHosted
	}
	err := askAll(asking, reply)
	switch {
	case asking.Err() != nil:
		return cmp.Or(ctx.Err(), context.Cause(asking))
	case err != nil:
		if _, placed := errors.AsType[*diag.Error](err); !placed {
			return a.Subject.Place.Errorf("%w", err)
		}
	}
	return err
}

func (a *asking) askCommand(ctx context.Context, reply subject.Reply) error {
	s := a.Subject
	command := &subject.Command{Args: s.Command, Dir: a.Dir, Workers: max(1, s.Workers.Value),
		Timeout: cmp.Or(s.Timeout.Value, defaultTimeout), Startup: s.Startup.Value, Batch: s.Batch.Value}
	err := command.Ask(ctx, a.questions, reply)
	a.result.Notes = append(a.result.Notes, command.Notes()...)
	if trace := command.Trace(); trace != "" && ctx.Err() == nil {
		a.options.Console.Notef("%s: the command failed, and its stderr ends:", a.Name)
		for line := range strings.SplitSeq(trace, "\n") {
			a.options.Console.Notef("  | %s", line)
		}
	}
	return err
}

func (a *asking) askHosted(ctx context.Context, reply subject.Reply) error {
	if err := a.model.Ready(); err != nil {
		if placed, ok := errors.AsType[*diag.Error](err); ok && a.cache != nil {
			return placed.Place.Errorf("%w; the cache lacks %s", errors.Unwrap(placed), text.Count(len(a.questions), "answer"))
		}
		return err
	}
	a.options.Console.Notef("%s: asking %s at %s about %s", a.Name, a.Subject.Hosted().Model, a.model.Host(), text.Count(len(a.questions), "case"))
	return subject.AskHosted(ctx, a.model, a.questions, reply)
}
