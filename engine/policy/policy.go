// Package policy turns a classified ticket into a priority, a deadline and
// actions, by rules that an operations lead can own. Every point is explained.
package policy

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/classifier/words"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Ticket is what the rules see. Confidence is 1 where the classifier gives none.
type Ticket struct {
	Text, Requester, Category, Urgency string
	Confidence                         float64

	Fields   Fields // optional: what conditions test, by the names in Rules.Fields
	HumanWhy string // optional: the caller's own reason why a human must look
	Reviewed bool   // a human gave the category, so none is needed and nothing is held
}

// Decision is what to do with a ticket. The points of Hits add up to Score.
type Decision struct {
	Score, Priority int // priority 1 is the most urgent
	SLA             time.Duration
	Actions         []string // every routed action, held or not
	Held            []string // those of Actions that must not be taken until a human has looked
	Routes          []string // the ids of the conditional routes that applied
	NeedsHuman      bool
	HumanWhy        string
	Hits            []Hit
}

// Hit is one part of a score. Its ID is "category:NAME", "urgency:NAME", a
// signal's id, or "floor" for the points that lift a negative score to 0.
type Hit struct {
	ID      string `json:"id"`
	Points  int    `json:"points"`
	Why     string `json:"why"`
	Matched string `json:"matched,omitempty"` // the words or the domain that set off a signal
}

// Rules is a checked rules file. It is safe for concurrent use.
type Rules struct {
	version       string
	base, urgency map[string]Hit // by folded label
	signals       []Hit
	phrases       words.Phrases    // ids index signals; ^i is a phrase of the none_of of signal i
	domains       map[string][]int // indexes of signals
	bands         []band           // highest first; the last fits any score

	routes       []route
	actions      []string
	actionPlaces map[string]diag.Place // where each of the file's own actions is first named
	fields       []string
	grouping     Grouping

	minConfidence    threshold
	minConfidenceFor map[string]threshold // by action
	reviewed         map[string]string    // why, by folded category
	hold             []string
}

type band struct {
	minScore, priority int
	sla                time.Duration
	actions            []string
	humanWhy           string
}

const floorID = "floor"

// Actions lists the built-in actions. Rules may add their own.
func Actions() []string {
	return []string{"page_oncall", "open_incident", "notify_requester", "create_ticket", "archive"}
}

// Version is the file's own version and a digest of its rules, as in
// "2026-03@1f0c9a2e", so that an edit shows even if nobody changed the version.
func (r *Rules) Version() string { return r.version }

// Categories lists the categories that have points, in lower case and alphabetical order.
func (r *Rules) Categories() []string { return slices.Sorted(maps.Keys(r.base)) }

// Urgencies lists the urgencies that have points, likewise.
func (r *Rules) Urgencies() []string { return slices.Sorted(maps.Keys(r.urgency)) }

// Fields lists the names that the rules ask of Ticket.Fields. It always has "auto_reply".
func (r *Rules) Fields() []string { return slices.Clone(r.fields) }

// Decide scores a ticket: its category's points, its urgency's and each signal's
// once, and at least 0. The highest band that the score reaches gives the priority
// and the actions, which conditional routes may then change.
func (r *Rules) Decide(t Ticket) Decision { return r.DecideLabels(t, nil) }

// DecideLabels is Decide for a ticket that has these labels beside its category. The one with the
// most points gives the score. Any of them can meet a route's `category`, or call for a human.
func (r *Rules) DecideLabels(t Ticket, labels []string) Decision {
	category := text.Fold(t.Category)
	for _, label := range labels {
		if hit, known := r.base[text.Fold(label)]; known && hit.Points > r.base[category].Points {
			category = text.Fold(label)
		}
	}
	hits := make([]Hit, 0, 3)
	hits = appendLabel(hits, r.base, "category:", category)
	hits = appendLabel(hits, r.urgency, "urgency:", text.Fold(t.Urgency))
	d := Decision{Hits: r.appendSignals(hits, t)}
	for _, hit := range d.Hits {
		d.Score += hit.Points
	}
	if d.Score < 0 {
		d.Hits = append(d.Hits, Hit{ID: floorID, Points: -d.Score, Why: "a score is never below 0"})
		d.Score = 0
	}
	b := r.bands[slices.IndexFunc(r.bands, func(b band) bool { return d.Score >= b.minScore })]
	d.Priority, d.SLA, d.Actions = b.priority, b.sla, slices.Clone(b.actions)
	r.reviewTicket(t, labels, b, &d)
	r.applyRoutes(t, labels, &d)
	r.holdActions(t, &d)
	return d
}

func appendLabel(hits []Hit, points map[string]Hit, kind, label string) []Hit {
	hit, named := points[label]
	switch {
	case label == "":
		return hits
	case !named:
		hit = Hit{ID: kind + label, Why: "the rules give this label no points"}
	}
	return append(hits, hit)
}

// appendSignals adds the signals that fire, in the order of the file.
func (r *Rules) appendSignals(hits []Hit, t Ticket) []Hit {
	var matches []string
	var excluded []int
	fire := func(signal int, matched string) {
		if signal < 0 {
			excluded = append(excluded, ^signal)
			return
		}
		if matches == nil {
			matches = make([]string, len(r.signals))
		}
		if matches[signal] == "" {
			matches[signal] = matched
		}
	}
	r.phrases.Find(t.Text, fire)
	for domain := domainOf(t.Requester); domain != ""; domain = parentOf(domain) {
		for _, signal := range r.domains[domain] {
			fire(signal, domain)
		}
	}
	for i, matched := range matches {
		if matched != "" && !slices.Contains(excluded, i) {
			hit := r.signals[i]
			hit.Matched = matched
			hits = append(hits, hit)
		}
	}
	return hits
}

func labelHit(kind, label string, points int) Hit {
	return Hit{ID: kind + ":" + label, Points: points, Why: fmt.Sprintf("the %s is %s", kind, label)}
}
