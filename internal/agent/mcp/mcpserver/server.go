// Package mcpserver is the MCP server behind `evalgate mcp`. It guides an agent
// through workflows and triages items; it calls none of the agent's tools.
package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
	"github.com/evalgate/evalgate/internal/agent/mcp/mcptool"
	"github.com/evalgate/evalgate/internal/agent/mcp/recorder"
	"github.com/evalgate/evalgate/internal/agent/schema"
	"github.com/evalgate/evalgate/internal/triage/decide"
)

// Name is what the server calls itself.
const Name = "evalgate"

const maxMessage = 16 << 20

// Config sets up a Server.
type Config struct {
	Version   string
	Workflows []string // folders of workflows, besides the working directory; the graphs in them become tools
	Runs      checkpoint.Store
	Triage    Triage
	Recording Recording
	Notef     func(format string, args ...any) // for the person who runs the server
}

// Server serves any number of clients, each with its own Markdown run.
type Server struct {
	config Config
	mcp    *mcp.Server
	files  folders
	shared *recorder.File // where all clients are recorded, if one file was named

	mu      sync.Mutex
	clients map[*mcp.ServerSession]*client
	leaving sync.WaitGroup
	lastID  atomic.Int64 // of a recorded request
	lastRun atomic.Int64
}

// client is what the server remembers of one connection.
type client struct {
	mu        sync.Mutex
	markdown  *markdownRun
	decided   []*decide.Decision
	recording clientRecording
}

// New loads the graphs and reports all their errors. The caller must call Close.
func New(config Config) (*Server, error) {
	files, err := openFolders(config.Workflows)
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, files: files, clients: map[*mcp.ServerSession]*client{}}
	s.mcp = mcp.NewServer(&mcp.Implementation{Name: Name, Version: config.Version}, &mcp.ServerOptions{
		Instructions: "Runs workflows step by step, and triages tickets. For a Markdown workflow, call load_workflow and then " +
			"execute_workflow_step. For a graph, call its <Name>__start_workflow. Each reply says what to do next.",
	})
	graphs, err := files.graphs()
	if err == nil && config.Recording.File != "" {
		s.shared, err = recorder.Open(config.Recording.File)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	for _, g := range graphs {
		g.Register(s.mcp, config.Runs)
	}
	s.addMarkdownTools()
	s.addTriageTools()
	if config.Recording.File != "" || config.Recording.Dir != "" {
		s.mcp.AddReceivingMiddleware(s.recorded)
	}
	return s, nil
}

// Serve serves streamable HTTP at address until ctx ends. With no address it
// serves one client on stdio, until that disconnects.
func (s *Server) Serve(ctx context.Context, address string) error {
	if address != "" {
		return s.serveHTTP(ctx, address)
	}
	if r := &s.config.Recording; r.File != "" || r.Dir != "" {
		source := recorder.Source{Run: r.Run, Task: r.Task}
		defer source.Join(r.File, append([]string{Name}, s.config.Workflows...))()
		r.Run, r.always = source.Run, r.File+r.Run+r.Task != ""
	}
	err := s.mcp.Run(ctx, &mcp.StdioTransport{MaxLineLength: maxMessage})
	if errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// Close ends the sessions, and reports a recording that is incomplete.
func (s *Server) Close() error {
	for session := range s.mcp.Sessions() {
		_ = session.Close()
	}
	s.leaving.Wait()
	s.files.close()
	if s.shared != nil {
		return s.shared.Close()
	}
	return nil
}

func (s *Server) client(session *mcp.ServerSession) *client {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.clients[session]
	if c == nil {
		c = &client{}
		s.clients[session] = c
		s.leaving.Go(func() {
			_ = session.Wait()
			s.finish(&c.recording)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.clients, session)
		})
	}
	return c
}

// call is one call of a tool, with arguments that met its schema.
type call[A any] struct {
	*client
	args A
	raw  json.RawMessage
}

// add offers a tool. Each client's calls run one at a time.
func add[A any](s *Server, tool mcptool.Tool, handle func(context.Context, call[A]) (any, error)) {
	shape := sync.OnceValues(func() (*schema.Schema, error) { return schema.Compile(tool.Schema()) })
	tool.Add(s.mcp, func(ctx context.Context, request *mcp.CallToolRequest) (any, error) {
		c := call[A]{client: s.client(request.Session), raw: withoutNulls(request.Params.Arguments)}
		valid, err := shape()
		if err == nil {
			err = valid.Validate(c.raw)
		}
		if err == nil {
			err = json.Unmarshal(c.raw, &c.args)
		}
		if err != nil {
			return nil, fmt.Errorf("the arguments are not valid: %w; correct them and call %s again", err, tool.Name)
		}
		c.mu.Lock()
		defer c.mu.Unlock()
		return handle(ctx, c)
	})
}

// withoutNulls drops the null that models give for an argument they do not use.
func withoutNulls(arguments json.RawMessage) json.RawMessage {
	var named map[string]json.RawMessage
	if len(arguments) > 0 && json.Unmarshal(arguments, &named) != nil {
		return arguments
	}
	maps.DeleteFunc(named, func(_ string, v json.RawMessage) bool { return string(v) == "null" })
	if len(named) == 0 {
		return json.RawMessage("{}")
	}
	kept, _ := json.Marshal(named)
	return kept
}
