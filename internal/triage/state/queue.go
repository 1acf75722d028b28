package state

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
)

const queueName = "evalgate"

// job tells a worker which intent to look at. The intent's row stays the truth,
// so a job that runs twice does no harm.
type job struct {
	Key string `json:"key"`
}

func (job) Kind() string { return "evalgate_action" }

func (s *Store) openQueue(ctx context.Context) error {
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(riverdatabasesql.New(s.db), &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return err
	}
	// River's steps need transactions of their own. This one only holds the lock.
	err = s.alone(ctx, schemaLock, func(*sql.Tx) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
	if err == nil {
		s.queue, err = river.NewClient(riverdatabasesql.New(s.db), &river.Config{Logger: quiet})
	}
	return err
}

// enqueue adds a job for each intent in the transaction that records it, so neither exists without the other.
func (s *Store) enqueue(ctx context.Context, tx *sql.Tx, intents []Intent) error {
	if s.queue == nil || len(intents) == 0 {
		return nil
	}
	jobs := make([]river.InsertManyParams, len(intents))
	for i, in := range intents {
		// River's attempts are spent only on crashes and database faults.
		jobs[i] = river.InsertManyParams{Args: job{in.Key}, InsertOpts: &river.InsertOpts{Queue: queueName, Priority: min(max(in.Priority, 1), 4), MaxAttempts: 10_000}}
	}
	_, err := s.queue.InsertManyTx(ctx, tx, jobs)
	return err
}

// Worker takes jobs from a shared store.
type Worker struct {
	Concurrency int
	Longest     time.Duration // that Attempt may take; a job held longer belongs to a dead worker
	Attempt     func(ctx context.Context, key string) (Intent, error)
	Log         *slog.Logger
}

// Work runs jobs until ctx ends, and then waits for those under way.
func (s *Store) Work(ctx context.Context, w Worker) error {
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(ctx context.Context, j *river.Job[job]) error {
		in, err := w.Attempt(ctx, j.Args.Key)
		if err == nil && in.Status == Pending {
			return river.JobSnooze(in.Wait)
		}
		return err
	}))
	client, err := river.NewClient(riverdatabasesql.New(s.db), &river.Config{
		Queues: map[string]river.QueueConfig{queueName: {MaxWorkers: w.Concurrency}}, Workers: workers, Logger: w.Log,
		JobTimeout: w.Longest, RescueStuckJobsAfter: w.Longest, RetryPolicy: soon{},
		PollOnly: true, FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 250 * time.Millisecond,
	})
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	if err != nil {
		return s.fault(err)
	}
	<-ctx.Done()
	// River retries for a long time if the database is gone.
	stopping, cancel := context.WithTimeout(context.WithoutCancel(ctx), w.Longest+10*time.Second)
	defer cancel()
	return s.fault(client.Stop(stopping))
}

// soon is the retry policy for jobs whose worker died or lost the database. A destination's backoff is in the intent.
type soon struct{}

func (soon) NextRetry(j *rivertype.JobRow) time.Time {
	return time.Now().Add(time.Duration(min(j.Attempt, 60)) * time.Second)
}
