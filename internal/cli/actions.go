package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
	"github.com/evalgate/evalgate/internal/triage/deliver"
	"github.com/evalgate/evalgate/internal/triage/state"
)

type actionsCommand struct {
	List  listActionsCommand  `cmd:"" help:"List the actions that failed or are pending."`
	Retry retryActionsCommand `cmd:"" help:"Try failed actions again."`
}

type listActionsCommand struct {
	Status []string `enum:"failed,pending,done,grouped" default:"failed,pending" help:"The statuses to list: failed, pending, done or grouped."`
	JSON   bool     `help:"Print a line of JSON for each."`

	stateFlag `embed:""`
}

func (*listActionsCommand) Help() string {
	return `Examples:

  evalgate actions list
  evalgate actions list --status done --json`
}

func (l *listActionsCommand) Run(ctx context.Context, c *console.Console) error {
	store, err := state.OpenExisting(ctx, l.State)
	if err != nil {
		return err
	}
	defer store.Close()
	var listed []state.Intent
	for _, status := range l.Status {
		some, err := store.Intents(ctx, status)
		if err != nil {
			return err
		}
		listed = append(listed, some...)
	}
	switch {
	case l.JSON:
		return console.WriteJSONLines(c.Out, listed)
	case len(listed) == 0:
		c.Notef("No action is %s.", strings.Join(l.Status, " or "))
		return nil
	}
	return triage.WriteIntents(c.Out, listed)
}

type retryActionsCommand struct {
	Keys  []string `arg:"" optional:"" name:"key" help:"The start of an action's key, or an item's id (default: all that failed)."`
	Queue bool     `help:"Leave the delivery to 'evalgate worker'."`

	deliveryFlags `embed:""`
	liveFlag      `embed:""`
}

func (*retryActionsCommand) Help() string {
	return `Each action keeps its idempotency key. Without --live, this lists what would be tried.

Examples:

  evalgate actions retry --destinations destinations.yaml --live
  evalgate actions retry 5f0c2a9e --destinations destinations.yaml --live`
}

func (r *retryActionsCommand) Run(ctx context.Context, c *console.Console) error {
	if err := r.State.MustExist(); err != nil {
		return err
	}
	dispatcher, err := deliver.Open(ctx, r.options(r.Live, r.Queue))
	if err != nil {
		return err
	}
	defer dispatcher.Store.Close()
	failed, err := dispatcher.Failed(ctx, r.Keys)
	switch {
	case err != nil:
		return err
	case len(failed) == 0:
		c.Notef("No action has failed.")
		return nil
	case !dispatcher.Live:
		c.Notef("Dry run: pass `--live` to retry %s.", text.Count(len(failed), "action"))
		return triage.WriteIntents(c.Out, failed)
	}
	if err = dispatcher.Retry(ctx, failed); err == nil {
		err = triage.WriteIntents(c.Out, failed)
	}
	if err == nil && !r.Queue && slices.ContainsFunc(failed, func(in state.Intent) bool { return in.Status != state.Done }) {
		return console.Exit(console.Failed)
	}
	return err
}
