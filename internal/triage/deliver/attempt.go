package deliver

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// lease is how long an intent stays with a process that has stopped renewing it.
const lease = 10 * time.Second

// attempt makes one attempt at an intent if it is due, and returns its new state.
func (d *Dispatcher) attempt(ctx context.Context, key string) (in state.Intent, claimed bool, err error) {
	if in, claimed, err = d.Store.Claim(ctx, key, lease); !claimed {
		return in, false, err
	}
	release := d.keepLease(ctx, in)
	receipt, failure := d.send(ctx, in)
	release()
	in.Wait = 0
	switch {
	case failure == nil:
		in.Status, in.Detail, in.Destination = state.Done, receipt, d.Destinations.Kind(in.Action)
	case ctx.Err() != nil:
		in.Detail = "interrupted"
	case failure.Temporary && in.Failures+1 < d.Destinations.Retry.Attempts:
		in.Failures, in.Detail, in.Wait = in.Failures+1, failure.Cause, max(failure.Wait, d.Destinations.Retry.Wait(in.Failures+1))
	default:
		in.Failures, in.Detail, in.Status = in.Failures+1, failure.Cause, state.Failed
	}
	// What was delivered is recorded even if the process has been told to stop.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Minute)
	defer cancel()
	return in, true, d.Store.Finish(ctx, in)
}

// keepLease renews the intent's lease until it is released.
func (d *Dispatcher) keepLease(ctx context.Context, in state.Intent) (release func()) {
	done := make(chan struct{})
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for {
			select {
			case <-done:
				return
			case <-time.After(lease / 4):
				_ = d.Store.Renew(ctx, in, lease) // at worst the lease lapses, and the delivery is repeated under its key
			}
		}
	})
	return func() { close(done); renewing.Wait() }
}

func (d *Dispatcher) send(ctx context.Context, in state.Intent) (string, *act.Failure) {
	delivery := act.Delivery{Recorded: in.Recorded, Repeat: in.Attempts > 1}
	if err := json.Unmarshal([]byte(in.Payload), &delivery.Message); err != nil || delivery.Format > act.MessageFormat {
		return "", &act.Failure{Cause: "this action was recorded by a newer evalgate; upgrade and retry it"}
	}
	if !d.canSend(in) {
		return "", &act.Failure{Cause: fmt.Sprintf("it was queued for %s, and this process has no destination for %s; retry it with `--destinations`", in.Destination, in.Action)}
	}
	delivery.Key = in.Key
	return d.Destinations.Send(ctx, delivery)
}

// canSend keeps a forgotten `--destinations` from turning a page into a line in the outbox.
func (d *Dispatcher) canSend(in state.Intent) bool {
	return in.Destination == "outbox" && d.Destinations.Kind(in.Action) != "" || d.Destinations.Configured(in.Action)
}
