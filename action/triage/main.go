// Command triage is the Action's triage mode. It is apart from cmd/eval so that the gate does
// not build it, and from cmd/evalgate so that it builds no database.
package main

import (
	"context"
	"os"

	"github.com/evalgate/evalgate/internal/config/live"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/githubrunner"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/issuelabel"
)

type actionCommand struct{}

func (actionCommand) Run(ctx context.Context, c *console.Console) error {
	load := func(config, suite string) (*decide.Decider, error) {
		return live.Decider(config, suite, decide.Options{})
	}
	return console.Exit(issuelabel.Action(ctx, githubrunner.New(c), load))
}

func main() {
	os.Exit(console.Main(&struct {
		Action actionCommand `cmd:"" help:"Label an issue, with the inputs of action.yml."`
	}{}))
}
