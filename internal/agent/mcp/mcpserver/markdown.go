package mcpserver

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/mcp/mcptool"
	"github.com/evalgate/evalgate/internal/agent/workflow"
)

//go:embed template.md
var template string

var errNotLoaded = errors.New("no workflow is loaded; call load_workflow with its file_path first")

const object = `{"type":"object"}`

// Existing users rely on these tools' names and arguments.
func (s *Server) addMarkdownTools() {
	add(s, mcptool.Tool{
		Name: "load_workflow", Description: "Load a Markdown workflow and begin a run of it, in place of any earlier one.",
		Arguments: []mcptool.Argument{{Name: "file_path", Schema: mcptool.Text, Required: true, Description: "The workflow's file, within the server's folders."}},
	}, s.load)
	add(s, mcptool.Tool{
		Name: "execute_workflow_step", Description: "Get the prompt of the current step: its tools, variables and assertions, and how to report.",
		Arguments: []mcptool.Argument{{Name: "variables", Schema: object, Description: "Values for inputs that no earlier step has set."}},
	}, loaded(execute))
	add(s, mcptool.Tool{
		Name: "report_step_result", Description: "Report the outcome of the current step, and get the next prompt. A failed step halts the run.",
		Arguments: []mcptool.Argument{
			{Name: "step_number", Schema: `{"type":"integer"}`, Required: true, Description: "The step, counted from 0, as its prompt gave it."},
			{Name: "status", Schema: `{"type":"string","enum":["passed","failed"]}`, Required: true, Description: "Whether the step did what it was to do."},
			{Name: "assertion_results", Description: "One for each of the step's assertions.", Schema: `{"type":"array","items":{"type":"object",
				"properties":{"assertion":{"type":"string"},"passed":{"type":"boolean"},"detail":{"description":"What you saw."}},"required":["assertion","passed"]}}`},
			{Name: "output_variables", Schema: object, Description: "The step's outputs, by name."},
			{Name: "error_message", Schema: mcptool.Text, Description: "Why the step failed."},
			{Name: "result", Description: "What the step's last tool returned, unchanged. The server then decides the assertions and takes the outputs from it."},
		},
	}, loaded(report))
	add(s, mcptool.Tool{Name: "get_workflow_state", Effect: mcptool.ReadsOnly, Description: "Show where the run stands: each step's outcome, and the variables."},
		loaded(func(m *markdownRun, _ call[struct{}]) (any, error) { return m.state(), nil }))
	add(s, mcptool.Tool{Name: "reset_workflow", Description: "Start the loaded workflow again from its first step."},
		loaded(func(m *markdownRun, _ call[struct{}]) (any, error) {
			m.reset()
			return m.state(), nil
		}))
	add(s, mcptool.Tool{
		Name: "get_workflow_template", Effect: mcptool.ReadsOnly, Description: "Get the format of a Markdown workflow, to write a new one.",
		Arguments: []mcptool.Argument{{Name: "task_description", Schema: mcptool.Text, Description: "What the new workflow is to do."}},
	}, describeFormat)
	docs := &mcp.Resource{URI: "workflow://docs", Name: "workflow-docs", Description: "The format of a Markdown workflow, with an example.", MIMEType: "text/markdown"}
	s.mcp.AddResource(docs, func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
		return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{URI: docs.URI, MIMEType: docs.MIMEType, Text: template}}}, nil
	})
}

func loaded[A any](handle func(*markdownRun, call[A]) (any, error)) func(context.Context, call[A]) (any, error) {
	return func(_ context.Context, c call[A]) (any, error) {
		if c.markdown == nil {
			return nil, errNotLoaded
		}
		return handle(c.markdown, c)
	}
}

type loadArguments struct {
	Path string `json:"file_path"`
}

func (s *Server) load(_ context.Context, c call[loadArguments]) (any, error) {
	path := strings.TrimSpace(c.args.Path)
	if graphdef.IsFile(path) {
		return nil, errors.New("a YAML file is a graph, which has tools of its own: call its <Name>__start_workflow; " +
			"if there is none, ask the user to start the server with `--workflows` and the file's folder")
	}
	source, err := s.files.read(path)
	if err != nil {
		return nil, err
	}
	w := workflow.Parse(path, source)
	if err := w.Err(); err != nil {
		return nil, fmt.Errorf("%w\ncorrect the file and load it again; get_workflow_template shows the format", err)
	}
	c.markdown = &markdownRun{Workflow: w, file: path}
	c.markdown.reset()
	reply := struct {
		runState
		Success   bool   `json:"success"`
		StepCount int    `json:"step_count"`
		FirstStep string `json:"first_step"`
	}{c.markdown.state(), true, len(w.Steps), w.Steps[0].Name}
	for _, p := range w.Lint() {
		if p.Severity != workflow.Note && len(reply.Warnings) < 30 {
			reply.Warnings = append(reply.Warnings, fmt.Sprintf("%s: %s", p.Place, p.Message))
		}
	}
	return reply, nil
}

type executeArguments struct {
	Variables json.RawMessage `json:"variables"`
}

func execute(m *markdownRun, c call[executeArguments]) (any, error) {
	if err := m.expect(m.at()); err != nil {
		return nil, err
	}
	given, _ := expression.Decode(c.args.Variables)
	values, _ := given.(map[string]any)
	for name, value := range values {
		if _, set := m.variables[name]; !set {
			m.variables[name] = value
		}
	}
	return m.prompt()
}

type templateArguments struct {
	Task string `json:"task_description"`
}

func describeFormat(_ context.Context, c call[templateArguments]) (any, error) {
	return struct {
		Task     string `json:"task_description,omitempty"`
		Template string `json:"template"`
		Next     string `json:"next"`
	}{c.args.Task, template, "Write a workflow for the task in this format, with tools that you really have. Save it as a .md file, then call load_workflow."}, nil
}
