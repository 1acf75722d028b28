package grade

import (
	"context"

	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// comparison scores an item by its answer and its expected field alone. An error is a fault in that field.
type comparison func(*item) error

func comparing(c comparison) func(*config.Grader, *config.Suite) (scorer, error) {
	return func(*config.Grader, *config.Suite) (scorer, error) { return c, nil }
}

func (c comparison) score(_ context.Context, items []*item) error {
	var errs diag.List
	for _, it := range items {
		if err := c(it); err != nil {
			errs.Add(it.Place().Errorf("`%s` %w", it.grader.Field(), err))
		}
	}
	return errs.Err()
}

// key makes two texts equal where the grader counts them as such.
func (it *item) key(s string) string {
	if it.grader.IgnoreCase {
		return text.Fold(s)
	}
	return s
}

// sift lists the distinct members of a, by whether b has them.
func sift(a, b []string, key func(string) string) (shared, others []string) {
	inB, seen := make(map[string]bool, len(b)), make(map[string]bool, len(a))
	for _, s := range b {
		inB[key(s)] = true
	}
	for _, s := range a {
		switch k := key(s); {
		case seen[k]:
		case inB[k]:
			shared, seen[k] = append(shared, s), true
		default:
			others, seen[k] = append(others, s), true
		}
	}
	return shared, others
}
