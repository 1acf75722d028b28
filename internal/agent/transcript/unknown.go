package transcript

import (
	"cmp"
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
			if member.IsSet() && (member.Key == "tool" || member.Key == "tool_name" || namesCall(member.Key) && len(member.Kids) > 0) {
				return text.Excerpt(member.Key, 40)
			}
		}
	}
	return ""
}

// unknownRecord takes an object that was not understood.
func (conv *conversation) unknownRecord(n *node) {
	sign := unknownCall(n)
	// These two report on calls that have records of their own.
	if kind := n.Get("type").Str(); kind != "progress" && kind != "event_msg" && sign == "" {
		sign = unknownCall(n.Get("data", "payload", "message", "item", "event", "part"))
	}
	if sign != "" {
		conv.cannotRead(n, "%q is a tool call or result in an unknown shape", sign)
	} else if role := n.Get("role").Str(); role != "" && role != "exit" && n.Get("content").IsSet() { // mini-swe-agent ends with an exit
		conv.cannotRead(n, "a message has the unknown role %q; looked for user, assistant, tool and system", excerpt(role))
	}
}

func (conv *conversation) unknownBlock(n *node) {
	kind := n.Get("type").Str()
	if sign := cmp.Or(unknownCall(n), kind); sign != "" && (namesCall(kind) || kind == "" || strings.HasPrefix(kind, "tool-")) {
		conv.cannotRead(n, "the content block %.40q is a tool call or result in an unknown shape", sign)
	}
}
