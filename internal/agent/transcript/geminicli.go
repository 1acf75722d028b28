package transcript

import "cmp"

const formatGeminiCLI = "gemini-cli"

// geminiCLIReader reads the sessions that Gemini CLI saves. A log of lines writes a message again each time that it grows.
type geminiCLIReader struct{ base }

func (geminiCLIReader) message(conv *conversation, n *node) bool {
	kind, content, from := n.Get("type").Str(), n.Get("content"), len(conv.events)
	if kind != "user" && kind != "gemini" || n.Get("role") != nil || n.Get("id") == nil || n.Get("timestamp") == nil || n.Member("content") == nil {
		return false
	}
	if kind == "user" {
		conv.addText(userText, content)
	} else {
		conv.addText(modelText, content)
		for call := range n.Get("toolCalls").All {
			conv.geminiCLICall(call)
		}
		conv.oneMessage(from)
		conv.addUsage(usageRecord{id: n.Get("id").Str(), usage: conv.usage(n.Get("tokens"), n.Get("model").Str())}, from)
	}
	conv.setFormat(formatGeminiCLI)
	conv.account(n, "toolCalls", "tokens", "thoughts")
	conv.setTime(from, n.Get("timestamp"))
	return true
}

func (conv *conversation) geminiCLICall(n *node) {
	id, name := n.Get("id").Text(), n.Get("name").Str()
	if name == "" {
		conv.cannotRead(n, "an entry of `toolCalls` has no name")
		return
	}
	conv.events = append(conv.events, event{kind: toolCall, uniqueID: true, id: id, name: name, value: conv.argumentsIn(n, false, "args")})
	status := n.Get("status").Str()
	if failed, result := status == "error" || status == "cancelled", n.Get("result"); result != nil || failed {
		response := result.First().Get("functionResponse").Get("response")
		conv.events = append(conv.events, event{kind: toolResult, id: id, value: cmp.Or(response.Get("output"), response, result), failed: failed})
	}
}
