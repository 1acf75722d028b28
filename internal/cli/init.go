package cli

import (
	"context"

	"github.com/evalgate/evalgate/internal/cli/setup"
	"github.com/evalgate/evalgate/internal/console"
)

type initCommand struct{}

func (initCommand) Help() string {
	return `Looks in the current folder for labelled cases, predictions, rules, models, workflows and
transcripts. Writes evalgate.yaml with minimum scores just under the current ones, and a GitHub workflow,
and has git ignore the reports. It overwrites nothing.

Examples:

  evalgate init && evalgate run
  cd services/triage && evalgate init`
}

func (initCommand) Run(ctx context.Context, c *console.Console) error { return setup.Run(ctx, c.Out) }
