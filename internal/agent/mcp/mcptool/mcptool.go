// Package mcptool adds tools to an MCP server. Unlike the SDK's typed tools,
// these keep every digit of a number, and a panic does not end the server.
package mcptool

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/evalgate/evalgate/internal/text"
)

// Tool describes a tool to the agent.
type Tool struct {
	Name, Description string
	Arguments         []Argument
	Effect            Effect
}

// Effect says what a call can change, so that a client knows when to ask its user.
type Effect int

// The effects.
const (
	ChangesRun Effect = iota
	ReadsOnly
	ActsOutside
)

// Argument is one argument of a tool.
type Argument struct {
	Name, Description string
	Schema            string // JSON; "" takes any value
	Required          bool
}

// Text is the schema of a string.
const Text = `{"type":"string"}`

// Schema returns the JSON Schema of the tool's arguments.
func (t Tool) Schema() json.RawMessage {
	properties, required := map[string]map[string]any{}, []string{}
	for _, a := range t.Arguments {
		property := map[string]any{}
		decoder := json.NewDecoder(strings.NewReader(a.Schema))
		decoder.UseNumber()
		_ = decoder.Decode(&property)
		property["description"], properties[a.Name] = a.Description, property
		if a.Required {
			required = append(required, a.Name)
		}
	}
	raw, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required})
	return raw
}

// Handler answers a call with an object, or with an error that says what to do next.
type Handler func(ctx context.Context, call *mcp.CallToolRequest) (reply any, err error)

// Add offers the tool. The handler checks its own arguments.
func (t Tool) Add(server *mcp.Server, handle Handler) {
	outside := t.Effect == ActsOutside
	hints := &mcp.ToolAnnotations{ReadOnlyHint: t.Effect == ReadsOnly, DestructiveHint: &outside, OpenWorldHint: &outside}
	server.AddTool(&mcp.Tool{Name: t.Name, Description: t.Description, InputSchema: t.Schema(), Annotations: hints},
		func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			reply, err := answer(ctx, call, handle)
			if err != nil {
				return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: err.Error()}}}, nil //nolint:nilerr // a tool's failure is a result
			}
			return &mcp.CallToolResult{StructuredContent: json.RawMessage(reply), Content: []mcp.Content{&mcp.TextContent{Text: reply}}}, nil
		})
}

func answer(ctx context.Context, call *mcp.CallToolRequest, handle Handler) (encoded string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the server failed (%v); tell the user", cause)
		}
	}()
	reply, err := handle(ctx, call)
	if err != nil {
		return "", err
	}
	return text.JSON(reply)
}
