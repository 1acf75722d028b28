package transcript

import "strings"

const formatPydanticAI = "pydantic-ai"

// pydanticAIReader reads the requests and responses that all_messages_json writes.
type pydanticAIReader struct{ base }

func (pydanticAIReader) message(conv *conversation, n *node) bool {
	kind := n.Get("kind").Str()
	if kind != "request" && kind != "response" || !n.Get("parts").IsList() {
		return false
	}
	from := len(conv.events)
	for part := range n.Get("parts").All {
		conv.pydanticAIPart(part)
	}
	conv.setFormat(formatPydanticAI)
	conv.oneMessage(from)
	conv.readUsageOf(n, from)
	conv.accountForMessage(n)
	conv.setTime(from, n.Get("timestamp"))
	return true
}

func (conv *conversation) pydanticAIPart(n *node) {
	kind, content := n.Get("part_kind").Str(), n.Get("content")
	e := event{kind: toolResult, id: n.Get("tool_call_id").Text(), name: n.Get("tool_name").Str(), value: content}
	switch {
	case kind == "user-prompt":
		conv.addText(userText, content)
	case kind == "text":
		conv.addText(modelText, content)
	case strings.HasSuffix(kind, "tool-call") && e.name != "":
		// A call without arguments has null there.
		e.kind, e.hosted, e.value = toolCall, kind != "tool-call", conv.argumentsIn(n, n.Member("args") != nil, "args")
		conv.events = append(conv.events, e)
	case strings.HasSuffix(kind, "tool-return") || kind == "retry-prompt" && e.name != "":
		outcome := n.Get("outcome").Str()
		e.failed = kind == "retry-prompt" || outcome != "" && outcome != "success"
		conv.events = append(conv.events, e)
	case kind != "retry-prompt":
		conv.unknownBlock(n)
	}
}
