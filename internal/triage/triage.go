// Package triage runs the engine that the gate grades on real items: it reads them (ingest), decides
// them (decide), records and delivers their actions (deliver, act, state), and prints the result.
package triage

import (
	"context"
	"errors"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/deliver"
)

// Run triages the input and prints the decisions, as JSON lines or for a person.
func Run(ctx context.Context, c *console.Console, in *Input, decider *decide.Decider, dispatcher *deliver.Dispatcher, asJSON bool) error {
	began := time.Now()
	c.Notef("Using the %s.", decider.Describe())
	var s summary
	items, unread := in.read(ctx, c, &s)
	bar := progress.Start(c.Err, "Deciding", len(items))
	decisions, err := decider.DecideAll(ctx, items, bar)
	if bar.Stop(); err != nil {
		return err
	}
	dispatcher.Progress = progress.Start(c.Err, "Acting", -1)
	err = dispatcher.Dispatch(ctx, decisions...)
	// A shared state has workers to pick up what a crash left.
	if err == nil && dispatcher.Live && !dispatcher.Queue && !dispatcher.Store.Shared() {
		s.resumed, err = dispatcher.Resume(ctx)
	}
	if dispatcher.Progress.Stop(); err != nil {
		return err
	}

	s.add(decisions)
	s.took = time.Since(began)
	if asJSON {
		err = console.WriteJSONLines(c.Out, decisions)
		s.write(c.Err)
	} else {
		err = WriteDecisions(c.Out, decisions, began)
		s.write(c.Out)
	}
	if dispatcher.Live && s.humans > 0 {
		c.Notef("To see what waits for a human, run `evalgate review`.")
	}
	if err = errors.Join(err, unread); err == nil && s.undelivered(dispatcher.Queue) {
		c.Notef("Some actions were not delivered; see `evalgate actions list`.")
		return console.Exit(console.Failed)
	}
	return err
}
