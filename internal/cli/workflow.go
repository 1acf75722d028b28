package cli

import (
	"encoding/json"
	"fmt"

	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/mcp/graphtools"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/console"
)

type workflowCommand struct {
	Check   workflowCheck   `cmd:"" help:"Lint a workflow, and list the assertions that are prose and cannot be checked."`
	Diagram workflowDiagram `cmd:"" help:"Draw a workflow as a Mermaid flowchart."`
}

type workflowCheck struct {
	File string `arg:"" help:"The workflow: Markdown, or a graph in YAML."`
	JSON bool   `help:"Print the steps and the problems as JSON."`
}

func (workflowCheck) Help() string {
	return `Exits 1 if the workflow has errors, and 2 if the file cannot be read.

Examples:

  evalgate workflow check release.md
  evalgate workflow check release.md --json`
}

func (cmd workflowCheck) Run(c *console.Console) error {
	outline, err := graphtools.Outline(cmd.File)
	if err != nil {
		return err
	}
	failures := outline.Problems.Only(workflow.Error)
	if cmd.JSON {
		for _, p := range failures {
			c.Notef("%s", p)
		}
		encoder := json.NewEncoder(c.Out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(outline)
	} else {
		for _, p := range outline.Problems {
			fmt.Fprintln(c.Out, console.Safe(p.String()))
		}
		fmt.Fprintln(c.Out, console.Safe(cmd.File+": "+outline.Summary()))
	}
	if err == nil && len(failures) > 0 {
		return console.Exit(console.Failed)
	}
	return err
}

type workflowDiagram struct {
	File string `arg:"" help:"The workflow: Markdown, or a graph in YAML."`
}

func (workflowDiagram) Help() string {
	return `GitHub draws the output when it is put in a code fence marked mermaid.

Example:

  evalgate workflow diagram release.md > release.mmd`
}

func (cmd workflowDiagram) Run(c *console.Console) error {
	chart, err := graphdef.LoadChart(cmd.File)
	if err == nil {
		_, err = fmt.Fprint(c.Out, chart.Mermaid())
	}
	return err
}
