package transcript

import (
	"cmp"
	"strings"
)

// Anthropic's Messages, whose calls and results are blocks of a message's content.

func (t *talk) blocks(content *node) {
	if content.IsObject() && content.Get("type") != nil {
		t.block(content)
	} else if content.IsList() {
		for block := range content.All {
			t.block(block)
		}
	}
}

func (t *talk) block(n *node) {
	switch kind := n.Get("type").Str(); {
	case kind == "text":
	case strings.HasSuffix(kind, "tool_use") && n.Get("name").IsSet():
		t.recognise(formatAnthropic)
		t.events = append(t.events, event{
			kind: called, once: true, id: n.Get("id").Text(), name: n.Get("name").Str(),
			server: n.Get("server_name").Str(), value: n.Get("input"),
		})
	case strings.HasSuffix(kind, "tool_result"):
		t.recognise(formatAnthropic)
		content := n.Get("content")
		t.events = append(t.events, event{
			kind: returned, id: n.Get("tool_use_id").Text(), value: cmp.Or(content, &node{Raw: `""`}),
			// A server tool has no flag, but a result of another type.
			failed: flagsError(n) || strings.HasSuffix(content.Get("type").Str(), "_tool_result_error"),
		})
	case kind == "tool_call" && n.Get("name").IsSet(): // OpenTelemetry's message parts
		t.toolCall(n)
	case kind == "tool_call_response":
		t.events = append(t.events, event{kind: returned, id: n.Get("id").Text(), value: n.Get("response", "result")})
	case namesCall(kind) || kind == "" || strings.HasPrefix(kind, "tool-"):
		t.cannotReadBlock(n, kind)
	}
}

func (t *talk) cannotReadBlock(n *node, kind string) {
	if sign := cmp.Or(unknownCall(n), kind); sign != "" {
		t.cannotRead(n, "the content block %.40q is a tool call or result in an unknown shape", sign)
	}
}

// isAnthropicResponse tells a response from a message that a request repeats.
func isAnthropicResponse(n *node) bool {
	return n.Get("type").Str() == "message" && n.Get("role").Str() == "assistant" &&
		n.Get("model") != nil && (n.Get("usage") != nil || n.Member("stop_reason") != nil)
}
