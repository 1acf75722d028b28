package transcript

import (
	"cmp"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// OpenAI's Chat Completions, whose message with a role the other APIs share.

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

// read adds a message or an item of the Responses API, and reports whether n is one.
func (t *talk) read(n *node) bool {
	role := roleOf(n)
	if role == "" {
		return t.item(n)
	}
	// Demonstrations are not the agent's work, nor are the tools of a simulated user.
	if n.Get("is_demo").IsTrue() || n.Get("requestor").Str() == "user" {
		return true
	}
	from, content := len(t.events), n.Get("content", "parts")
	switch role {
	case "user":
		t.blocks(content)
		t.say(asked, content)
	case "assistant":
		t.assistant(n, content)
		t.charge(cmp.Or(n.Get("extra").Get("response"), n), from)
	case "tool":
		t.toolMessage(n, content)
	}
	t.stamp(from, n.Get("timestamp"))
	return true
}

func (t *talk) say(kind eventKind, content *node) {
	if hasText(content) {
		t.events = append(t.events, event{kind: kind, value: content})
	}
}

// stamp dates the events from the given one on.
func (t *talk) stamp(from int, timestamp *node) {
	if at := readTime(timestamp); !at.IsZero() {
		for i := from; i < len(t.events); i++ {
			t.events[i].at = at
		}
	}
}

func (t *talk) assistant(n, content *node) {
	if !content.IsSet() {
		content = n.Get("refusal")
	}
	t.say(said, content)
	before := len(t.events)
	t.blocks(content)
	if calls := n.Get("tool_calls", "toolCalls").Inner(); calls.IsList() {
		for call := range calls.All {
			t.toolCall(call)
		}
	} else if calls.IsSet() {
		t.toolCall(calls)
	}
	if legacy := n.Get("function_call"); legacy.IsSet() && len(t.events) == before {
		t.toolCall(legacy)
	}
	if len(t.events) > before {
		return
	}
	for member := range n.All {
		if member.Key == "action" && member.IsSet() || len(member.Kids) > 0 && namesCall(member.Key) && member.Key != "tool_calls" {
			t.cannotRead(member, "the assistant's %q is a tool call in an unknown shape", text.Excerpt(member.Key, 40))
		}
	}
	if content.IsString() && (strings.Contains(content.Raw, "<tool_call>") || strings.Contains(content.Raw, "<function=")) {
		t.cannotRead(content, "the assistant wrote a tool call as text; record the calls as they were parsed")
	}
}

func (t *talk) toolCall(n *node) {
	function := n
	if inner := n.Get("function", "custom"); inner.IsObject() {
		function = inner
	}
	name := function.Get("name", "function_name", "function").Str()
	if name == "" {
		t.cannotRead(n, "a tool call has no name; looked for function.name")
		return
	}
	t.recognise(formatChat)
	t.events = append(t.events, event{
		kind: called, id: n.Get("id", "tool_call_id", "call_id").Text(), name: name,
		value: function.Get("arguments", "args", "input", "parameters"),
	})
}

func (t *talk) toolMessage(n, content *node) {
	if n.Get("tool_call_id", "tool_call_ids", "name") == nil { // then its blocks may name the calls
		before := len(t.events) + len(t.unread)
		if t.blocks(content); len(t.events)+len(t.unread) > before {
			return
		}
	}
	t.events = append(t.events, event{
		kind: returned, name: n.Get("name", "tool_name").Str(), value: content,
		id:     cmp.Or(n.Get("tool_call_id", "toolCallId", "call_id"), n.Get("tool_call_ids").First(), n.Get("id")).Text(),
		failed: flagsError(n) || n.Get("error").IsSet() || n.Get("status").Str() == "error",
	})
}

// completion reads a response. Further choices are other samples of the same turn.
func completion(n *node) *talk {
	t := &talk{shape: reply, format: formatChat, line: n.Line}
	message := n.Get("choices").First().Get("message")
	t.assistant(message, message.Get("content"))
	t.charge(n, 0)
	return t
}
