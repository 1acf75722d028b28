package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Waiting is an item in the review queue.
type Waiting struct {
	*decide.Decision
	Since   time.Time `json:"waiting_since"`
	Overdue bool      `json:"overdue"`

	review state.Review
	stored storedItem
}

// storedItem is what the queue keeps of an item. The state's version covers its format.
type storedItem struct {
	Decision        *decide.Decision `json:"decision"`
	OwnRules        bool             `json:"own_rules"`
	OwnDestinations bool             `json:"own_destinations"`
}

func (b *batch) openReview(ctx context.Context, r *state.Recorder, dec *decide.Decision, copies state.Copies) error {
	item, err := json.Marshal(storedItem{dec, b.Rules != policy.Default(), b.DestinationsFile != ""})
	if err != nil {
		return err
	}
	return r.OpenReview(ctx, copies, item)
}

// ReviewQueue lists the items that wait for a human, oldest first.
func ReviewQueue(ctx context.Context, store *state.Store) ([]Waiting, error) {
	reviews, reviewsErr := store.OpenReviews(ctx)
	pending, pendingErr := store.Intents(ctx, state.Pending)
	failed, failedErr := store.Intents(ctx, state.Failed)
	if err := cmp.Or(reviewsErr, pendingErr, failedErr); err != nil {
		return nil, err
	}
	// An item is stored before its actions are delivered.
	undelivered := map[string]decide.Status{}
	for _, in := range slices.Concat(pending, failed) {
		undelivered[in.Key] = map[string]decide.Status{state.Pending: decide.Queued, state.Failed: decide.Failed}[in.Status]
	}
	queue := make([]Waiting, len(reviews))
	for i, review := range reviews {
		var item storedItem
		if err := json.Unmarshal(review.Item, &item); err != nil {
			return nil, fmt.Errorf("entry %d of the review queue is damaged: %w", review.Seq, err)
		}
		for i, action := range item.Decision.Actions {
			if now := undelivered[action.Key]; action.Status == decide.Queued || now == decide.Failed {
				item.Decision.Actions[i].Status = cmp.Or(now, decide.Done)
			}
		}
		item.Decision.Seen = review.Recorded.Truncate(time.Second)
		queue[i] = Waiting{item.Decision, review.Recorded, time.Now().After(item.Decision.Due), review, item}
	}
	return queue, nil
}

// Resolve takes relabelled items off the queue, all or none, and takes the actions that they have not had yet.
func (d *Dispatcher) Resolve(ctx context.Context, items []Waiting) error {
	var decisions []*decide.Decision
	for _, w := range items {
		decisions = append(decisions, w.Decision)
	}
	b := d.newBatch(ctx, decisions)
	err := d.Store.Record(ctx, func(r *state.Recorder) error {
		for _, w := range items {
			w.review.Label, w.review.Urgency = w.Category, w.Urgency
			closed, err := r.CloseReview(ctx, w.review)
			if err == nil && !closed {
				err = fmt.Errorf("someone else has just resolved %s, so nothing was changed; see `evalgate review`", w.ID)
			}
			if err == nil { // as of its arrival, so that a late review repeats no action
				err = b.addIntents(ctx, r, w.Decision, b.copiesOf(w.Decision, w.Since))
			}
			if err == nil {
				err = b.audit(ctx, r, "review", w.Decision)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return b.deliverOpen(ctx, decisions)
}

// Relabel applies the rules again to a waiting item, with a person's label. It changes nothing in the state.
func (d *Dispatcher) Relabel(w Waiting, label, urgency string) error {
	switch {
	case w.stored.OwnRules && d.Rules == policy.Default():
		return fmt.Errorf("%s was triaged with the rules %s, not the default ones; pass the same `--suite` or `--rules`", w.ID, w.Rules)
	case w.stored.OwnDestinations && d.DestinationsFile == "":
		return fmt.Errorf("%s was triaged with a destinations file; pass the same `--destinations`", w.ID)
	}
	before := w.Actions
	w.Review(d.Rules, label, urgency)
	d.nameDestinations(w.Decision)
	for i, action := range w.Actions {
		if slices.ContainsFunc(before, func(a decide.Action) bool { return a.Name == action.Name && a.Key != "" }) {
			w.Actions[i].Status = decide.Duplicate
		}
	}
	return nil
}
