package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/internal/agent/mcp/recorder"
	"github.com/evalgate/evalgate/internal/text"
)

// Recording says where the server records itself. With neither File nor Dir, it does not.
type Recording struct {
	File string // for every client
	Dir  string // otherwise, a file for each run in here
	Run  string // the first client's; further ones get a number after it
	Task string

	// always records even a client that calls no tool: in a named trial, the gate must see that failure.
	always bool
}

// The headers by which an HTTP client shares a run with its other servers' recorders.
const (
	runHeader  = "Evalgate-Run"
	taskHeader = "Evalgate-Task"
)

// clientRecording is one client's recording. Unless one was asked for, it begins at the first call
// of a tool, so an editor that only lists the tools leaves no empty run for the gate to fail.
type clientRecording struct {
	mu      sync.Mutex
	source  recorder.Source
	file    *recorder.File // nil until then, or if it could not be opened
	opening []entry        // the latest messages before then, which hold the tools' schemas
}

type entry struct {
	at   time.Time
	from recorder.Direction
	rpc  message
}

type message struct {
	Version string         `json:"jsonrpc"`
	ID      int64          `json:"id"`
	Method  string         `json:"method,omitempty"`
	Params  mcp.Params     `json:"params,omitempty"`
	Result  mcp.Result     `json:"result,omitempty"`
	Error   *jsonrpc.Error `json:"error,omitempty"`
}

func (s *Server) recorded(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		session, _ := request.GetSession().(*mcp.ServerSession)
		if !slices.Contains([]string{"initialize", "server/discover", "tools/list", "tools/call"}, method) {
			return next(ctx, method, request)
		}
		t, id := &s.client(session).recording, s.lastID.Add(1)
		header := cmp.Or(request.GetExtra(), &mcp.RequestExtra{}).Header
		// Over HTTP, server/discover is a probe in a session of its own.
		named := header.Get(runHeader)+header.Get(taskHeader) != "" && method != "server/discover"
		if method == "tools/call" || named || s.config.Recording.always {
			s.begin(t, header)
		}
		t.write(entry{time.Now(), recorder.Client, message{ID: id, Method: method, Params: request.GetParams()}})
		result, err := next(ctx, method, request)
		reply := message{ID: id, Result: result}
		if err != nil {
			failure, _ := errors.AsType[*jsonrpc.Error](err)
			reply = message{ID: id, Error: cmp.Or(failure, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()})}
		}
		t.write(entry{time.Now(), recorder.Server, reply})
		return result, err
	}
}

func (s *Server) begin(t *clientRecording, header http.Header) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.source.Run != "" {
		return
	}
	config := s.config.Recording
	t.source = recorder.Source{Run: header.Get(runHeader), Task: cmp.Or(header.Get(taskHeader), config.Task), Server: Name}
	if t.source.Run == "" {
		t.source.Run = cmp.Or(config.Run, recorder.NewRun())
		if n := s.lastRun.Add(1); n > 1 && config.Run != "" {
			t.source.Run += fmt.Sprintf("-%d", n)
		}
	}
	if t.file = s.shared; t.file == nil {
		var err error
		if t.file, err = recorder.Open(filepath.Join(config.Dir, url.QueryEscape(text.Excerpt(t.source.Run, 60))+".jsonl")); err != nil {
			s.config.Notef("run %s is not recorded: %v", t.source.Run, err)
			return
		}
	}
	for _, e := range t.opening {
		t.store(e)
	}
	t.opening = nil
}

func (t *clientRecording) write(e entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.file != nil {
		t.store(e)
	} else if t.source.Run == "" {
		const kept = 8
		t.opening = append(t.opening[max(0, len(t.opening)+1-kept):], e)
	}
}

func (t *clientRecording) store(e entry) {
	e.rpc.Version = "2.0"
	if raw, err := json.Marshal(e.rpc); err == nil {
		t.file.Write(t.source, e.at, e.from, raw)
	}
}

func (s *Server) finish(t *clientRecording) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.file != nil && t.file != s.shared {
		if err := t.file.Close(); err != nil {
			s.config.Notef("%v", err)
		}
	}
}
