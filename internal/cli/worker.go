package cli

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/triage/deliver"
)

type workerCommand struct {
	Concurrency int  `default:"8" help:"How many deliveries to make at once."`
	UntilEmpty  bool `help:"Stop once no action is pending."`

	deliveryFlags `embed:""`
}

func (*workerCommand) Help() string {
	return `A worker delivers the actions that 'evalgate triage --live --queue' has recorded. With a PostgreSQL state,
any number of workers on any number of machines share them. An interrupt lets the deliveries under way finish.

Examples:

  evalgate worker --state postgres://evalgate@db.internal/evalgate --destinations destinations.yaml
  evalgate worker --until-empty`
}

func (w *workerCommand) Run(ctx context.Context, c *console.Console) error {
	if w.Concurrency < 1 || w.Concurrency > 1000 {
		return errors.New("`--concurrency` must be from 1 to 1000")
	}
	dispatcher, err := deliver.Open(ctx, w.options(true, false))
	if err != nil {
		return err
	}
	defer dispatcher.Store.Close()
	log := slog.New(slog.NewTextHandler(noteWriter{c}, nil))
	log.Info("working", "concurrency", w.Concurrency)
	return dispatcher.Work(ctx, deliver.WorkerOptions{Concurrency: w.Concurrency, UntilEmpty: w.UntilEmpty, Log: log})
}

// noteWriter makes each write a safe line.
type noteWriter struct{ c *console.Console }

func (n noteWriter) Write(line []byte) (int, error) {
	n.c.Notef("%s", strings.TrimSpace(string(line)))
	return len(line), nil
}
