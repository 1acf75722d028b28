// Package deliver records decisions, and delivers each of their actions at least once under one idempotency key.
package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Options configures a Dispatcher.
type Options struct {
	State            state.Location
	DestinationsFile string        // optional
	Window           time.Duration // within which copies of an item share one action
	Live             bool          // otherwise decisions are only audited
	Queue            bool          // leave the delivery to workers, and so need no secrets
}

// LoadDestinations reads the destinations file, and creates nothing.
func (o Options) LoadDestinations() (*act.Destinations, error) {
	return act.Load(o.DestinationsFile, filepath.Join(o.State.Folder(), "outbox.jsonl"))
}

// Dispatcher records decisions and takes their actions. It is safe for concurrent use.
type Dispatcher struct {
	Options
	Store        *state.Store
	Destinations *act.Destinations
	Progress     *progress.Bar // counts finished actions; optional
}

// Open opens the state, which it creates if need be. The caller closes Store.
func Open(ctx context.Context, o Options) (*Dispatcher, error) {
	destinations, err := o.LoadDestinations()
	if err == nil && o.Live && !o.Queue {
		err = destinations.Ready()
	}
	if err != nil {
		return nil, err
	}
	store, err := state.Open(ctx, o.State)
	return &Dispatcher{Options: o, Store: store, Destinations: destinations}, err
}

// audited is the audit's record of a decision.
type audited struct {
	state.Stamp
	Live bool `json:"live"`
	*decide.Decision
}

// Dispatch audits the decisions and, when live, takes each one's Actions and sets
// their statuses. A delivery that fails is a status, not an error.
func (d *Dispatcher) Dispatch(ctx context.Context, decisions ...*decide.Decision) error {
	for _, dec := range decisions {
		for i, action := range dec.Actions {
			if d.Destinations.Kind(action.Name) == "" {
				return fmt.Errorf("unknown action %q%s", action.Name, diag.Suggest(action.Name, policy.Actions()))
			}
			dec.Actions[i].Destination = d.Destinations.Kind(action.Name)
		}
	}
	// A transaction is short enough for other processes to get their turn.
	const perTransaction = 500
	open := map[string]state.Intent{}
	for some := range slices.Chunk(decisions, perTransaction) {
		err := d.Store.Record(ctx, func(r *state.Recorder) error {
			for _, dec := range some {
				if err := d.record(ctx, r, dec, open); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if d.Queue || len(open) == 0 {
		return nil
	}
	return d.deliverOpen(ctx, decisions, open)
}

// record notes the decision and its intents, and adds those that await delivery to open.
func (d *Dispatcher) record(ctx context.Context, r *state.Recorder, dec *decide.Decision, open map[string]state.Intent) error {
	for i := 0; d.Live && i < len(dec.Actions); i++ {
		action := &dec.Actions[i]
		if action.Status == decide.Held {
			continue
		}
		in := state.Intent{Action: action.Name, ItemID: dec.ID, Fingerprint: dec.Fingerprint, Destination: action.Destination, Priority: dec.Priority, Happened: dec.ReceivedAt}
		earlier, found, err := r.FindDuplicate(ctx, in, d.Window)
		action.Key, action.Status = earlier.Key, decide.Queued
		_, ours := open[earlier.Key]
		switch {
		case err != nil:
		case !found:
			var payload []byte
			if payload, err = json.Marshal(message(dec, action.Name)); err == nil {
				in.Payload = string(payload)
				action.Key, err = r.Add(ctx, in)
			}
		case earlier.Status == state.Failed && !ours: // a page that never arrived must not silence its copies
			err = r.Retry(ctx, earlier.Key)
		default:
			action.Status = decide.Duplicate
		}
		if err != nil {
			return err
		}
		// A duplicate of a pending action is delivered too: whoever recorded it may have died.
		if in.Key = action.Key; earlier.Status != state.Done && !ours {
			in.Payload = ""
			open[in.Key] = in
		}
	}
	record, err := json.Marshal(audited{state.Stamp{Format: state.AuditFormat, Type: "decision", At: r.Now}, d.Live, dec})
	if err != nil {
		return err
	}
	return r.Audit(ctx, dec.ID, dec.Fingerprint, record)
}

func message(dec *decide.Decision, action string) act.Message {
	m := act.Message{
		Format: act.MessageFormat, Action: action, ID: dec.ID, Kind: dec.Kind, Subject: dec.Subject, Body: dec.Body, Requester: dec.Requester, Automatic: dec.Automatic,
		Source: dec.Source.String(), URL: dec.URL, Category: dec.Category, Score: dec.Score, Priority: dec.Priority, Due: dec.Due, NeedsHuman: dec.NeedsHuman, Reasons: []string{},
	}
	for _, hit := range dec.Hits {
		m.Reasons = append(m.Reasons, fmt.Sprintf("%+d %s", hit.Points, cmp.Or(hit.Why, hit.ID)))
	}
	return m
}

func (d *Dispatcher) deliverOpen(ctx context.Context, decisions []*decide.Decision, open map[string]state.Intent) error {
	var intents []state.Intent
	place := map[string]int{}
	for _, dec := range decisions {
		for _, action := range dec.Actions {
			if in, isOpen := open[action.Key]; isOpen {
				place[in.Key], intents = len(intents), append(intents, in)
				delete(open, in.Key)
			}
		}
	}
	err := d.deliver(ctx, intents)
	for _, dec := range decisions {
		for i, action := range dec.Actions {
			n, tried := place[action.Key]
			if !tried || action.Status == decide.Duplicate && intents[n].Status != state.Failed {
				continue
			}
			dec.Actions[i].Detail = intents[n].Detail
			switch intents[n].Status {
			case state.Done:
				dec.Actions[i].Status = decide.Done
			case state.Failed:
				dec.Actions[i].Status = decide.Failed
			}
		}
	}
	return err
}
