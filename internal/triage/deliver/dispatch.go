// Package deliver records decisions, and delivers each of their actions at least once under one idempotency key.
// An action is not sent if a copy of the item or another report of the incident has it, or while it waits for a human.
package deliver

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Options configures a Dispatcher.
type Options struct {
	State            state.Location
	DestinationsFile string        // optional
	Rules            *policy.Rules // needed to record decisions, but not to deliver what is recorded
	Window           time.Duration // within which copies of an item share one action
	Live             bool          // otherwise decisions are only audited
	Queue            bool          // leave the delivery to workers, and so need no secrets
}

// LoadDestinations reads the destinations file and checks it against the rules. It creates nothing.
func (o Options) LoadDestinations() (*act.Destinations, error) {
	destinations, err := act.Load(o.DestinationsFile, filepath.Join(o.State.Folder(), "outbox.jsonl"))
	if err == nil && o.Rules != nil {
		err = destinations.Match(o.Rules)
	}
	return destinations, err
}

// Dispatcher records decisions and takes their actions. It is safe for concurrent use.
type Dispatcher struct {
	Options
	Store        *state.Store
	Destinations *act.Destinations
	Progress     *progress.Bar // counts finished actions; optional

	vectors *embeddings.Source // nil unless the rules group by embeddings
}

// Open opens the state, which it creates if need be. The caller closes Store.
func Open(ctx context.Context, o Options) (*Dispatcher, error) {
	destinations, err := o.LoadDestinations()
	if err == nil && o.Live && !o.Queue {
		err = destinations.Ready()
	}
	d := &Dispatcher{Options: o, Destinations: destinations}
	if err == nil && o.Live && o.Rules != nil && o.Rules.Grouping().Embeddings != "" {
		d.vectors, err = embeddings.Open(embeddings.Options{Spec: llm.Spec{Model: o.Rules.Grouping().Embeddings, Retries: new(1)}})
	}
	if err != nil {
		return nil, err
	}
	d.Store, err = state.Open(ctx, o.State)
	return d, err
}

// Dispatch audits the decisions and, when live, takes each one's Actions and sets
// their statuses. A delivery that fails is a status, not an error.
func (d *Dispatcher) Dispatch(ctx context.Context, decisions ...*decide.Decision) error {
	// A transaction is short enough for other processes to get their turn.
	const perTransaction = 500
	b := d.newBatch(ctx, decisions)
	for some := range slices.Chunk(decisions, perTransaction) {
		err := d.Store.Record(ctx, func(r *state.Recorder) error {
			for _, dec := range some {
				if err := b.record(ctx, r, dec); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return b.deliverOpen(ctx, decisions)
}

// deliverOpen delivers the batch's open intents, and gives the decisions' actions their outcomes.
func (b *batch) deliverOpen(ctx context.Context, decisions []*decide.Decision) error {
	if b.Queue || len(b.open) == 0 {
		return nil
	}
	var intents []state.Intent
	for key := range b.open {
		intents = append(intents, state.Intent{Key: key})
	}
	err := b.deliver(ctx, intents)
	outcomes := map[string]state.Intent{}
	for _, in := range intents {
		outcomes[in.Key] = in
	}
	for _, dec := range decisions {
		for i := range dec.Actions {
			action := &dec.Actions[i]
			switch in, tried := outcomes[action.Key]; {
			case in.Status == state.Failed: // also for the copies and reports that relied on it
				action.Status, action.Detail = decide.Failed, in.Detail
			case !tried || action.Status != decide.Queued:
			case in.Status == state.Done:
				action.Status, action.Detail = decide.Done, in.Detail
			default:
				action.Detail = in.Detail
			}
		}
	}
	return err
}
