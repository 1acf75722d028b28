package graphtools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/mcp/mcptool"
	"github.com/evalgate/evalgate/internal/text"
)

// Register adds the graph's tools to a server.
func (g *Graph) Register(server *mcp.Server, store checkpoint.Store) {
	s := service{g, checkpoint.Runs{Store: store, Graph: g.Name}}
	add := func(verb string, effect mcptool.Effect, handle func(context.Context, graphdef.Request) (any, error), description string, arguments ...mcptool.Argument) {
		tool := mcptool.Tool{Name: g.Tool(verb), Description: strings.TrimSpace(description), Effect: effect, Arguments: arguments}
		tool.Add(server, func(ctx context.Context, call *mcp.CallToolRequest) (any, error) {
			request, err := graphdef.ReadRequest(call.Params.Arguments)
			if err != nil {
				return nil, fmt.Errorf("%w; call %s again", err, tool.Name)
			}
			reply, err := handle(ctx, request)
			if errors.Is(err, checkpoint.ErrUnknown) {
				err = fmt.Errorf("there is no run with the run_id %q; find it with %s, or start one with %s",
					text.Excerpt(request.RunID, 80), g.Tool(graphdef.ListRuns), g.Tool(graphdef.Start))
			}
			return reply, err
		})
	}
	names, _ := json.Marshal(g.StepNames())
	run := mcptool.Argument{Name: "run_id", Schema: mcptool.Text, Required: true, Description: "The run, as " + g.Tool(graphdef.Start) + " returned it."}
	step := mcptool.Argument{Name: "step", Schema: `{"type":"string","enum":` + string(names) + `}`, Required: true, Description: "The step's name."}

	add(graphdef.Start, mcptool.ChangesRun, s.start,
		fmt.Sprintf("Start a run of the workflow %s, and get its first step. %s", g.Name, g.Description), g.input())
	add(graphdef.Complete, mcptool.ChangesRun, s.complete,
		"Finish the current step with its output, or report that it failed, and get the next step.", run, step,
		mcptool.Argument{Name: "output", Description: "The step's output, which must meet the output_schema that came with the step."},
		mcptool.Argument{Name: "failure", Schema: mcptool.Text, Description: "Instead of an output: why the step could not be done. It uses up a retry."})
	add(graphdef.Rewind, mcptool.ChangesRun, s.rewind,
		"Restart a run from a step that it has reached. The outputs from that step on are dropped.", run, step)
	add(graphdef.Resume, mcptool.ReadsOnly, s.resume,
		"Get the current step and the outputs so far, to go on with a run after a break.", run)
	add(graphdef.ListRuns, mcptool.ReadsOnly, s.list, "List the runs of the workflow "+g.Name+", newest first.",
		mcptool.Argument{Name: "status", Schema: `{"type":"string","enum":["running","completed","failed"]}`, Description: "List only these."})
	add(graphdef.Draw, mcptool.ReadsOnly, s.draw, "Draw the workflow "+g.Name+" as a Mermaid flowchart.",
		mcptool.Argument{Name: "run_id", Schema: mcptool.Text, Description: "A run whose path is to be marked."})
}

func (g *Graph) input() mcptool.Argument {
	schema := string(g.Input.JSON)
	a := mcptool.Argument{Name: "input", Schema: schema, Required: gjson.Get(schema, "required.0").Exists(), Description: "The workflow's input."}
	switch {
	case schema == "":
		a.Schema = `{"type":"object"}`
	case strings.Contains(schema, `"$ref"`):
		// Inside the tool's schema, its references would point elsewhere.
		a.Schema, a.Description = "", "The workflow's input, which must meet this schema: "+schema
	}
	return a
}
