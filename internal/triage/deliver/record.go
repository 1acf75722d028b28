package deliver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/similar"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// batch records decisions that are then delivered together.
type batch struct {
	*Dispatcher
	grouping  policy.Grouping
	open      map[string]bool              // the keys of the intents to deliver
	incidents map[string]similar.Signature // by key
	embedded  map[*decide.Decision]similar.Signature
}

func (d *Dispatcher) newBatch(ctx context.Context, decisions []*decide.Decision) *batch {
	b := &batch{Dispatcher: d, grouping: d.Rules.Grouping(), open: map[string]bool{}, incidents: map[string]similar.Signature{}}
	b.embed(ctx, decisions)
	return b
}

// record audits a decision. When live, it also stores its intents, and puts it in the review queue if it needs a human.
func (b *batch) record(ctx context.Context, r *state.Recorder, dec *decide.Decision) error {
	if !b.Live {
		b.nameDestinations(dec)
		return b.audit(ctx, r, "decision", dec)
	}
	copies := b.copiesOf(dec, r.Now)
	review, known, err := r.FindReview(ctx, copies)
	if err != nil {
		return err
	}
	if review.Label != "" { // a person's label outranks the classifier's
		dec.Review(b.Rules, review.Label, review.Urgency)
	}
	if err = b.addIntents(ctx, r, dec, copies); err == nil && dec.NeedsHuman && !known {
		err = b.openReview(ctx, r, dec, copies)
	}
	if err != nil {
		return err
	}
	return b.audit(ctx, r, "decision", dec)
}

func (b *batch) copiesOf(dec *decide.Decision, seen time.Time) state.Copies {
	return state.Copies{Fingerprint: dec.Fingerprint, Happened: dec.ReceivedAt, Seen: seen, Window: b.Window}
}

func (d *Dispatcher) nameDestinations(dec *decide.Decision) {
	for i, action := range dec.Actions {
		dec.Actions[i].Destination = d.Destinations.Kind(action.Name)
	}
}

func (b *batch) audit(ctx context.Context, r *state.Recorder, recordType string, dec *decide.Decision) error {
	record, err := json.Marshal(struct {
		state.Stamp
		Live bool `json:"live"`
		*decide.Decision
	}{state.Stamp{Format: state.AuditFormat, Type: recordType, At: r.Now}, b.Live, dec})
	if err != nil {
		return err
	}
	return r.Audit(ctx, dec.ID, dec.Fingerprint, record)
}

func (b *batch) addIntents(ctx context.Context, r *state.Recorder, dec *decide.Decision, copies state.Copies) error {
	b.nameDestinations(dec)
	for i := range dec.Actions {
		action := &dec.Actions[i]
		earlier, found, err := r.FindDuplicate(ctx, copies, action.Name)
		if err != nil {
			return err
		}
		if action.Status == decide.Held && earlier.Status != state.Done {
			continue
		}
		if !found {
			if earlier, found, err = b.addIntent(ctx, r, dec, *action, copies); err != nil {
				return err
			}
		}
		switch action.Key = earlier.Key; {
		case !found:
			action.Status = decide.Queued
		case earlier.Status == state.Failed && !b.open[earlier.Key]: // a page that never arrived must not silence the next report
			action.Status, err = decide.Queued, r.Retry(ctx, earlier.Key)
		case earlier.GroupedWith != "":
			action.Status, action.Detail = decide.Grouped, "with "+earlier.ItemID
		default:
			action.Status = decide.Duplicate
		}
		if err != nil {
			return err
		}
		// Another's pending action is delivered too: whoever recorded it may have died.
		if earlier.Status != state.Done {
			b.open[earlier.Key] = true
		}
	}
	return nil
}

// addIntent stores a new intent and returns it or, if it is grouped, the incident's.
func (b *batch) addIntent(ctx context.Context, r *state.Recorder, dec *decide.Decision, action decide.Action, copies state.Copies) (in state.Intent, grouped bool, err error) {
	in = state.Intent{Action: action.Name, ItemID: dec.ID, Fingerprint: dec.Fingerprint, Destination: action.Destination, Priority: dec.Priority, Happened: dec.ReceivedAt}
	var incident state.Incident
	if slices.Contains(b.grouping.Actions, action.Name) && dec.Unreadable == "" {
		if incident, err = b.findIncident(ctx, r, dec, action.Name, cmp.Or(copies.Happened, copies.Seen)); err != nil {
			return in, false, err
		}
	}
	if in.GroupedWith = incident.Key; in.GroupedWith != "" {
		if _, err = r.Add(ctx, in); err == nil {
			in, err = r.Join(ctx, incident.Key)
		}
		in.GroupedWith = incident.Key
		return in, true, err
	}
	payload, err := json.Marshal(message(dec, action.Name))
	if in.Payload = string(payload); err == nil {
		in.Key, err = r.Add(ctx, in)
	}
	if incident.Key = in.Key; err == nil && incident.Scope != "" {
		err = r.StartIncident(ctx, incident)
	}
	return in, false, err
}

func message(dec *decide.Decision, action string) act.Message {
	m := act.Message{
		Format: act.MessageFormat, Action: action, ID: dec.ID, Kind: dec.Kind, Subject: dec.Subject, Body: dec.Body, Requester: dec.Requester, Automatic: dec.Automatic,
		Source: dec.Source.String(), URL: dec.URL, Category: dec.Category, Score: dec.Score, Priority: dec.Priority, Due: dec.Due,
		NeedsHuman: dec.NeedsHuman, HumanWhy: dec.HumanWhy, Reasons: []string{},
	}
	for _, hit := range dec.Hits {
		m.Reasons = append(m.Reasons, fmt.Sprintf("%+d %s", hit.Points, cmp.Or(hit.Why, hit.ID)))
	}
	return m
}
