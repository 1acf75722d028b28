package transcript

import "time"

const formatBedrock = "bedrock-converse"

// bedrockReader reads Amazon Bedrock's Converse API, whose messages Strands Agents keeps too.
type bedrockReader struct{ base }

func (bedrockReader) record(f *finder, n *node) ([]*conversation, bool) {
	message := n.Get("output").Get("message")
	if n.Get("stopReason") == nil || roleOf(message) == "" {
		return nil, false
	}
	conv := &conversation{shape: reply, format: formatBedrock, line: n.Line}
	conv.read(message)
	conv.readUsageOf(n, 0)
	conv.latency = duration(n.Get("metrics").Get("latencyMs"), time.Millisecond)
	conv.account(n.Get("output"), "message")
	conv.accountForResponse(n, "output")
	return f.identified(conv, n), true
}

func (bedrockReader) block(conv *conversation, n *node) bool {
	part := n.Get("toolUse", "toolResult")
	switch id := part.Get("toolUseId").Text(); {
	case id == "":
		return false
	case part.Key == "toolResult":
		content := part.Get("content")
		if content.IsList() && len(content.Kids) == 1 && content.First().Get("json") != nil {
			content = content.First().Get("json")
		} else if hasText(content) {
			content = stringNode(contentText(content))
		}
		conv.events = append(conv.events, event{kind: toolResult, id: id, value: content, failed: part.Get("status").Str() == "error"})
	case part.Get("name").IsSet():
		conv.events = append(conv.events, event{kind: toolCall, id: id, name: part.Get("name").Str(), value: conv.argumentsIn(part, false, "input")})
	default:
		return false
	}
	conv.setFormat(formatBedrock)
	conv.account(n, part.Key)
	return true
}
