package deliver

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// Resume delivers what earlier runs left pending and this process has a destination for.
func (d *Dispatcher) Resume(ctx context.Context) ([]state.Intent, error) {
	left, err := d.Store.Intents(ctx, state.Pending)
	if err != nil {
		return nil, err
	}
	left = slices.DeleteFunc(left, func(in state.Intent) bool { return in.Wait > maxWait || !d.canSend(in) })
	return left, d.deliver(ctx, left)
}

// Failed lists the failed intents that have one of the names, or all of them for no names. A name is an item's id or the start of a key.
func (d *Dispatcher) Failed(ctx context.Context, names []string) ([]state.Intent, error) {
	const shortestKey = 6 // so that an item's id, such as 12, is not taken for the start of a key
	failed, err := d.Store.Intents(ctx, state.Failed)
	if err != nil || len(names) == 0 {
		return failed, err
	}
	found := map[string]bool{}
	failed = slices.DeleteFunc(failed, func(in state.Intent) bool {
		named := false
		for _, name := range names {
			if in.ItemID == name || len(name) >= shortestKey && strings.HasPrefix(in.Key, name) {
				named, found[name] = true, true
			}
		}
		return !named
	})
	var errs diag.List
	for _, name := range names {
		if !found[name] {
			errs.Add(fmt.Errorf("no failed action has the key or item %q; see `evalgate actions list`", name))
		}
	}
	return failed, errs.Err()
}

// Retry gives failed intents a new round of attempts, under their old keys, and updates them in place.
func (d *Dispatcher) Retry(ctx context.Context, failed []state.Intent) error {
	err := d.Store.Record(ctx, func(r *state.Recorder) error {
		for i := range failed {
			if err := r.Retry(ctx, failed[i].Key); err != nil {
				return err
			}
			failed[i].Status = state.Pending
		}
		return nil
	})
	if err != nil || d.Queue {
		return err
	}
	return d.deliver(ctx, failed)
}
