package policy

import (
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

type reviewEntry struct {
	MinConfidence yamlfile.At[float64]      `yaml:"min_confidence"`
	ByAction      yamlfile.Entries[float64] `yaml:"min_confidence_for"`
	Categories    []string                  `yaml:"always_for_categories"`
	Priorities    []word                    `yaml:"always_for_priority"`
	Hold          []word                    `yaml:"hold"`
}

// threshold is a confidence below which a human must look.
type threshold struct {
	least float64
	why   string
}

func (t threshold) missedBy(confidence float64) bool {
	return t.why != "" && !(confidence >= t.least) // NaN misses
}

func (c *compiler) addReview(e reviewEntry) {
	read := func(key string, least float64, at diag.Place) threshold {
		if least < 0 || least > 1 {
			c.errs.Add(at.Errorf("`%s` is %v; write a number from 0 to 1, such as 0.6", key, least))
		}
		return threshold{least, fmt.Sprintf("the confidence is below %v", least)}
	}
	c.minConfidence = read("min_confidence", e.MinConfidence.Value, e.MinConfidence.Place)
	for _, entry := range e.ByAction {
		action, t := c.refer([]word{{Value: entry.Key, Place: entry.Place}})[0], read(entry.Key, entry.Value, entry.Place)
		t.why = fmt.Sprintf("%s needs a confidence of %v", action, t.least)
		c.minConfidenceFor[action] = t
	}
	for _, written := range e.Categories {
		category := text.Fold(written)
		c.reviewed[category] = "every " + category + " ticket is reviewed"
	}
	for _, written := range e.Priorities {
		priority := c.priority(written.Value, written.Place)
		for i := range c.bands {
			if c.bands[i].priority == priority {
				c.bands[i].humanWhy = fmt.Sprintf("every P%d ticket is reviewed", priority)
			}
		}
	}
	if c.hold = c.refer(e.Hold); len(c.hold)+len(c.minConfidenceFor) > 0 {
		c.digested = fmt.Appendln(c.digested, c.hold, c.minConfidenceFor)
	}
}

// needsHuman adds a reason, unless it is empty or a human has already looked.
func (d *Decision) needsHuman(t Ticket, why string) {
	switch {
	case why == "" || t.Reviewed:
	case d.NeedsHuman:
		d.HumanWhy += "; " + why
	default:
		d.NeedsHuman, d.HumanWhy = true, why
	}
}

// reviewTicket gives the reasons for a human that do not depend on the actions.
func (r *Rules) reviewTicket(t Ticket, labels []string, b band, d *Decision) {
	categories := append(make([]string, 0, 4), text.Fold(t.Category))
	for _, label := range labels {
		if label = text.Fold(label); !slices.Contains(categories, label) {
			categories = append(categories, label)
		}
	}
	d.needsHuman(t, t.HumanWhy)
	for _, category := range categories {
		if _, known := r.base[category]; !known && category != "" {
			d.needsHuman(t, "the rules have no points for the category "+category)
		}
	}
	if r.minConfidence.missedBy(t.Confidence) {
		d.needsHuman(t, r.minConfidence.why)
	}
	for _, category := range categories {
		d.needsHuman(t, r.reviewed[category])
	}
	d.needsHuman(t, b.humanWhy)
}

// holdActions chooses the actions that wait for a human. Nobody looks in an archive, so `archive` always does.
func (r *Rules) holdActions(t Ticket, d *Decision) {
	if len(d.Actions) == 0 {
		d.needsHuman(t, "the routes leave no action")
	}
	for _, action := range d.Actions {
		if least := r.minConfidenceFor[action]; least.missedBy(t.Confidence) {
			d.needsHuman(t, least.why)
		}
	}
	for _, action := range d.Actions {
		if d.NeedsHuman && (action == "archive" || slices.Contains(r.hold, action) || r.minConfidenceFor[action].missedBy(t.Confidence)) {
			d.Held = append(d.Held, action)
		}
	}
}
