package deliver

import (
	"context"
	"log/slog"
	"time"
)

// WorkerOptions configures Work.
type WorkerOptions struct {
	Concurrency int
	UntilEmpty  bool         // stop once nothing is pending
	Log         *slog.Logger // gets a line for each attempt
}

// Work delivers pending intents until ctx ends. Attempts under way are finished first.
func (d *Dispatcher) Work(ctx context.Context, o WorkerOptions) error {
	l := loop{
		total: o.Concurrency, perAction: o.Concurrency, poll: pollInterval, untilEmpty: o.UntilEmpty,
		list: d.Store.NextPending,
		attempt: func(ctx context.Context, key string) error {
			in, claimed, err := d.attempt(context.WithoutCancel(ctx), key)
			if claimed && err == nil {
				o.Log.Info(in.Status, "action", in.Action, "item", in.ItemID, "key", in.Key, "attempt", in.Attempts, "detail", in.Detail)
			}
			return err
		},
	}
	if d.Store.Shared() {
		wake, stop, err := d.Store.Subscribe(ctx, o.Log)
		if err != nil {
			return err
		}
		defer stop()
		// River announces new intents, so polling only has to find lapsed leases and work announced to another worker.
		l.wake, l.poll = wake, 2*time.Second
	}
	for {
		err := l.run(ctx)
		if ctx.Err() != nil {
			return nil
		} else if err == nil || !d.Store.Shared() {
			return err
		}
		o.Log.Warn("the database failed; trying again", "error", err) // a server may be restarting
		select {
		case <-ctx.Done():
		case <-time.After(l.poll):
		}
	}
}
