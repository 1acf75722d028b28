// Package parallel does work concurrently without changing its result.
package parallel

import (
	"cmp"
	"context"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// InOrder works on batches on all cores while the next are read, and collects
// them in the order read, so that results do not depend on the number of cores.
// Only a few batches are in memory at once. collect returns false to stop.
func InOrder[In, Out any](ctx context.Context, batches iter.Seq[In], work func(In) Out, collect func(Out) bool) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	pending := make(chan chan Out, runtime.GOMAXPROCS(0)+1)
	go func() {
		defer close(pending)
		for batch := range batches {
			if reading.Err() != nil {
				return
			}
			done := make(chan Out, 1)
			pending <- done
			go func() { done <- work(batch) }()
		}
	}()
	for done := range pending {
		if out := <-done; reading.Err() == nil && !collect(out) {
			stop()
		}
	}
	return ctx.Err()
}

// Each calls do for the numbers below count, limit at a time, and starts no more after an error.
// Calls that are under way finish, since they may be paid for.
func Each(ctx context.Context, count, limit int, do func(i int) error) error {
	group, starting := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for i := 0; i < count && starting.Err() == nil; i++ {
		group.Go(func() error { return do(i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
