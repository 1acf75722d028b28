package triage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Actor records decisions and takes their actions. It is safe for concurrent use.
type Actor struct {
	Store  *state.Store
	Routes *act.Routes
	Window time.Duration // within which copies of an item share one action
	Live   bool          // otherwise decisions are audited and no action is used up
	Queue  bool          // leave the delivery to workers

	Progress *progress.Bar // counts settled actions; optional
}

// audited is the audit's record of a decision.
type audited struct {
	state.Stamp
	Live bool `json:"live"`
	*Decision
}

// Act audits the decisions and, when live, takes each one's Actions and sets
// their statuses. A delivery that fails is a status, not an error.
func (a *Actor) Act(ctx context.Context, decisions ...*Decision) error {
	for _, d := range decisions {
		for i, action := range d.Actions {
			if a.Routes.Kind(action.Name) == "" {
				return fmt.Errorf("unknown action %q%s", action.Name, diag.Suggest(action.Name, policy.Actions()))
			}
			d.Actions[i] = Action{Name: action.Name, Status: DryRun, Destination: a.Routes.Kind(action.Name)}
		}
	}
	// A transaction is short enough for other processes to get their turn.
	const perTransaction = 500
	open := map[string]state.Intent{}
	for some := range slices.Chunk(decisions, perTransaction) {
		err := a.Store.Record(ctx, func(r *state.Recorder) error {
			for _, d := range some {
				if err := a.record(ctx, r, d, open); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	if a.Queue || len(open) == 0 {
		return nil
	}
	return a.deliver(ctx, decisions, open)
}

// record notes the decision and its intents, and adds those that await delivery to open.
func (a *Actor) record(ctx context.Context, r *state.Recorder, d *Decision, open map[string]state.Intent) error {
	for i := 0; a.Live && i < len(d.Actions); i++ {
		action := &d.Actions[i]
		in := state.Intent{Action: action.Name, ItemID: d.ID, Fingerprint: d.Fingerprint, Destination: action.Destination, Priority: d.Priority, Happened: d.ReceivedAt}
		earlier, found, err := r.Earlier(ctx, in, a.Window)
		action.Key, action.Status = earlier.Key, Queued
		_, ours := open[earlier.Key]
		switch {
		case err != nil:
		case !found:
			var payload []byte
			if payload, err = json.Marshal(message(d, action.Name)); err == nil {
				in.Payload = string(payload)
				action.Key, err = r.Intend(ctx, in)
			}
		case earlier.Status == state.Failed && !ours: // a page that never arrived must not silence its copies
			err = r.Revive(ctx, earlier.Key)
		default:
			action.Status = Duplicate
		}
		if err != nil {
			return err
		}
		// A duplicate of a pending action is seen through too: whoever recorded it may have died.
		if in.Key = action.Key; earlier.Status != state.Done && !ours {
			in.Payload = ""
			open[in.Key] = in
		}
	}
	record, err := json.Marshal(audited{state.Stamp{Format: state.AuditFormat, Type: "decision", At: r.Now}, a.Live, d})
	if err != nil {
		return err
	}
	return r.Audit(ctx, d.ID, d.Fingerprint, record)
}

func message(d *Decision, action string) act.Message {
	m := act.Message{
		Format: act.MessageFormat, Action: action, ID: d.ID, Kind: d.Kind, Subject: d.Subject, Body: d.Body, Requester: d.Requester, Automatic: d.Automatic,
		Source: d.Source.String(), Category: d.Category, Score: d.Score, Priority: d.Priority, Due: d.Due, NeedsHuman: d.NeedsHuman, Reasons: []string{},
	}
	for _, hit := range d.Hits {
		m.Reasons = append(m.Reasons, fmt.Sprintf("%+d %s", hit.Points, cmp.Or(hit.Why, hit.ID)))
	}
	return m
}

func (a *Actor) deliver(ctx context.Context, decisions []*Decision, open map[string]state.Intent) error {
	var intents []state.Intent
	place := map[string]int{}
	for _, d := range decisions {
		for _, action := range d.Actions {
			if in, isOpen := open[action.Key]; isOpen {
				place[in.Key], intents = len(intents), append(intents, in)
				delete(open, in.Key)
			}
		}
	}
	err := a.Settle(ctx, intents)
	for _, d := range decisions {
		for i, action := range d.Actions {
			n, tried := place[action.Key]
			if !tried || action.Status == Duplicate && intents[n].Status != state.Failed {
				continue
			}
			d.Actions[i].Detail = intents[n].Detail
			switch intents[n].Status {
			case state.Done:
				d.Actions[i].Status = Done
			case state.Failed:
				d.Actions[i].Status = Failed
			}
		}
	}
	return err
}
