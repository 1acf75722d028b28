// Package graph defines typed workflow graphs in Go, and serves them on an MCP
// server of your own. A graph guides an agent step by step: it checks each
// step's output against a struct, and routes to the next step.
package graph

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/mcp/graphtools"
)

// Graph is a checked workflow. It is safe for concurrent use.
type Graph struct{ compiled *graphtools.Graph }

// New makes a graph that starts at its first step, and reports all its faults.
// Input is what a run starts with; use struct{} for nothing.
func New[Input any](name, description string, steps ...Node) (*Graph, error) {
	input, err := shape[Input](nil)
	if err != nil {
		return nil, fmt.Errorf("the input: %w", err)
	}
	def := &graphdef.Graph{Name: name, Description: description, Input: input}
	for _, step := range steps {
		defined, stepErr := step.define()
		def.Steps, err = append(def.Steps, defined), errors.Join(err, stepErr)
	}
	def.Link()
	return compile(def, err)
}

// Load reads a graph from a YAML file.
func Load(path string) (*Graph, error) {
	def, err := graphdef.Read(path)
	if err != nil {
		return nil, err
	}
	return compile(def, nil)
}

func compile(def *graphdef.Graph, earlier error) (*Graph, error) {
	compiled, err := graphtools.Compile(def)
	if err = errors.Join(earlier, err); err != nil {
		return nil, err
	}
	return &Graph{compiled}, nil
}

// Register adds the graph's tools, <Name>__start_workflow and the others, to
// server. Runs are kept in store or, if it is nil, in memory.
func (g *Graph) Register(server *mcp.Server, store Store) {
	if store == nil {
		store = &checkpoint.Memory{}
	}
	g.compiled.Register(server, store)
}

// YAML writes the graph as a file that a suite can name as its workflow. The
// gate cannot run a route's function, so there it checks only that the route exists.
func (g *Graph) YAML() ([]byte, error) { return g.compiled.YAML() }

func shape[T any](refine func(*jsonschema.Schema)) (graphdef.Shape, error) {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		return graphdef.Shape{}, err
	}
	if refine != nil {
		refine(schema)
	}
	raw, err := json.Marshal(schema)
	if err != nil || string(raw) == "true" { // any
		return graphdef.Shape{}, err
	}
	shape, err := graphdef.NewShape(raw)
	shape.Fits = func(value json.RawMessage) error { return json.Unmarshal(value, new(T)) }
	return shape, err
}
