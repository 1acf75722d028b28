package cli

import (
	"context"
	"errors"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/triage"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

type triageCommand struct {
	Paths     []string `arg:"" optional:"" name:"path" help:"Files or folders of tickets, mail and logs; - for standard input."`
	Text      []string `sep:"none" help:"A ticket's text. May be repeated."`
	Requester string   `placeholder:"ADDRESS" help:"Who sent the --text."`
	JSON      bool     `help:"Print a line of JSON for each item, in the order read."`
	Format    string   `enum:",tickets,mail,mbox,log,text" default:"" placeholder:"KIND" help:"Read every input as tickets, mail, mbox, log or text, instead of detecting the format."`
	Dates     string   `enum:",dmy,mdy,ymd" default:"" placeholder:"ORDER" help:"How to read a date such as 03/04/26: dmy, mdy or ymd."`
	Zone      string   `placeholder:"NAME" help:"The time zone for times that have none, such as Europe/Berlin or Local (default: UTC)."`
	Queue     bool     `help:"With --live, record the actions and leave them to 'evalgate worker'."`

	engineFlags `embed:""`
}

func (*triageCommand) Help() string {
	return `No action is taken without --live. If OPENAI_API_KEY or ANTHROPIC_API_KEY is set, that provider
classifies, unless --provider or --suite says otherwise. The exit status is 1 if an action failed, and 2 if a path could not be read.

Examples:

  evalgate triage fixtures/inbox
  evalgate triage --text "Checkout is down for all customers" --json
  kubectl logs deploy/api | evalgate triage --suite triage --destinations destinations.yaml --live`
}

func (t *triageCommand) Run(ctx context.Context, c *console.Console) error {
	input := &triage.Input{Paths: t.Paths, Text: t.Text, Requester: t.Requester, Zone: t.Zone,
		Options: ingest.Options{Format: t.Format, Dates: ingest.Dates{Order: t.Dates}, Stdin: c.In, Exclude: t.State.Folder()}}
	decider, err := t.decider()
	if err := errors.Join(input.Check(), err); err != nil {
		return err
	}
	input.Fields = decider.Rules.Fields()
	dispatcher, err := t.dispatcher(ctx, decider.Rules, t.Queue)
	if err != nil {
		return err
	}
	defer dispatcher.Store.Close()
	return triage.Run(ctx, c, input, decider, dispatcher, t.JSON)
}
