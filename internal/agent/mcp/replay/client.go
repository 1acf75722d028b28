package replay

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/process"
)

const (
	maxMessage = 64 << 20
	exitGrace  = 2 * time.Second
)

// client speaks JSON-RPC to a server on stdio, one request at a time.
type client struct {
	server  *process.Process
	timeout time.Duration
	meta    map[string]any // sent with each request, where the server keeps no session
	lastID  int

	replies chan gjson.Result // closed when the server's output ends
	readErr error
	closed  chan struct{}
}

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  map[string]any  `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

func connect(server *process.Process, timeout time.Duration) *client {
	c := &client{server: server, timeout: timeout, replies: make(chan gjson.Result), closed: make(chan struct{})}
	go c.read()
	return c
}

func (c *client) close() {
	close(c.closed)
	_ = c.server.Stop(exitGrace)
}

// read skips lines that are not JSON, since many servers log to stdout.
func (c *client) read() {
	defer close(c.replies)
	lines := bufio.NewScanner(c.server.Stdout)
	lines.Buffer(nil, maxMessage)
	for lines.Scan() {
		if !json.Valid(lines.Bytes()) {
			continue
		}
		for _, m := range gjson.ParseBytes(bytes.ToValidUTF8(lines.Bytes(), []byte("\uFFFD"))).Array() {
			switch id, method := m.Get("id"), m.Get("method"); {
			case method.Exists() && id.Exists():
				go c.send(answer(id, method.Str))
			case !method.Exists() && (m.Get("result").Exists() || m.Get("error").Exists()):
				select {
				case c.replies <- m:
				case <-c.closed:
				}
			}
		}
	}
	c.readErr = lines.Err()
}

// answer replies to a request of the server's. A replay has no model or user to ask.
func answer(id gjson.Result, method string) message {
	reply := message{ID: json.RawMessage(id.Raw)}
	switch method {
	case "ping":
		reply.Result = json.RawMessage(`{}`)
	case "roots/list":
		reply.Result = json.RawMessage(`{"roots":[]}`)
	case "elicitation/create":
		reply.Result = json.RawMessage(`{"action":"decline"}`)
	default:
		reply.Error = json.RawMessage(`{"code":-32601,"message":"not available in a replay"}`)
	}
	return reply
}

// send needs no error: a server that cannot be written to gives no reply.
func (c *client) send(m message) {
	m.Version = "2.0"
	_ = json.NewEncoder(c.server.Stdin).Encode(m)
}

// ask sends the notifications and then a request, and returns the whole
// reply, be it a result or an error. what names the request for people.
func (c *client) ask(ctx context.Context, what, method string, params map[string]any, notifications ...string) (gjson.Result, error) {
	if c.meta != nil && params["_meta"] == nil {
		params["_meta"] = c.meta
	}
	c.lastID++
	id := strconv.Itoa(c.lastID)
	// A server that has stopped reading must not block the time limit.
	go func() {
		for _, name := range notifications {
			c.send(message{Method: name})
		}
		c.send(message{ID: json.RawMessage(id), Method: method, Params: params})
	}()
	limit := time.NewTimer(c.timeout)
	defer limit.Stop()
	for {
		select {
		case reply, open := <-c.replies:
			if !open {
				return reply, c.ended(ctx, what)
			}
			if reply.Get("id").String() == id {
				return reply, nil
			}
		case <-limit.C:
			_ = c.server.Stop(0)
			return gjson.Result{}, c.server.Explain(fmt.Errorf("the server did not answer %s within %s (set %s to wait longer)", what, c.timeout, timeoutVariable))
		case <-ctx.Done():
			return gjson.Result{}, ctx.Err()
		}
	}
}

func (c *client) ended(ctx context.Context, what string) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(c.readErr, bufio.ErrTooLong) {
		_ = c.server.Stop(0)
		return fmt.Errorf("the server's answer to %s is over the limit of %d MiB", what, maxMessage>>20)
	}
	how := "exit status 0"
	if err := c.server.Stop(exitGrace); err != nil {
		how = err.Error()
	}
	return c.server.Explain(fmt.Errorf("the server ended (%s) before it answered %s", how, what))
}
