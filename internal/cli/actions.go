package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
	"github.com/evalgate/evalgate/internal/triage/state"
)

type actionsCommand struct {
	List  listActionsCommand  `cmd:"" help:"List the actions that failed or are pending."`
	Retry retryActionsCommand `cmd:"" help:"Try failed actions again."`
}

type listActionsCommand struct {
	Status []string `enum:"failed,pending,done" default:"failed,pending" help:"Which to list, of failed, pending and done."`
	JSON   bool     `help:"Print a line of JSON for each."`

	stateFlag `embed:""`
}

func (*listActionsCommand) Help() string {
	return `Examples:

  evalgate actions list
  evalgate actions list --status done --json`
}

func (l *listActionsCommand) Run(ctx context.Context, c *console.Console) error {
	store, err := l.existing(ctx)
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
		return writeJSONLines(c, listed)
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
	if err := r.mustExist(); err != nil {
		return err
	}
	r.forWorkers = r.Queue
	actor, err := r.open(ctx, bool(r.Live))
	if err != nil {
		return err
	}
	defer actor.Store.Close()
	failed, err := actor.Store.Intents(ctx, state.Failed)
	if err == nil {
		failed, err = r.chosen(failed)
	}
	switch {
	case err != nil:
		return err
	case len(failed) == 0:
		c.Notef("No action has failed.")
		return nil
	case !actor.Live:
		c.Notef("Dry run: give --live to retry %s.", text.Count(len(failed), "action"))
		return triage.WriteIntents(c.Out, failed)
	}
	if err = actor.Retry(ctx, failed); err == nil {
		err = triage.WriteIntents(c.Out, failed)
	}
	if err == nil && !r.Queue && slices.ContainsFunc(failed, func(in state.Intent) bool { return in.Status != state.Done }) {
		return console.Exit(console.Failed)
	}
	return err
}

func (r *retryActionsCommand) chosen(failed []state.Intent) ([]state.Intent, error) {
	const shortestKey = 6 // so that an item's id, such as 12, is not taken for the start of a key
	names := func(in state.Intent, name string) bool {
		return in.ItemID == name || len(name) >= shortestKey && strings.HasPrefix(in.Key, name)
	}
	var errs diag.List
	for _, name := range r.Keys {
		if !slices.ContainsFunc(failed, func(in state.Intent) bool { return names(in, name) }) {
			errs.Add(fmt.Errorf("no failed action has the key or item %q; see 'evalgate actions list'", name))
		}
	}
	return slices.DeleteFunc(failed, func(in state.Intent) bool {
		return len(r.Keys) > 0 && !slices.ContainsFunc(r.Keys, func(name string) bool { return names(in, name) })
	}), errs.Err()
}
