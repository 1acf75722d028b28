package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	sessionProtocol     = "2025-11-25"
	sessionlessProtocol = "2026-07-28"
	maxPages            = 1000
)

// catalog is a server's name and tools.
type catalog struct {
	name  string
	tools map[string]json.RawMessage // each tool's argument schema
}

var self = map[string]string{"name": "evalgate-replay", "version": "1"}

// initialize opens a session, or uses server/discover if the server has no sessions.
// Recorded inputs can be given only without a session, so with needsInput that is tried first.
func (c *client) initialize(ctx context.Context, needsInput bool) (catalog, error) {
	if needsInput {
		if found := c.discover(ctx); found.Exists() {
			return c.list(ctx, found)
		}
	}
	hello, err := c.ask(ctx, "initialize", "initialize",
		map[string]any{"protocolVersion": sessionProtocol, "capabilities": struct{}{}, "clientInfo": self})
	if err != nil {
		return catalog{}, err
	}
	if hello.Get("result").Exists() {
		return c.list(ctx, hello, "notifications/initialized")
	}
	found := c.discover(ctx)
	if !found.Exists() {
		return catalog{}, cmp.Or(ctx.Err(), c.refused("initialize", hello))
	}
	return c.list(ctx, found)
}

// discover returns the reply of a server that works without a session, or else nothing.
func (c *client) discover(ctx context.Context) gjson.Result {
	c.meta = map[string]any{
		"io.modelcontextprotocol/protocolVersion":    sessionlessProtocol,
		"io.modelcontextprotocol/clientCapabilities": struct{}{},
		"io.modelcontextprotocol/clientInfo":         self,
	}
	found, err := c.ask(ctx, "server/discover", "server/discover", map[string]any{})
	if err != nil || !found.Get("result").Exists() {
		c.meta = nil
		return gjson.Result{}
	}
	return found
}

func (c *client) list(ctx context.Context, hello gjson.Result, notifications ...string) (catalog, error) {
	o := catalog{
		name:  cmp.Or(hello.Get("result.serverInfo.name").Str, hello.Get(`result._meta.io\.modelcontextprotocol/serverInfo.name`).Str),
		tools: map[string]json.RawMessage{},
	}
	params := map[string]any{}
	for range maxPages {
		page, err := c.ask(ctx, "tools/list", "tools/list", params, notifications...)
		if err != nil {
			return o, err
		}
		if !page.Get("result").Exists() {
			return o, c.refused("tools/list", page)
		}
		for _, tool := range page.Get("result.tools").Array() {
			o.tools[tool.Get("name").Str] = json.RawMessage(tool.Get("inputSchema").Raw)
		}
		cursor := page.Get("result.nextCursor").Str
		if cursor == "" {
			return o, nil
		}
		params, notifications = map[string]any{"cursor": cursor}, nil
	}
	return o, fmt.Errorf("the server's list of tools is over the limit of %d pages", maxPages)
}

func (c *client) refused(what string, reply gjson.Result) error {
	return c.server.Explain(fmt.Errorf("the server refused %s: %s", what, text.Excerpt(mask.Text(reply.Get("error.message").Str), 200)))
}
