package transcript

import (
	"cmp"

	"github.com/evalgate/evalgate/internal/text"
)

const formatChat = "openai-chat"

// chatReader reads OpenAI's Chat Completions, and the messages with a role that other APIs have too.
type chatReader struct{ base }

// roleOf returns a message's role, or "" if n is no message.
func roleOf(n *node) string {
	role := text.Fold(n.Get("role").Str())
	switch role {
	case "assistant", "ai", "model", "agent":
		role = "assistant"
	case "user", "human":
		role = "user"
	case "tool", "function", "ipython":
		role = "tool"
	case "system", "developer":
	default:
		return ""
	}
	if n.Member("content") == nil && n.Get("tool_calls", "function_call", "parts", "tool_call_id", "toolCalls") == nil {
		return ""
	}
	return role
}

func (chatReader) message(conv *conversation, n *node) bool {
	role := roleOf(n)
	if role == "" {
		return false
	}
	// Demonstrations are not the agent's work, nor are the tools of a simulated user.
	if n.Get("is_demo").IsTrue() || n.Get("requestor").Str() == "user" {
		return true
	}
	from, content := len(conv.events), n.Get("parts", "content")
	switch role {
	case "user":
		conv.blocks(content)
		conv.addText(userText, content)
		conv.accountForMessage(n)
	case "assistant":
		conv.assistant(n, content)
		conv.readUsageOf(cmp.Or(n.Get("extra").Get("response"), n), from)
	case "tool":
		conv.toolMessage(n, content)
	}
	conv.setTime(from, n.Get("timestamp"))
	return true
}

func (conv *conversation) addText(kind eventKind, content *node) {
	if hasText(content) {
		conv.events = append(conv.events, event{kind: kind, value: content})
	}
}

// setTime dates the events from the given one on.
func (conv *conversation) setTime(from int, timestamp *node) {
	if at := readTime(timestamp); !at.IsZero() {
		for i := from; i < len(conv.events); i++ {
			conv.events[i].at = at
		}
	}
}

func (conv *conversation) toolMessage(n, content *node) {
	if n.Get("tool_call_id", "tool_call_ids", "name") == nil { // then its blocks may name the calls
		before := len(conv.events) + len(conv.unread)
		if conv.blocks(content); len(conv.events)+len(conv.unread) > before {
			return
		}
	}
	conv.events = append(conv.events, event{
		kind: toolResult, name: n.Get("name", "tool_name").Str(), value: content,
		id:     cmp.Or(n.Get("tool_call_id", "toolCallId", "call_id"), n.Get("tool_call_ids").First(), n.Get("id")).Text(),
		failed: flagsError(n) || n.Get("error").IsSet() || n.Get("status").Str() == "error",
	})
}

// record reads a response. Further choices are other samples of the same turn.
func (chatReader) record(f *finder, n *node) ([]*conversation, bool) {
	message := n.Get("choices").First().Get("message")
	if !message.IsObject() {
		return nil, false
	}
	conv := &conversation{shape: reply, format: formatChat, line: n.Line}
	conv.assistant(message, message.Get("content"))
	conv.readUsageOf(n, 0)
	conv.account(n.Get("choices").First(), "message")
	conv.accountForResponse(n, "choices")
	return f.identified(conv, n), true
}

// accountForResponse searches a response's members other than its usage and those that its reader knows.
func (conv *conversation) accountForResponse(n *node, known ...string) {
	conv.account(n, append(known, usageKeys...)...)
}
