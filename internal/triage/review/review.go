// Package review lists and resolves the items that wait for a human, for the command line and the MCP server alike.
package review

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/audit"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/deliver"
)

// Request is a person's labels for waiting items.
type Request struct {
	Corrections []audit.Correction
	Incident    bool   // a label also goes to the waiting items that are grouped with the named one
	NewLabel    bool   // allow a label that the rules give no points
	CasesFile   string // optional: where to add the named items as cases for the gate
}

// Resolve labels the items and, if the dispatcher is live, adds the cases and releases the actions.
// It returns the new decisions, and how many cases were new.
func Resolve(ctx context.Context, d *deliver.Dispatcher, r Request) (decisions []*decide.Decision, added int, err error) {
	queue, err := deliver.ReviewQueue(ctx, d.Store)
	if err != nil {
		return nil, 0, err
	}
	labels, err := r.assign(queue, d.Rules)
	if err != nil {
		return nil, 0, err
	}
	var resolved []deliver.Waiting
	var cases []audit.Case
	for _, w := range queue {
		c, labelled := labels[w.Decision]
		if !labelled {
			continue
		}
		if c.Names(w.Decision) {
			cases = append(cases, c.Case(w.Decision))
		}
		if err := d.Relabel(w, c.Label, c.Urgency); err != nil {
			return nil, 0, err
		}
		resolved, decisions = append(resolved, w), append(decisions, w.Decision)
	}
	if !d.Live {
		return decisions, 0, nil
	}
	// The cases come first: adding them twice does no harm, whereas a resolved item cannot be named again.
	if r.CasesFile != "" {
		if added, err = audit.AddCases(r.CasesFile, cases); err != nil {
			return nil, 0, err
		}
	}
	return decisions, added, d.Resolve(ctx, resolved)
}

// assign checks the corrections, and finds the items that each is for.
func (r Request) assign(queue []deliver.Waiting, rules *policy.Rules) (map[*decide.Decision]audit.Correction, error) {
	var errs diag.List
	labels := map[*decide.Decision]audit.Correction{}
	byIntent := map[string]audit.Correction{}
	for _, c := range r.Corrections {
		c.Label, c.Urgency = strings.TrimSpace(c.Label), text.Fold(c.Urgency)
		errs.Add(r.check(c, rules))
		var named []*decide.Decision
		for _, w := range queue {
			if c.Names(w.Decision) {
				named = append(named, w.Decision)
			}
		}
		if len(named) == 0 {
			errs.Add(c.Place.Errorf("no waiting item has the id or fingerprint %q; it may be resolved already, see `evalgate review`", text.Excerpt(c.Item, 80)))
		}
		errs.Add(c.Unambiguous(named))
		for _, d := range named {
			if text.Fold(c.Label) == text.Fold(d.Category) {
				c.Label = d.Category
			}
			if earlier, twice := labels[d]; twice && earlier.Label != c.Label {
				errs.Add(c.Place.Errorf("%s is labelled both %q and %q; keep one", d.ID, earlier.Label, c.Label))
			}
			labels[d] = c
			for _, action := range d.Actions {
				byIntent[action.Key] = c
			}
		}
	}
	for _, w := range queue {
		for _, action := range w.Actions {
			c, shared := byIntent[action.Key]
			if _, named := labels[w.Decision]; r.Incident && shared && action.Key != "" && !named {
				labels[w.Decision] = c
			}
		}
	}
	return labels, errs.Err()
}

// check refuses a label without points: it is probably a typo, and would score 0 and be archived.
func (r Request) check(c audit.Correction, rules *policy.Rules) error {
	switch categories, urgencies := rules.Categories(), rules.Urgencies(); {
	case c.Label == "":
		return c.Place.Errorf("the label of %q is empty; give one of %q", c.Item, categories)
	case !r.NewLabel && !slices.Contains(categories, text.Fold(c.Label)):
		return c.Place.Errorf("the rules have no points for the label %q%s", text.Excerpt(c.Label, 80), cmp.Or(diag.Suggest(c.Label, categories), "; add it to `base_points`"))
	case c.Urgency != "" && !slices.Contains(urgencies, c.Urgency):
		return c.Place.Errorf("the rules have no points for the urgency %q%s", text.Excerpt(c.Urgency, 80), cmp.Or(diag.Suggest(c.Urgency, urgencies), "; add it to `urgency_points`"))
	}
	return nil
}
