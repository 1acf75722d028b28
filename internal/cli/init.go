package cli

import (
	"context"

	"github.com/evalgate/evalgate/internal/cli/setup"
	"github.com/evalgate/evalgate/internal/console"
)

type initCommand struct{}

func (initCommand) Help() string {
	return `Looks in the current folder for labelled cases, predictions, rules, models, workflows, transcripts,
scenarios and promptfoo tests. Writes evalgate.yaml with minimum scores just under the current ones, a GitHub
workflow and, for scenarios, an adapter that runs your agent. It has git ignore the reports, and overwrites nothing.

Examples:

  evalgate init && evalgate run
  cd services/triage && evalgate init`
}

func (initCommand) Run(ctx context.Context, c *console.Console) error { return setup.Run(ctx, c.Out) }
