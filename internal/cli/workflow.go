package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/mcp/graphtools"
	"github.com/evalgate/evalgate/internal/agent/workflow"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
)

type workflowCommand struct {
	Check   workflowCheck   `cmd:"" help:"Find a workflow's faults, and say which assertions are only prose."`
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
	if graphdef.IsFile(cmd.File) {
		g, err := graphdef.Read(cmd.File)
		if err != nil {
			return err
		}
		return cmd.print(c, graphtools.Outline(g))
	}
	w, err := workflow.Read(cmd.File)
	if err != nil {
		return err
	}
	return cmd.print(c, w.Outline())
}

func (cmd workflowCheck) print(c *console.Console, outline workflow.Outline) error {
	counts := map[workflow.Severity]int{}
	for _, p := range outline.Problems {
		counts[p.Severity]++
		if !cmd.JSON {
			fmt.Fprintln(c.Out, console.Safe(p.String()))
		} else if p.Severity == workflow.Error {
			c.Notef("%s", p)
		}
	}
	if cmd.JSON {
		encoder := json.NewEncoder(c.Out)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		if err := encoder.Encode(outline); err != nil {
			return err
		}
	} else {
		fmt.Fprintln(c.Out, console.Safe(cmd.File+": "+summarise(outline, counts)))
	}
	if counts[workflow.Error] > 0 {
		return console.Exit(console.Failed)
	}
	return nil
}

func summarise(outline workflow.Outline, counts map[workflow.Severity]int) string {
	assertions, checkable := 0, 0
	for _, step := range outline.Steps {
		for _, a := range step.Assertions {
			if assertions++; a.Checkable {
				checkable++
			}
		}
	}
	parts := []string{text.Count(len(outline.Steps), "step")}
	if assertions > 0 {
		parts = append(parts, fmt.Sprintf("%d of %s checkable", checkable, text.Count(assertions, "assertion")))
	}
	return strings.Join(append(parts, text.Count(counts[workflow.Error], "error"), text.Count(counts[workflow.Warning], "warning")), ", ")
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
	if graphdef.IsFile(cmd.File) {
		g, err := graphdef.Load(cmd.File)
		if err == nil {
			_, err = fmt.Fprint(c.Out, g.Chart(nil).Mermaid())
		}
		return err
	}
	w, err := workflow.Load(cmd.File)
	if err != nil {
		return err
	}
	_, err = fmt.Fprint(c.Out, w.Chart().Mermaid())
	return err
}
