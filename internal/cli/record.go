package cli

import (
	"context"
	"errors"

	"github.com/evalgate/evalgate/internal/agent/mcp/recorder"
	"github.com/evalgate/evalgate/internal/console"
)

// runFlags say which run a recording belongs to.
type runFlags struct {
	RunID string `name:"run" env:"EVALGATE_RUN" placeholder:"ID" help:"The run that the recording belongs to. By default, the servers of one agent session share one."`
	Task  string `env:"EVALGATE_TASK" placeholder:"NAME" help:"The task that the run is a trial of."`
}

type recordCommand struct {
	Out  string `required:"" placeholder:"FILE" help:"The file to append the recording to."`
	Name string `placeholder:"NAME" help:"The server's name in the recording. By default, the name that it gives itself."`

	runFlags `embed:""`

	Command []string `arg:"" passthrough:"partial" help:"The command that starts an MCP server on stdio."`
}

func (*recordCommand) Help() string {
	return `Put it before a server's command in the MCP client's configuration. Messages,
stderr and the exit status pass through unchanged; secrets are masked in the file only.

Example:

  evalgate record --out runs/review.jsonl -- node server.js`
}

func (r *recordCommand) Run(ctx context.Context, c *console.Console) error {
	command := r.Command
	if command[0] == "--" {
		command = command[1:]
	}
	if len(command) == 0 {
		return errors.New("no server is named; put its command after `--`")
	}
	source := recorder.Source{Run: r.RunID, Task: r.Task, Server: r.Name}
	status, err := recorder.Proxy{Path: r.Out, Source: source, In: c.In, Out: c.Out, Err: c.Err}.Run(ctx, command)
	if err != nil {
		return err
	}
	return console.Exit(status)
}
