package transcript

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
	"github.com/evalgate/evalgate/internal/text"
)

// Unwrap takes an MCP tools/call result and returns what a Call holds: its
// structuredContent, else its text, parsed if that is JSON; and its isError.
func Unwrap(result json.RawMessage) (payload json.RawMessage, isError bool) {
	n, err := jsontree.Parse(string(result), 0)
	if err != nil {
		return TextPayload(string(result)), false
	}
	return unwrap(n), flagsError(n)
}

// IsEnvelope reports whether value is an MCP tools/call result, rather than what one holds.
func IsEnvelope(value json.RawMessage) bool {
	n, err := jsontree.Parse(string(value), 0)
	return err == nil && isMCPResult(n)
}

// TextPayload returns text as it is if it is JSON, else as a JSON string.
func TextPayload(text string) json.RawMessage {
	if jsontree.Valid(text) {
		return json.RawMessage(strings.TrimSpace(text))
	}
	return quote(text)
}

func quote(s string) json.RawMessage {
	quoted, _ := text.JSON(s) // a string always encodes
	return json.RawMessage(quoted)
}

// payload gives a recorded value as valid JSON, parsing a string that holds some.
func payload(n *node) json.RawMessage {
	switch {
	case n == nil:
		return json.RawMessage("null")
	case !n.IsString():
		if (strings.Contains(n.Raw, "NaN") || strings.Contains(n.Raw, "Infinity")) && !jsontree.Valid(n.Raw) {
			return quote(n.Raw)
		}
	case n.MayHoldJSON() || len(n.Raw) < 64 || strings.HasPrefix(n.Raw, `"\"`):
		if text := n.Str(); jsontree.Valid(text) {
			return json.RawMessage(strings.TrimSpace(text))
		}
	}
	return json.RawMessage(n.Raw)
}

// arguments is payload for a call's arguments, where an empty text means none. It is null if they were not recorded.
func arguments(n *node) json.RawMessage {
	if n != nil && n.Raw == `""` {
		return json.RawMessage("{}")
	}
	return payload(n)
}

// result reads what a tool returned: a value, content blocks or an MCP result, even one written into a string.
func result(n *node) (value json.RawMessage, isError bool) {
	inner := n
	if n.MayHoldJSON() && mayBeWrapped(n.Raw) {
		inner = n.Inner()
	}
	switch {
	case isMCPResult(inner):
		return unwrap(inner), flagsError(inner)
	case isBlocks(inner):
		return blocksPayload(inner), false
	}
	return payload(n), false
}

// mayBeWrapped looks at the first key in a string's JSON, which spares most results a second parse.
func mayBeWrapped(raw string) bool {
	_, key, _ := strings.Cut(raw[:min(len(raw), 48)], `\"`)
	key, _, _ = strings.Cut(key, `\"`)
	return key == "type" || key == "text" || isMCPResultKey(key)
}

func isMCPResultKey(key string) bool {
	switch key {
	case "content", "structuredContent", "structured_content", "isError", "is_error", "_meta", "meta", "resultType":
		return true
	}
	return false
}

// isMCPResult is strict, since a tool's own answer may well have a key named content.
func isMCPResult(n *node) bool {
	content := n.Get("content")
	if !content.IsList() || !isBlocks(content) && n.Get("structuredContent", "isError") == nil {
		return false
	}
	return !slices.ContainsFunc(n.Kids, func(m node) bool { return !isMCPResultKey(m.Key) })
}

func flagsError(n *node) bool { return n.Get("isError", "is_error").IsTrue() }

func unwrap(n *node) json.RawMessage {
	if structured := n.Get("structuredContent", "structured_content"); structured != nil {
		return payload(structured)
	}
	if content := n.Get("content"); content.IsList() {
		return blocksPayload(content)
	}
	return payload(n)
}

func isBlocks(n *node) bool {
	for block := range n.All {
		switch block.Get("type").Str() {
		case "image", "input_image", "image_url", "audio", "resource", "resource_link", "document", "input_file":
		default:
			if !blockText(block).IsString() {
				return false
			}
		}
	}
	return n.IsList() && len(n.Kids) > 0
}

// blocksPayload gives the blocks' text. Several blocks that each hold JSON are a
// list, which is how servers return one. With no text at all, the blocks stand.
func blocksPayload(blocks *node) json.RawMessage {
	var texts []string
	allJSON := true
	for block := range blocks.All {
		text := blockText(block)
		if text == nil {
			text = block.Get("resource").Get("text")
		}
		if text != nil {
			texts = append(texts, text.Str())
			allJSON = allJSON && jsontree.Valid(texts[len(texts)-1])
		}
	}
	switch {
	case len(texts) == 0:
		return payload(blocks)
	case len(texts) > 1 && allJSON:
		return TextPayload("[" + strings.Join(texts, ",") + "]")
	}
	return TextPayload(strings.Join(texts, "\n"))
}

func orElse(value, fallback json.RawMessage) json.RawMessage {
	if value == nil {
		return fallback
	}
	return value
}
