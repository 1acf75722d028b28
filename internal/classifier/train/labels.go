package train

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// choice is one entry of --labels.
type choice struct {
	pattern string // with at most one *
	rename  string // "" to keep the name
	used    bool
}

// choices says which labels to learn, and under what names. With none, all are learnt as they are.
type choices []choice

func parseChoices(entries []string) (choices, error) {
	var all choices
	for _, entry := range entries {
		pattern, rename, renamed := strings.Cut(entry, "=")
		c := choice{pattern: strings.TrimSpace(pattern), rename: strings.TrimSpace(rename)}
		if c.pattern == "" || renamed && c.rename == "" || strings.Count(c.pattern, "*") > 1 || strings.Contains(c.rename, "*") {
			return nil, fmt.Errorf("`--labels` has the entry %q; write NAME or NAME=NEW_NAME, with at most one * in NAME", text.Excerpt(entry, 60))
		}
		all = append(all, c)
	}
	return all, nil
}

// name returns the name to learn a label under, or "" to leave it out. The first entry that matches decides.
func (all choices) name(label string) (name string) {
	if len(all) == 0 {
		return label
	}
	for i, c := range slices.Backward(all) {
		if !c.matches(label) {
			continue
		}
		if all[i].used, name = true, c.rename; name == "" {
			name = label
		}
	}
	return name
}

func (c choice) matches(label string) bool {
	label = text.Fold(label)
	prefix, suffix, wild := strings.Cut(text.Fold(c.pattern), "*")
	rest, found := strings.CutPrefix(label, prefix)
	return found && (rest == "" && !wild || wild && strings.HasSuffix(rest, suffix))
}

// checkUsed reports the entries that matched no label, since they are probably misspelt.
func (all choices) checkUsed(others map[string]int) error {
	var errs []error
	for _, c := range all {
		if !c.used {
			errs = append(errs, fmt.Errorf("`--labels` names %q, which no case has%s", text.Excerpt(c.pattern, 60), diag.Suggest(c.pattern, slices.Sorted(maps.Keys(others)))))
		}
	}
	return errors.Join(errs...)
}
