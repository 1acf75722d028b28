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
				problems = append(problems, workflow.Problem{Place: route.Place, Severity: workflow.Error,
					Message: "Go code decides this route, so only the program that defines the graph can serve it"})
			}
		}
	}
	return g, workflow.Errors(problems)
}

// Outline lints a graph, its templates included, and lists what was read.
func Outline(def *graphdef.Graph) workflow.Outline {
	_, found := parse(def)
	return def.Outline(found)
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
		return "", fmt.Errorf("the instructions of step %s cannot be written: %w", step.Name, err)
	}
	return s, nil
}
