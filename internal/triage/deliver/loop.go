package deliver

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/triage/state"
)

// loop is the one delivery loop. It lists pending intents, attempts those that are due, the
// most urgent first, and lists again. The leases in the state keep processes from overlapping.
type loop struct {
	list       func(context.Context) ([]state.Intent, error) // the most urgent first
	attempt    func(ctx context.Context, key string) error
	total      int // attempts at once
	perAction  int // so that a slow destination does not hold up the others
	poll       time.Duration
	wake       <-chan struct{} // optional: lists again before the next poll
	untilEmpty bool

	due     map[string][]state.Intent // by action
	running map[string]string         // the action, by key
	busy    map[string]int            // by action
}

type outcome struct {
	key string
	err error
}

// run returns once the attempts under way have finished.
func (l *loop) run(ctx context.Context) (err error) {
	l.running, l.busy = map[string]string{}, map[string]int{}
	finished := make(chan outcome)
	defer func() {
		for range l.running {
			err = cmp.Or(err, (<-finished).err)
		}
	}()
	var nextPoll <-chan time.Time
	for stale := true; ctx.Err() == nil; {
		if stale {
			began := time.Now()
			pending, err := l.list(ctx)
			if err != nil || l.untilEmpty && len(pending) == 0 {
				return err
			}
			stale, nextPoll = false, time.After(max(l.plan(pending), 10*time.Since(began))) // a long backlog is listed less often
		}
		for in, ok := l.next(); ok; in, ok = l.next() {
			go func() { finished <- outcome{in.Key, l.attempt(ctx, in.Key)} }()
		}
		select {
		case o := <-finished:
			l.busy[l.running[o.key]]--
			if delete(l.running, o.key); o.err != nil {
				return o.err
			}
			stale = len(l.running) == 0
		case <-nextPoll:
			stale = true
		case <-l.wake:
			stale = true
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

// plan keeps the intents that are due, and returns how soon to list again.
func (l *loop) plan(pending []state.Intent) time.Duration {
	wait := l.poll
	l.due = map[string][]state.Intent{}
	for _, in := range pending {
		if in.Wait > 0 {
			wait = min(wait, in.Wait)
		} else if l.running[in.Key] == "" {
			l.due[in.Action] = append(l.due[in.Action], in)
		}
	}
	return wait
}

// next marks as running the most urgent intent for which there is room.
func (l *loop) next() (in state.Intent, ok bool) {
	for action, due := range l.due {
		if len(due) > 0 && len(l.running) < l.total && l.busy[action] < l.perAction && (!ok || due[0].Priority < in.Priority) {
			in, ok = due[0], true
		}
	}
	if ok {
		l.due[in.Action], l.running[in.Key] = l.due[in.Action][1:], in.Action
		l.busy[in.Action]++
	}
	return in, ok
}

const (
	pollInterval = 250 * time.Millisecond
	// maxWait is the longest that a command waits for a next attempt. Past it, the intent stays pending.
	maxWait = 90 * time.Second
)

// deliver attempts the intents until each is done, has failed or is over maxWait from its next attempt, and updates them in place.
func (d *Dispatcher) deliver(ctx context.Context, intents []state.Intent) error {
	ours := map[string]bool{}
	for _, in := range intents {
		ours[in.Key] = true
	}
	l := loop{
		total: math.MaxInt, perAction: 4, poll: pollInterval, untilEmpty: true,
		list: func(ctx context.Context) ([]state.Intent, error) {
			pending, err := d.Store.Intents(ctx, state.Pending)
			return slices.DeleteFunc(pending, func(in state.Intent) bool { return !ours[in.Key] || in.Wait > maxWait }), err
		},
		attempt: func(ctx context.Context, key string) error {
			in, claimed, err := d.attempt(ctx, key)
			if claimed && in.Status != state.Pending {
				d.Progress.Add(1)
			}
			return err
		},
	}
	err := l.run(ctx)
	for i := 0; err == nil && i < len(intents); i++ {
		intents[i], err = d.Store.Intent(ctx, intents[i].Key)
	}
	return err
}
