package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// ReadCorrections reads ITEM=LABEL pairs and, if path is not empty, a file. defaults has the Urgency, MaxPriority and Critical for them all.
func ReadCorrections(pairs []string, path string, defaults Correction) ([]Correction, error) {
	var all []Correction
	var errs diag.List
	for _, pair := range pairs {
		// An id may hold "=", as those of mail do.
		cut := strings.LastIndexByte(pair, '=')
		if cut < 1 || cut == len(pair)-1 {
			errs.Add(fmt.Errorf("%q must be written as ITEM=LABEL", pair))
			continue
		}
		all = append(all, Correction{Item: pair[:cut], Label: pair[cut+1:], Urgency: defaults.Urgency, MaxPriority: defaults.MaxPriority, Critical: defaults.Critical})
	}
	if path != "" {
		for row, err := range cases.Read(path, cases.Options{NeedLabel: true, Columns: cases.Columns{ID: "id"}}) {
			if errs.Add(err); err == nil && row.Label != "" {
				all = append(all, Correction{
					Item: row.ID, Label: row.Label, Urgency: cmp.Or(row.Urgency, defaults.Urgency), MaxPriority: cmp.Or(row.MaxPriority, defaults.MaxPriority), Critical: row.Critical || defaults.Critical, Place: row.Place,
				})
			}
		}
	}
	if len(all) == 0 && errs.Err() == nil {
		return nil, errors.New("no corrections were given; pass ITEM=LABEL or `--corrections FILE`")
	}
	return all, errs.Err()
}

// CheckLabels keeps a typo from becoming a case that can never pass.
func CheckLabels(corrections []Correction, labels []string) error {
	var errs diag.List
	for _, c := range corrections {
		if !slices.ContainsFunc(labels, func(label string) bool { return text.Fold(label) == text.Fold(c.Label) }) {
			errs.Add(c.Place.Errorf("the classifier has no label %q (`--suite` checks against your own classifier, and `--new-label` allows any label)%s", c.Label, diag.Suggest(c.Label, labels)))
		}
	}
	return errs.Err()
}
