// Package graphtools serves a typed workflow graph as tools on an MCP server.
package graphtools

import (
	"errors"
	"fmt"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/jinja"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// Graph is a graph that is ready to be served.
type Graph struct {
	*graphdef.Graph
	templates map[*graphdef.Step]*jinja.Template
}

// Compile parses a linked graph's templates, and refuses it for any error that Outline reports.
func Compile(def *graphdef.Graph) (*Graph, error) {
	g, found := parse(def)
	problems := def.Lint(found)
	for _, step := range def.Steps {
		for _, route := range step.Routes {
			if route.Code && route.Test == nil {
				problems.Addf(workflow.Error, route.Place, "Go code decides this route, so only the program that defines the graph can serve it; replace `code` with `when`")
			}
		}
	}
	return g, problems.Err()
}

// Outline reads and lints a workflow file of either kind, including a graph's templates.
func Outline(path string) (workflow.Outline, error) {
	if !graphdef.IsFile(path) {
		w, err := workflow.Read(path)
		if err != nil {
			return workflow.Outline{}, err
		}
		return w.Outline(), nil
	}
	def, err := graphdef.Read(path)
	if err != nil {
		return workflow.Outline{}, err
	}
	_, found := parse(def)
	return def.Outline(found), nil
}

func parse(def *graphdef.Graph) (*Graph, map[*graphdef.Step]graphdef.Template) {
	g := &Graph{def, map[*graphdef.Step]*jinja.Template{}}
	found := map[*graphdef.Step]graphdef.Template{}
	for _, step := range def.Steps {
		template, err := jinja.Parse(step.Instructions)
		if fault, ok := errors.AsType[*jinja.Error](err); ok {
			found[step] = graphdef.Template{Fault: fault.Message, Line: fault.Line}
			continue
		}
		var uses []graphdef.Use
		for _, read := range template.Reads() {
			uses = append(uses, graphdef.Use(read))
		}
		g.templates[step], found[step] = template, graphdef.Template{Reads: uses}
	}
	return g, found
}

func (g *Graph) instructions(step *graphdef.Step, run *stepper.Run) (s string, err error) {
	if step.Instruct != nil {
		s, err = step.Instruct(run)
	} else {
		values := map[string]any{}
		values["input"], _ = expression.Decode(run.Input)
		for name, output := range run.Outputs() {
			values[name], _ = expression.Decode(output)
		}
		s, err = g.templates[step].Render(values)
	}
	if err != nil {
		return "", fmt.Errorf("the instructions of step %s cannot be rendered: %w", step.Name, err)
	}
	return s, nil
}
