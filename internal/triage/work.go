package triage

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/triage/state"
)

// Shift says how a worker works.
type Shift struct {
	Concurrency int
	UntilEmpty  bool         // stop once nothing is pending
	Log         *slog.Logger // gets a line for each attempt
}

// Work delivers pending intents until ctx ends. Attempts under way are finished first.
func (a *Actor) Work(ctx context.Context, shift Shift) error {
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	if shift.UntilEmpty {
		watching.Go(func() { a.awaitEmpty(ctx); stop() })
	}
	attempt := func(ctx context.Context, key string) (state.Intent, error) {
		in, tried, err := a.attempt(ctx, key)
		if tried && err == nil {
			shift.Log.Info(in.Status, "action", in.Action, "item", in.ItemID, "key", in.Key, "attempt", in.Attempts, "detail", in.Detail)
		}
		return in, err
	}
	if a.Store.Shared() {
		const forTheDatabase = 3 * time.Second
		return a.Store.Work(ctx, state.Worker{
			Concurrency: shift.Concurrency, Longest: a.Routes.Longest(shift.Concurrency) + forTheDatabase, Attempt: attempt, Log: slog.New(warnings{shift.Log.Handler()}),
		})
	}
	// On one machine the table of intents is queue enough.
	for ctx.Err() == nil {
		pending, err := a.Store.Intents(ctx, state.Pending)
		var group errgroup.Group
		group.SetLimit(shift.Concurrency)
		for _, in := range pending {
			if in.Wait == 0 && ctx.Err() == nil {
				group.Go(func() error {
					_, err := attempt(context.WithoutCancel(ctx), in.Key)
					return err
				})
			}
		}
		if err = errors.Join(err, group.Wait()); err != nil && ctx.Err() == nil {
			return err
		}
		pause(ctx)
	}
	return nil
}

func (a *Actor) awaitEmpty(ctx context.Context) {
	for ctx.Err() == nil {
		if pending, err := a.Store.AnyPending(ctx); err == nil && !pending {
			return
		}
		pause(ctx)
	}
}

func pause(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(250 * time.Millisecond):
	}
}

// warnings passes on only River's warnings and errors.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
