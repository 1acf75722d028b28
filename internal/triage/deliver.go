package triage

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/state"
)

const (
	// lease is how long an intent stays with a process that has stopped renewing it.
	lease = 10 * time.Second
	// patience is the longest that Settle waits for a next attempt. Past it, the intent stays pending.
	patience = 90 * time.Second
	// perAction is how many deliveries of one action Settle makes at once.
	perAction = 4
)

// Settle delivers the intents, the most urgent first, retrying with backoff, and
// updates them in place. A slow destination does not hold up the others.
func (a *Actor) Settle(ctx context.Context, intents []state.Intent) error {
	byAction := map[string][]*state.Intent{}
	for i := range intents {
		byAction[intents[i].Action] = append(byAction[intents[i].Action], &intents[i])
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, list := range byAction {
		slices.SortStableFunc(list, func(a, b *state.Intent) int { return cmp.Compare(a.Priority, b.Priority) })
		slots := make(chan struct{}, perAction)
		group.Go(func() error {
			for i := 0; i < len(list) && ctx.Err() == nil; i++ {
				slots <- struct{}{}
				group.Go(func() error { return a.pursue(ctx, list[i], slots) })
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// pursue sees one intent through. It starts with a slot, and holds none while it waits.
func (a *Actor) pursue(ctx context.Context, in *state.Intent, slots chan struct{}) error {
	for {
		now, tried, err := a.attempt(ctx, in.Key)
		<-slots
		if err != nil {
			return err
		}
		if *in = now; in.Status != state.Pending || in.Wait > patience {
			a.Progress.Add(1)
			return nil
		}
		wait := in.Wait
		if !tried { // another process has it, and may finish at any moment
			wait = min(wait, 250*time.Millisecond)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
		}
		slots <- struct{}{}
	}
}

// attempt makes one attempt at an intent if it is due, and returns it as it then stands.
func (a *Actor) attempt(ctx context.Context, key string) (in state.Intent, tried bool, err error) {
	if in, tried, err = a.Store.Claim(ctx, key, lease); !tried {
		in.Payload = ""
		return in, false, err
	}
	release := a.hold(ctx, in)
	receipt, failure := a.send(ctx, in)
	release()
	in.Payload, in.Wait = "", 0
	switch {
	case failure == nil:
		in.Status, in.Detail, in.Destination = state.Done, receipt, a.Routes.Kind(in.Action)
	case ctx.Err() != nil:
		in.Detail = "interrupted"
	case failure.Temporary && in.Failures+1 < a.Routes.Retry.Attempts:
		in.Failures, in.Detail, in.Wait = in.Failures+1, failure.Cause, max(failure.Wait, a.Routes.Retry.Wait(in.Failures+1))
	default:
		in.Failures, in.Detail, in.Status = in.Failures+1, failure.Cause, state.Failed
	}
	// What was delivered is written down even if the process has been told to stop.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Minute)
	defer cancel()
	return in, true, a.Store.Finish(ctx, in)
}

// hold renews the intent's lease until it is released.
func (a *Actor) hold(ctx context.Context, in state.Intent) (release func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 4):
				_ = a.Store.Renew(ctx, in, lease) // at worst the lease lapses, and the delivery is repeated under its key
			}
		}
	})
	return func() { close(done); renewing.Wait() }
}

func (a *Actor) send(ctx context.Context, in state.Intent) (string, *act.Failure) {
	d := act.Delivery{Recorded: in.Recorded, Repeat: in.Attempts > 1}
	if err := json.Unmarshal([]byte(in.Payload), &d.Message); err != nil || d.Format > act.MessageFormat {
		return "", &act.Failure{Cause: "this action was recorded by a newer evalgate; upgrade and retry it"}
	}
	// A forgotten flag must not turn a page into a line in a file.
	if in.Destination != "outbox" && !a.Routes.Chosen(in.Action) {
		return "", &act.Failure{Cause: fmt.Sprintf("it is meant for %s, and this process has no destination for %s; retry it with --destinations", in.Destination, in.Action)}
	}
	d.Key = in.Key
	return a.Routes.Send(ctx, d)
}

// Resume settles what earlier runs left pending and this process has a destination for.
func (a *Actor) Resume(ctx context.Context) ([]state.Intent, error) {
	left, err := a.Store.Intents(ctx, state.Pending)
	if err != nil {
		return nil, err
	}
	left = slices.DeleteFunc(left, func(in state.Intent) bool {
		return in.Wait > patience || in.Destination != "outbox" && !a.Routes.Chosen(in.Action)
	})
	return left, a.Settle(ctx, left)
}

// Retry gives failed intents a new round of attempts, under their old keys, and updates them in place.
func (a *Actor) Retry(ctx context.Context, failed []state.Intent) error {
	err := a.Store.Record(ctx, func(r *state.Recorder) error {
		for i := range failed {
			if err := r.Revive(ctx, failed[i].Key); err != nil {
				return err
			}
			failed[i].Status = state.Pending
		}
		return nil
	})
	if err != nil || a.Queue {
		return err
	}
	return a.Settle(ctx, failed)
}
