package transcript

import (
	"slices"
	"strings"
)

const formatLangChain = "langchain"

// langChainReader reads LangChain's messages as model_dump, messages_to_dict and dumpd write them, and their like in JavaScript.
type langChainReader struct{ base }

func (langChainReader) message(conv *conversation, n *node) bool {
	kind := n.Get("type").Str()
	switch class := n.Get("id"); {
	case kind == "constructor" && class.IsList() && len(class.Kids) > 0:
		kind, n = class.Kids[len(class.Kids)-1].Str(), n.Get("kwargs")
	case kind == "":
		return false
	case n.Get("data").Member("content") != nil:
		n = n.Get("data")
	}
	if n.Member("content") == nil && n.Get("tool_calls") == nil {
		return false
	}
	from, content := len(conv.events), n.Get("content")
	switch strings.ToLower(strings.TrimSuffix(strings.TrimSuffix(kind, "Chunk"), "Message")) {
	case "human":
		conv.blocks(content)
		conv.addText(userText, content)
		conv.accountForMessage(n)
	case "ai":
		conv.langChainOutput(n)
		conv.readUsageOf(n, from)
	case "tool", "function":
		if n.Get("tool_call_id", "additional_kwargs") == nil {
			return false
		}
		conv.toolMessage(n, content)
	case "system":
		return n.Get("additional_kwargs") != nil || n.Key == "kwargs"
	default:
		return false
	}
	conv.setFormat(formatLangChain)
	return true
}

// langChainOutput adds an AI message. additional_kwargs has the provider's own form of its calls, which old versions kept alone.
func (conv *conversation) langChainOutput(n *node) {
	from, extra := len(conv.events), n.Get("additional_kwargs")
	for item := range extra.Get("tool_outputs").All {
		conv.block(item)
	}
	message := without(n, "invalid_tool_calls", "tool_call_chunks")
	if !n.Get("tool_calls").IsSet() && !n.Get("invalid_tool_calls").IsSet() && extra.IsObject() {
		message = without(message, "tool_calls")
		message.Kids = append(message.Kids, extra.Kids...)
	}
	conv.assistant(message, n.Get("content"))
	for call := range n.Get("invalid_tool_calls").All { // their arguments are not JSON
		if id := call.Get("id").Text(); id == "" || !slices.ContainsFunc(conv.events[from:], func(e event) bool { return e.id == id }) {
			conv.addCall(call)
		}
	}
	conv.oneMessage(from)
}
