package process

import (
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

// Command is a user's program that answers each line of JSON with a line of JSON.
type Command struct {
	Args    []string
	Dir     string
	Env     []string      // added to the environment
	Workers int           // processes; at least 1 is used
	Timeout time.Duration // for an answer
	Startup time.Duration // added for a process's first answer
	Example string        // the form of an answer, for errors: {"id": …, "label": …}

	mu    sync.Mutex
	trace string
}

// A program that answers nothing is given up on, sooner if each try costs the time limit.
const (
	crashesInARow = 10
	hangsInARow   = 3
)

// Serve starts one Program and has it do jobs. If the program fails, Serve returns the jobs that are left,
// beginning with the one that it failed on, and a *Fault. Any other error stops all workers.
type Serve func(ctx context.Context, jobs []int) (left []int, err error)

// Run deals the jobs 0 to count-1 to the workers, and keeps a process going for each. A fault
// goes to fail with the job in hand, which is never tried again: a second try could hide it.
func (c *Command) Run(ctx context.Context, count int, serve Serve, fail func(job int, err error)) error {
	group, ctx := errgroup.WithContext(ctx)
	workers := max(1, c.Workers)
	for worker := range min(workers, count) {
		var jobs []int
		for job := worker; job < count; job += workers {
			jobs = append(jobs, job)
		}
		group.Go(func() error { return work(ctx, jobs, serve, fail) })
	}
	return group.Wait()
}

func work(ctx context.Context, jobs []int, serve Serve, fail func(int, error)) error {
	for crashes, hangs := 0, 0; len(jobs) > 0; {
		left, err := serve(ctx, jobs)
		fault, isFault := err.(*Fault) //nolint:errorlint // a wrapped one is the caller's way to stop
		if ctx.Err() != nil {
			return ctx.Err()
		} else if !isFault {
			return err
		}
		if fault.answered {
			crashes, hangs = 0, 0
		}
		if fault.hung {
			hangs++
		} else {
			crashes++
		}
		fail(left[0], fault)
		if jobs = left[1:]; crashes == crashesInARow || hangs == hangsInARow {
			for _, job := range jobs {
				fail(job, fmt.Errorf("not asked, after %d failures in a row: %w", crashes+hangs, fault))
			}
			break
		}
	}
	return nil
}

// Trace is the end of stderr at the first fault, if any, once Run has returned.
func (c *Command) Trace() string { return c.trace }
