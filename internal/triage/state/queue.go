package state

import (
	"context"
	"database/sql"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
)

const queueName = "evalgate"

// job wakes a worker. It carries nothing: the table of intents says what there is to do.
type job struct{}

func (job) Kind() string { return "evalgate_action" }

func (s *Store) openQueue(ctx context.Context) error {
	quiet := slog.New(slog.DiscardHandler)
	migrator, err := rivermigrate.New(riverdatabasesql.New(s.db), &rivermigrate.Config{Logger: quiet})
	if err != nil {
		return err
	}
	// River's steps need transactions of their own. This one only holds the lock.
	err = s.exclusive(ctx, schemaLock, func(*sql.Tx) error {
		_, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
		return err
	})
	if err == nil {
		s.queue, err = river.NewClient(riverdatabasesql.New(s.db), &river.Config{Logger: quiet})
	}
	return err
}

// announce adds a job in the transaction that records new intents.
func (s *Store) announce(ctx context.Context, tx *sql.Tx) (err error) {
	if s.queue != nil {
		_, err = s.queue.InsertTx(ctx, tx, job{}, &river.InsertOpts{Queue: queueName})
	}
	return err
}

// Subscribe returns a channel that receives when any process records intents in a shared store.
func (s *Store) Subscribe(ctx context.Context, log *slog.Logger) (wake <-chan struct{}, stop func(), err error) {
	announced := make(chan struct{}, 1)
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(func(context.Context, *river.Job[job]) error {
		select {
		case announced <- struct{}{}:
		default:
		}
		return nil
	}))
	client, err := river.NewClient(riverdatabasesql.New(s.db), &river.Config{
		Queues: map[string]river.QueueConfig{queueName: {MaxWorkers: 10}}, Workers: workers, Logger: slog.New(warnings{log.Handler()}),
		PollOnly: true, FetchPollInterval: 250 * time.Millisecond,
	})
	if err == nil {
		err = client.Start(context.WithoutCancel(ctx))
	}
	return announced, func() {
		// River retries for a long time if the database is gone.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		_ = client.Stop(ctx) // an unfinished job loses nothing
	}, s.fault(err)
}

// warnings passes on only River's warnings and errors.
type warnings struct{ slog.Handler }

func (warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
