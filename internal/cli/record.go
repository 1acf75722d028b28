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

// source joins the agent's session, unless the run was named.
func (f runFlags) source(file string, server []string) (source recorder.Source, leave func()) {
	source, leave = recorder.Source{Run: f.RunID, Task: f.Task}, func() {}
	if source.Run == "" {
		source.Run, leave = recorder.Join(file, f.Task, server)
	}
	return source, leave
}

type recordCommand struct {
	Out  string `required:"" placeholder:"FILE" help:"The recording, which is appended to."`
	Name string `placeholder:"NAME" help:"The server's name in the recording. By default, the name that it gives itself."`

	runFlags `embed:""`

	Command []string `arg:"" passthrough:"partial" help:"The MCP server, which speaks on stdio."`
}

func (*recordCommand) Help() string {
	return `Put it before a server's command in the client's configuration. Every byte,
stderr and the exit status are passed on; secrets are masked in the file only.

Example:

  evalgate record --out runs/review.jsonl -- node server.js`
}

func (r *recordCommand) Run(ctx context.Context, c *console.Console) error {
	command := r.Command
	if command[0] == "--" {
		command = command[1:]
	}
	if len(command) == 0 {
		return errors.New("no server is named; put its command after --")
	}
	file, err := recorder.Open(r.Out)
	if err != nil {
		return err
	}
	source, leave := r.source(r.Out, append([]string{r.Name}, command...))
	defer leave()
	source.Server = r.Name
	status, err := recorder.Proxy{File: file, Source: source, In: c.In, Out: c.Out, Err: c.Err}.Run(ctx, command)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	return console.Exit(status)
}
