// Package policy turns a classified ticket into a priority, a deadline and
// actions, by rules that an operations lead can own. Every point is explained.
package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/classifier/words"
	"github.com/evalgate/evalgate/internal/text"
)

// Ticket is what the rules see. Confidence is 1 where the classifier gives none.
type Ticket struct {
	Text, Requester, Category, Urgency string
	Confidence                         float64
}

// Decision is what to do with a ticket. The points of Hits add up to Score.
type Decision struct {
	Score, Priority int // priority 1 is the most urgent
	SLA             time.Duration
	Actions         []string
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
	phrases       words.Phrases    // ids index signals
	domains       map[string][]int // likewise
	bands         []band           // highest first; the last fits any score

	minConfidence float64
	unsureWhy     string
	reviewed      map[string]string // why, by folded category
}

type band struct {
	minScore, priority int
	sla                time.Duration
	actions            []string
	humanWhy           string
}

const floorID = "floor"

// Actions lists the actions that rules may route to.
func Actions() []string {
	return []string{"page_oncall", "open_incident", "notify_requester", "create_ticket", "archive"}
}

// Version is the file's own version and a digest of its rules, as in
// "2026-03@1f0c9a2e", so that an edit shows even if nobody changed the version.
func (r *Rules) Version() string { return r.version }

// Decide scores a ticket: its category's points, its urgency's and each signal's
// once, and at least 0. The highest band that the score reaches gives the priority.
func (r *Rules) Decide(t Ticket) Decision {
	category := text.Fold(t.Category)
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
	for _, why := range [...]string{r.unsure(t.Confidence), r.reviewed[category], b.humanWhy} {
		if why != "" && d.NeedsHuman {
			d.HumanWhy += "; " + why
		} else if why != "" {
			d.NeedsHuman, d.HumanWhy = true, why
		}
	}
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
	fire := func(signal int, matched string) {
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
		if matched != "" {
			hit := r.signals[i]
			hit.Matched = matched
			hits = append(hits, hit)
		}
	}
	return hits
}

func (r *Rules) unsure(confidence float64) string {
	if confidence >= r.minConfidence { // NaN is unsure
		return ""
	}
	return r.unsureWhy
}

func labelHit(kind, label string, points int) Hit {
	return Hit{ID: kind + ":" + label, Points: points, Why: fmt.Sprintf("the %s is %s", kind, label)}
}
