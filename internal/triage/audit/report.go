package audit

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Report is the latest period of the audit, and the one of the same length before it.
type Report struct {
	Format   int     `json:"format"`
	Current  *Period `json:"current"`
	Previous *Period `json:"previous"`
}

// Period counts what happened in a span of time. Copies of an item count once, so that an inbox that is read again and again does not weigh more.
type Period struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`

	Items      int            `json:"items"`
	Live       int            `json:"live"` // the others were only in dry runs
	Categories map[string]int `json:"categories"`
	Priorities map[int]int    `json:"priorities"`
	Mean       *float64       `json:"mean_confidence"` // nil with no items
	Lowest     *float64       `json:"p10_confidence"`
	NeedsHuman int            `json:"needs_human"`
	Held       int            `json:"held"`
	Fallbacks  int            `json:"fallbacks"`
	Versions   []string       `json:"versions"` // of the classifier and the rules

	Reviewed  int `json:"reviewed"`
	Corrected int `json:"corrected"` // reviews that changed the category
	Actions   int `json:"actions"`   // that were attempted
	Failed    int `json:"failed"`    // at their last attempt in the period

	confidences []float64
	live        map[string]bool // by fingerprint
	failed      map[string]bool // by key
}

// NewReport reads two periods of a length, the later of which ends now.
func NewReport(ctx context.Context, store *state.Store, now time.Time, length time.Duration) (*Report, error) {
	now = now.UTC().Truncate(time.Millisecond)
	period := func(to time.Time) *Period {
		return &Period{From: to.Add(-length), To: to, Categories: map[string]int{}, Priorities: map[int]int{}, Versions: []string{}, live: map[string]bool{}, failed: map[string]bool{}}
	}
	r := &Report{Format: 1, Current: period(now), Previous: period(now.Add(-length))}
	for line, err := range store.Audit(ctx, r.Previous.From) {
		if err != nil {
			return nil, err
		}
		var rec record
		if err := json.Unmarshal(line, &rec); err != nil {
			return nil, fmt.Errorf("a record of the audit is damaged: %w", err)
		}
		if rec.At.Before(r.Current.From) {
			r.Previous.add(&rec)
		} else {
			r.Current.add(&rec)
		}
	}
	r.Previous.finish()
	r.Current.finish()
	return r, nil
}

// record is a line of the audit, of any type.
type record struct {
	state.Stamp
	decide.Decision
	Live   bool   `json:"live"`
	Event  string `json:"event"`
	Key    string `json:"key"`
	Status string `json:"status"`
}

func count(n *int, holds bool) {
	if holds {
		*n++
	}
}

func (p *Period) add(r *record) {
	switch wasLive, counted := p.live[r.Fingerprint]; {
	case r.Type == "action" && r.Event == "attempted":
		p.failed[r.Key] = r.Status == state.Failed
	case r.Type == "review":
		p.Reviewed++
		count(&p.Corrected, r.Category != r.Predicted)
	case r.Type == "decision" && counted:
		p.live[r.Fingerprint] = wasLive || r.Live
	case r.Type == "decision":
		p.live[r.Fingerprint] = r.Live
		p.Categories[cmp.Or(r.Predicted, r.Category)]++
		p.Priorities[r.Priority]++
		p.confidences = append(p.confidences, r.Confidence)
		count(&p.NeedsHuman, r.NeedsHuman)
		count(&p.Held, r.Has(decide.Held))
		count(&p.Fallbacks, r.Fallback != "")
		if version := "classifier " + r.Classifier + ", rules " + r.Rules; !slices.Contains(p.Versions, version) {
			p.Versions = append(p.Versions, version)
		}
	}
}

func (p *Period) finish() {
	p.Items, p.Actions = len(p.live), len(p.failed)
	for _, live := range p.live {
		count(&p.Live, live)
	}
	for _, failed := range p.failed {
		count(&p.Failed, failed)
	}
	if slices.Sort(p.confidences); p.Items > 0 {
		p.Mean, p.Lowest = new(stat.Mean(p.confidences, nil)), new(stat.Quantile(0.1, stat.Empirical, p.confidences, nil))
	}
}
