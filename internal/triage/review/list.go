package review

import (
	"cmp"
	"context"
	"slices"

	"github.com/evalgate/evalgate/internal/triage/deliver"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Filter chooses and orders the waiting items.
type Filter struct {
	UnsureFirst bool // rather than the most urgent
	Overdue     bool
	Limit       int // 0 for all
}

// Queue is the items that a Filter chose, and counts of the whole queue.
type Queue struct {
	Waiting int               `json:"waiting"`
	Overdue int               `json:"overdue"`
	Items   []deliver.Waiting `json:"items"`
}

// List returns the items that wait for a human.
func List(ctx context.Context, store *state.Store, f Filter) (Queue, error) {
	all, err := deliver.ReviewQueue(ctx, store)
	slices.SortStableFunc(all, func(a, b deliver.Waiting) int {
		byUrgency, byConfidence := cmp.Or(cmp.Compare(a.Priority, b.Priority), a.Due.Compare(b.Due)), cmp.Compare(a.Confidence, b.Confidence)
		if f.UnsureFirst {
			return cmp.Or(byConfidence, byUrgency)
		}
		return cmp.Or(byUrgency, byConfidence)
	})
	queue := Queue{Waiting: len(all), Items: []deliver.Waiting{}}
	for _, w := range all {
		if w.Overdue {
			queue.Overdue++
		}
		if (w.Overdue || !f.Overdue) && (f.Limit <= 0 || len(queue.Items) < f.Limit) {
			queue.Items = append(queue.Items, w)
		}
	}
	return queue, err
}
