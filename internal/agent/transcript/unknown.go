package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// What no reader knows is harmless, unless it shows that a tool was called.

// namesCall reports whether a key or type says that it is a tool's call or result.
func namesCall(name string) bool {
	name = strings.ToLower(name)
	if !strings.Contains(name, "tool") && !strings.Contains(name, "function") {
		return false
	}
	for _, word := range [...]string{"call", "use", "result", "response", "invocation"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}

// unknownCall returns the key or type by which an object that was not understood shows a tool call.
func unknownCall(n *node) string {
	for member := range n.All {
		switch member.Key {
		case "type", "kind", "event", "role":
			if kind := member.Str(); namesCall(kind) || strings.HasSuffix(kind, "_call") || strings.EqualFold(kind, "tool") {
				return text.Excerpt(kind, 40)
			}
		default:
			if strings.HasSuffix(member.Raw, `_call"`) && slices.Contains(builtInCalls, member.Str()) {
				return member.Str()
			}
			if member.IsSet() && (member.Key == "tool" || member.Key == "tool_name" || member.Key == "partial_json" || namesCall(member.Key) && len(member.Kids) > 0) {
				return text.Excerpt(member.Key, 40)
			}
		}
	}
	return ""
}

// unknownRecord takes an object that was not understood.
func (conv *conversation) unknownRecord(n *node) {
	sign := unknownCall(n)
	// Progress events report on calls that have records of their own.
	if kind := n.Get("type").Str(); kind != "progress" && sign == "" {
		conv.searchCalls(n, kind)
		sign = unknownCall(n.Get("data", "payload", "message", "item", "event", "part", "delta"))
	}
	if sign != "" {
		conv.cannotRead(n, "`%s` is a tool call or result in an unknown shape", sign)
	} else if role := n.Get("role").Str(); role != "" && role != "exit" && n.Get("content").IsSet() { // mini-swe-agent ends with an exit
		conv.cannotRead(n, "a message has the unknown role %q; looked for user, assistant, tool and system", excerpt(role))
	}
}

func (conv *conversation) unknownBlock(n *node) {
	kind := n.Get("type", "part_kind").Str()
	if sign := cmp.Or(unknownCall(n), kind); sign != "" && (namesCall(kind) || kind == "" || strings.HasPrefix(kind, "tool-")) {
		conv.cannotRead(n, "the content block `%s` is a tool call or result in an unknown shape", excerpt(sign))
	} else {
		conv.searchCalls(n, kind)
	}
}

// searchCalls notes what looks like a call in an unknown record or block of the given type.
func (conv *conversation) searchCalls(n *node, kind string) {
	if !n.IsObject() {
		return
	}
	var found conversation
	if s, ok := asCall(n); ok {
		s.note = atLine(n, "`%s` may be a tool call in an unknown shape", excerpt(cmp.Or(kind, s.name, "arguments")))
		found.suspects = []suspect{s}
	} else {
		found.account(n, "text", "content", "thinking", "reasoning", "summary", "data", "source", "snapshot", "citations", "annotations")
		if !n.Get("content", "data").IsString() {
			found.search(n.Get("content", "data"), cmp.Or(kind, "content"), 0)
		}
	}
	conv.suspects = addSuspects(conv.suspects, slices.DeleteFunc(found.suspects, func(s suspect) bool { return s.tokens > 0 && !s.weak }))
}
