package subject

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/cache"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
)

// asker gets answers from a command or a hosted model, and from its cache where it can.
type asker struct {
	caseFiles
	env    *Env
	router *router
	cache  *cache.File[Answer] // nil if there is none

	// key stands for what the subject sees of a case.
	key func(Question) string
	// cost, if set, prices an answer afresh, so that a price edit needs no new call.
	cost func(llm.Usage) *float64
	// shown, if set, reports whether the subject was given a case as an example.
	shown func(text string) bool
	// ask answers the questions that the cache lacks.
	ask func(ctx context.Context, questions []Question, reply Reply) error
}

// stream holds all the cases before it asks, since nothing should be paid for while they have faults.
// prepare fills in the asker, given the labels of all shards' cases, and returns what names its cache.
func (c caseFiles) stream(ctx context.Context, env *Env, cases Batches, prepare func(a *asker, labels []string) (identity string, err error)) (Stream, error) {
	router, err := c.router(env)
	return Stream{Batches: func(yield func(*Batch) bool) {
		batches := slices.Collect(cases)
		var attempts []*sample.Attempt
		listing, labels, faulty := &sample.Store{}, map[string]bool{}, false
		for _, b := range batches {
			for i := range b.Attempts {
				attempts, labels[b.Attempts[i].Label] = append(attempts, &b.Attempts[i]), true
				listing.Keep(&b.Attempts[i])
			}
			faulty = faulty || len(b.Errs) > 0
		}
		delete(labels, "")
		a, last := &asker{caseFiles: c, env: env, router: router}, batches[len(batches)-1]
		err := cmp.Or(listing.UniqueIDs(), TooManyLabels(listing))
		if err == nil && !faulty {
			var identity string
			if identity, err = prepare(a, slices.Sorted(maps.Keys(labels))); err == nil {
				err = a.answer(ctx, identity, attempts)
			}
		}
		last.Fail(err)
		slices.Values(batches)(yield)
	}}, err
}

// TooManyLabels returns an error once the labels and answers cannot be meant as labels.
func TooManyLabels(samples *sample.Store) error {
	if samples.Labels() <= cases.MaxLabels {
		return nil
	}
	return samples.At(samples.Len()-1).Place().Errorf("there are more than %d different labels and answers, which is the limit; is this the right column?", cases.MaxLabels)
}

// unasked is a question that the cache lacks, and the attempts that it answers.
type unasked struct {
	key      string
	attempts []*sample.Attempt
}

func (a *asker) answer(ctx context.Context, identity string, attempts []*sample.Attempt) (err error) {
	if a.cache, err = a.openCache(identity); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.cache.Close()) }()
	var questions []Question
	var open []*unasked
	byKey, repeats, cached := map[string]*unasked{}, map[string]int{}, 0
	for _, one := range attempts {
		q := Question{ID: one.ID, Text: one.Source.Text, Requester: one.Requester}
		if q.ID == "" {
			q.ID = "text-" + sample.Digest(q.Text, strconv.Itoa(repeats[q.Text]))
			repeats[q.Text]++
		}
		if !a.env.Shard.Holds(one.Position) {
			continue
		}
		key := a.key(q)
		if answer, found := a.cache.Get(key); found {
			a.take(one, answer)
			cached++
			continue
		}
		if byKey[key] == nil {
			byKey[key] = &unasked{key: key}
			questions, open = append(questions, q), append(open, byKey[key])
		}
		byKey[key].attempts = append(byKey[key].attempts, one)
	}
	if cached > 0 {
		a.env.Result.Notef("Some answers came from the cache; their latency and cost are those of the original calls.")
		a.env.Console.Notef("%s: %s from %s", a.Name, text.Count(cached, "answer"), a.cache.Path)
	}
	if a.cache != nil && a.cache.Damaged > 0 {
		a.env.Console.Notef("%s: skipped %s that could not be read", a.cache.Path, text.Count(a.cache.Damaged, "line"))
	}
	if len(questions) == 0 {
		return nil
	}
	return a.askAll(ctx, questions, open)
}

func (a *asker) take(one *sample.Attempt, answer Answer) {
	if a.cost != nil {
		answer.CostUSD = a.cost(answer.Usage)
	}
	a.env.Result.OwnTimings = a.env.Result.OwnTimings || answer.Timed
	answer.into(one, a.Graders != nil)
	one.Trained = a.shown != nil && a.shown(one.Source.Text)
	a.router.route(one)
}

func (a *asker) askAll(ctx context.Context, questions []Question, open []*unasked) error {
	bar := progress.Start(a.env.Console.Err, a.Name, len(questions))
	defer bar.Stop()
	asking, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mu sync.Mutex
	err := a.ask(asking, questions, func(i int, answer Answer) {
		mu.Lock()
		defer mu.Unlock()
		answer.Label, answer.Urgency = mask.Known(answer.Label), mask.Known(answer.Urgency)
		if a.Graders != nil && a.cache != nil { // what is graded is what is kept, so that a later run scores the same
			answer.Label, answer.Text, answer.Reported = string(mask.JSON([]byte(answer.Label))), string(mask.JSON([]byte(answer.Text))), mask.JSON(answer.Reported)
		}
		usable := answer.Label+answer.Text != "" && (a.Graders != nil || len(answer.Label) <= cases.MaxLabelLength || answer.Label[0] == '[')
		if answer.Error == "" && usable || answer.Settled { // any other failure may pass
			answer.Why, answer.Error = sample.Shown(answer.Why, 300), mask.Text(answer.Error)
			if err := a.cache.Put(open[i].key, answer); err != nil {
				stop(err) // nothing more is paid for that cannot be kept
			}
		}
		for _, one := range open[i].attempts {
			a.take(one, answer)
		}
		bar.Add(1)
	})
	if asking.Err() != nil {
		return cmp.Or(ctx.Err(), context.Cause(asking))
	}
	if diag.LacksPlace(err) {
		return a.Subject.Place.Errorf("%w", err)
	}
	return err
}
