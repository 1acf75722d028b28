package cli

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
	"github.com/evalgate/evalgate/internal/agent/mcp/mcpserver"
	"github.com/evalgate/evalgate/internal/console"
)

type mcpCommand struct {
	Workflows []string `sep:"none" placeholder:"DIR" help:"A folder that workflows may load from; its YAML graphs become tools. May be repeated."`
	HTTP      string   `placeholder:"[HOST:]PORT" help:"Serve streamable HTTP instead of stdio. Any host but loopback needs a token in EVALGATE_MCP_TOKEN."`
	Record    string   `xor:"record" placeholder:"FILE" help:"Append the recording to this file (default: a file for each run, in recordings/ under --state)."`
	Cases     string   `placeholder:"FILE" help:"The .yaml or .jsonl file to which resolve_review may add cases for the gate."`
	NoRecord  bool     `xor:"record" help:"Record nothing."`

	runFlags    `embed:""`
	engineFlags `embed:""`
}

func (*mcpCommand) Help() string {
	return `An MCP client starts this command. It guides the agent through workflows and triages items,
and takes no action without --live.

Examples:

  claude mcp add evalgate -- evalgate mcp --workflows workflows
  evalgate mcp --workflows workflows --http 8765`
}

func (m *mcpCommand) Run(ctx context.Context, c *console.Console) (err error) {
	config := mcpserver.Config{Version: console.Version(), Workflows: m.Workflows, Runs: checkpoint.Dir(filepath.Join(m.State.Folder(), "runs")), Notef: c.Notef}
	if !m.NoRecord {
		config.Recording = mcpserver.Recording{File: m.Record, Dir: filepath.Join(m.State.Folder(), "recordings"), Run: m.RunID, Task: m.Task}
	}
	if config.Triage, err = m.triage(ctx, c); err != nil {
		return err
	}
	if config.Triage.Dispatcher != nil {
		defer config.Triage.Dispatcher.Store.Close()
	}
	server, err := mcpserver.New(config)
	if err != nil {
		return err
	}
	return errors.Join(server.Serve(ctx, m.HTTP), server.Close())
}

func (m *mcpCommand) triage(ctx context.Context, c *console.Console) (t mcpserver.Triage, err error) {
	if t.Decider, err = m.decider(); err != nil {
		return t, err
	}
	options := m.options(false, false)
	options.Rules, t.CasesFile = t.Decider.Rules, m.Cases
	if t.Destinations, err = options.LoadDestinations(); err != nil {
		return t, err
	}
	c.Notef("Triage uses the %s.", t.Decider.Describe())
	if m.Live {
		t.Dispatcher, err = m.dispatcher(ctx, t.Decider.Rules, false)
	}
	return t, err
}
