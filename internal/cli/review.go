package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/config/live"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/review"
	"github.com/evalgate/evalgate/internal/triage/state"
)

type reviewCommand struct {
	List    listReviewCommand    `cmd:"" default:"withargs" help:"List the items that wait for a human. This is the default."`
	Resolve resolveReviewCommand `cmd:"" help:"Label items in the review queue, and take the resulting actions."`
}

type listReviewCommand struct {
	Sort    string `enum:"urgent,unsure" default:"urgent" help:"The order: urgent (by priority) or unsure (lowest confidence first)."`
	Overdue bool   `help:"Only the items that are past their SLA."`
	Limit   uint   `placeholder:"N" help:"Only the first N."`
	JSON    bool   `help:"Print a line of JSON for each, with its whole text."`

	stateFlag `embed:""`
}

func (*listReviewCommand) Help() string {
	return `Examples:

  evalgate review
  evalgate review list --sort unsure --limit 20
  evalgate review --overdue --json`
}

func (l *listReviewCommand) Run(ctx context.Context, c *console.Console) error {
	store, err := state.OpenExisting(ctx, l.State)
	if err != nil {
		return err
	}
	defer store.Close()
	queue, err := review.List(ctx, store, review.Filter{UnsureFirst: l.Sort == "unsure", Overdue: l.Overdue, Limit: int(l.Limit)})
	switch {
	case err != nil:
		return err
	case l.JSON:
		return console.WriteJSONLines(c.Out, queue.Items)
	case queue.Waiting == 0:
		c.Notef("Nothing waits for a human. Only a run with `--live` adds to the queue.")
		return nil
	}
	defer c.Notef("%s waiting, %s overdue. Resolve with `evalgate review resolve ITEM=LABEL --live`.", text.Count(queue.Waiting, "item"), text.Grouped(queue.Overdue))
	return triage.WriteWaiting(c.Out, queue.Items)
}

type resolveReviewCommand struct {
	correctionFlags `embed:""`

	Incident bool   `help:"Give the same label to the waiting items that are grouped with these."`
	NewLabel bool   `help:"Allow a label that the rules have no points for. It scores 0."`
	Out      string `placeholder:"FILE" help:"Also add the items to this .yaml or .jsonl file, as cases for the gate."`
	JSON     bool   `help:"Print a line of JSON for each item."`
	Queue    bool   `help:"Leave the delivery to 'evalgate worker'."`

	rulesFlags  `embed:""`
	actingFlags `embed:""`
}

func (*resolveReviewCommand) Help() string {
	return `The rules run again with your label, and each action that the item has not had yet is taken once.
Pass the --suite or --rules and the --destinations that it was triaged with. Without --live, nothing changes.

Examples:

  evalgate review resolve T-1042=spam --live
  evalgate review resolve T-1043=outage --urgency critical --out fixtures/triage/production.yaml --live`
}

func (r *resolveReviewCommand) Run(ctx context.Context, c *console.Console) error {
	corrections, correctionsErr := r.read()
	rules, err := live.Rules(r.Config, r.Suite, r.Rules)
	if err = errors.Join(correctionsErr, err, r.State.MustExist()); err != nil {
		return err
	}
	dispatcher, err := r.dispatcher(ctx, rules, r.Queue)
	if err != nil {
		return err
	}
	defer dispatcher.Store.Close()
	resolved, added, err := review.Resolve(ctx, dispatcher, review.Request{Corrections: corrections, Incident: r.Incident, NewLabel: r.NewLabel, CasesFile: r.Out})
	if err != nil {
		return err
	}
	if r.JSON {
		err = console.WriteJSONLines(c.Out, resolved)
	} else {
		err = triage.WriteDecisions(c.Out, resolved, time.Now())
	}
	if !dispatcher.Live {
		c.Notef("Dry run: pass `--live` to resolve %s.", text.Count(len(resolved), "item"))
		return err
	}
	if c.Notef("Resolved %s.", text.Count(len(resolved), "item")); r.Out != "" {
		c.Notef("Added %s to %s. Names and addresses are not masked, so read it before you commit.", text.Count(added, "case"), r.Out)
	}
	undelivered := func(d *decide.Decision) bool { return d.Has(decide.Failed) || d.Has(decide.Queued) && !r.Queue }
	if err == nil && slices.ContainsFunc(resolved, undelivered) {
		c.Notef("Some actions were not delivered; see `evalgate actions list`.")
		return console.Exit(console.Failed)
	}
	return err
}
