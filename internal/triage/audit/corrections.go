package audit

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// shortFingerprint is how many digits of a fingerprint are shown, and the fewest that name an item.
const shortFingerprint = 12

// Correction is a person's label for an audited item.
type Correction struct {
	Item        string // its id, or the start of its fingerprint
	Label       string
	Urgency     string
	MaxPriority int
	Critical    bool
	Place       diag.Place // where it was written, if in a file
}

// Case is a test case, with the names that package cases reads.
type Case struct {
	ID          string            `json:"id" yaml:"id"`
	Subject     string            `json:"subject,omitempty" yaml:"subject,omitempty"`
	Body        string            `json:"body,omitempty" yaml:"body,omitempty"`
	Requester   string            `json:"requester,omitempty" yaml:"requester,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty" yaml:"metadata,omitempty"` // what the rules tested
	Label       string            `json:"label" yaml:"label"`
	Urgency     string            `json:"urgency,omitempty" yaml:"urgency,omitempty"`
	MaxPriority int               `json:"max_priority,omitempty" yaml:"max_priority,omitempty"`
	Critical    bool              `json:"critical,omitempty" yaml:"critical,omitempty"`
	Note        string            `json:"note" yaml:"note"`
}

// Names reports whether the correction is for this item.
func (c Correction) Names(d *decide.Decision) bool {
	return d.ID == c.Item || len(c.Item) >= shortFingerprint && strings.HasPrefix(d.Fingerprint, c.Item)
}

// Unambiguous fails if the decisions that the correction names are not all on copies of one item.
func (c Correction) Unambiguous(named []*decide.Decision) error {
	choices := map[string]string{}
	for _, d := range named {
		choices[d.Fingerprint] = fmt.Sprintf("%s (%q)", d.Fingerprint[:shortFingerprint], text.Excerpt(d.Text(), 40))
	}
	if len(choices) < 2 {
		return nil
	}
	listed := slices.Sorted(maps.Values(choices))[:min(len(choices), 10)]
	return c.Place.Errorf("%d different items have the id %q; name one by its fingerprint: %s", len(choices), c.Item, strings.Join(listed, ", "))
}

// Case makes a test case of the item and the correction.
func (c Correction) Case(d *decide.Decision) Case {
	return Case{
		ID: "audit-" + d.Fingerprint[:shortFingerprint], Subject: d.Subject, Body: d.Body, Requester: d.Requester, Metadata: d.Fields,
		Label: c.Label, Urgency: c.Urgency, MaxPriority: c.MaxPriority, Critical: c.Critical,
		Note: fmt.Sprintf("item %s was triaged as %s, P%d", d.ID, d.Category, d.Priority),
	}
}

// Cases makes a case of the latest decision on each corrected item.
func Cases(ctx context.Context, store *state.Store, corrections []Correction) ([]Case, error) {
	found, err := findDecisions(ctx, store, corrections)
	if err != nil {
		return nil, err
	}
	var made []Case
	var errs diag.List
	for _, c := range corrections {
		if named := slices.Collect(maps.Values(found[c.Item])); len(named) == 0 {
			errs.Add(c.Place.Errorf("the audit has no item with the id or fingerprint %q; look it up with `evalgate audit export`", c.Item))
		} else {
			errs.Add(c.Unambiguous(named))
			made = append(made, c.Case(named[0]))
		}
	}
	return made, errs.Err()
}

// findDecisions returns, for each name, the latest decision on each different item that it fits.
func findDecisions(ctx context.Context, store *state.Store, corrections []Correction) (map[string]map[string]*decide.Decision, error) {
	found := map[string]map[string]*decide.Decision{}
	for _, c := range corrections {
		found[c.Item] = map[string]*decide.Decision{}
	}
	for record, err := range store.Audit(ctx, time.Time{}) {
		if err != nil {
			return nil, err
		}
		if gjson.GetBytes(record, "type").Str != "decision" {
			continue
		}
		fingerprint := gjson.GetBytes(record, "fingerprint").Str
		names := []string{gjson.GetBytes(record, "id").Str}
		for n := shortFingerprint; n <= len(fingerprint); n++ {
			names = append(names, fingerprint[:n])
		}
		for _, name := range names {
			if found[name] == nil {
				continue
			}
			d := &decide.Decision{}
			if err := json.Unmarshal(record, d); err != nil {
				return nil, fmt.Errorf("the audit's record of %q is damaged: %w", name, err)
			}
			found[name][fingerprint] = d
		}
	}
	return found, nil
}
