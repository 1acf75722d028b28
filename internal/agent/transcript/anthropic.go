package transcript

import (
	"cmp"
	"strings"
)

const formatAnthropic = "anthropic-messages"

// anthropicReader reads Anthropic's Messages, whose calls and results are blocks of a message's content.
type anthropicReader struct{ base }

func (conv *conversation) blocks(content *node) {
	if content.IsObject() && content.Get("type") != nil {
		conv.block(content)
	} else if content.IsList() {
		for block := range content.All {
			conv.block(block)
		}
	}
}

func (anthropicReader) block(conv *conversation, n *node) bool {
	switch kind := n.Get("type").Str(); {
	case strings.HasSuffix(kind, "tool_use") && n.Get("name").IsSet():
		conv.setFormat(formatAnthropic)
		conv.events = append(conv.events, event{
			kind: toolCall, uniqueID: true, id: n.Get("id").Text(), name: n.Get("name").Str(),
			server: n.Get("server_name").Str(), value: conv.argumentsIn(n, false, "input", "arguments"), hosted: kind != "tool_use",
		})
		if result := n.Get("result"); result != nil { // as Inspect keeps a server's tool
			conv.events = append(conv.events, event{kind: toolResult, id: n.Get("id").Text(), value: result, failed: n.Get("error").IsSet()})
		}
	case strings.HasSuffix(kind, "tool_result"):
		conv.setFormat(formatAnthropic)
		content := n.Get("content", "output")
		conv.events = append(conv.events, event{
			kind: toolResult, id: n.Get("tool_use_id", "tool_call_id").Text(), value: cmp.Or(content, &node{Raw: `""`}),
			// A server tool has no flag, but a result of another type.
			failed: flagsError(n) || strings.HasSuffix(content.Get("type").Str(), "_tool_result_error"),
		})
	default:
		return false
	}
	return true
}

func (anthropicReader) record(f *finder, n *node) ([]*conversation, bool) {
	if !isAnthropicResponse(n) || roleOf(n) == "" {
		return nil, false
	}
	conv := &conversation{shape: reply, format: formatAnthropic, line: n.Line, id: n.Get("id").Str()}
	conv.read(n)
	return f.identified(conv, n), true
}

// isAnthropicResponse tells a response from a message that a request repeats.
func isAnthropicResponse(n *node) bool {
	return n.Get("type").Str() == "message" && n.Get("role").Str() == "assistant" &&
		n.Get("model") != nil && (n.Get("usage") != nil || n.Member("stop_reason") != nil)
}
