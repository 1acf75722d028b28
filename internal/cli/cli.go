// Package cli declares the commands and flags of `evalgate`, and wires each to the package that does the work.
package cli

import (
	"os"

	"github.com/alecthomas/kong"

	"github.com/evalgate/evalgate/eval"
	"github.com/evalgate/evalgate/internal/console"
)

type commands struct {
	Init     initCommand      `cmd:"" help:"Write a first evalgate.yaml and GitHub workflow."`
	Gate     eval.Commands    `embed:""`
	MCP      mcpCommand       `cmd:"" name:"mcp" help:"Serve workflows and triage to an agent over MCP."`
	Record   recordCommand    `cmd:"" help:"Record an MCP session, for the gate to check."`
	Version  kong.VersionFlag `help:"Print the version."`
	Triage   triageCommand    `cmd:"" help:"Classify tickets, mail and logs, and act on them by the rules."`
	Review   reviewCommand    `cmd:"" help:"List the items that wait for a human, and resolve them."`
	Worker   workerCommand    `cmd:"" help:"Deliver queued actions."`
	Actions  actionsCommand   `cmd:"" help:"List and retry actions."`
	Audit    auditCommand     `cmd:"" help:"Report on the audit log, export or prune it, or make cases from it."`
	Train    trainCommand     `cmd:"" help:"Train the built-in classifier on labelled cases."`
	Inspect  inspectCommand   `cmd:"" help:"Show what is read from a transcript."`
	Workflow workflowCommand  `cmd:"" help:"Check or draw a workflow."`
}

type runOnly struct {
	Gate    eval.Commands    `embed:""`
	Version kong.VersionFlag `help:"Print the version."`
}

// Main runs the command line and returns its exit status.
func Main() int {
	options := []kong.Option{kong.Name("evalgate"), kong.Resolvers(oldVariables), kong.Description("Tells whether a change made ticket triage or an agent worse.")}
	if len(os.Args) > 1 && os.Args[1] == "run" { // reading every command's flags would take a tenth of a small gate's time
		return console.Main(&runOnly{}, options...)
	}
	return console.Main(&commands{}, options...)
}
