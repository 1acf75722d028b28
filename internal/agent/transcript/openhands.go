package transcript

import "cmp"

const formatOpenHands = "openhands"

// openHandsReader reads OpenHands' events: an action or an observation each, with the model's response attached.
type openHandsReader struct{ base }

func (openHandsReader) message(conv *conversation, n *node) bool {
	if conv.openHandsSDKEvent(n) {
		return true
	}
	source, action, call := n.Get("source").Str(), n.Get("action").Str(), n.Get("tool_call_metadata")
	if source != "agent" && source != "user" && source != "environment" || action == "" && !n.Get("observation").IsString() {
		return false
	}
	conv.setFormat(formatOpenHands)
	id := call.Get("tool_call_id").Text()
	switch {
	case call != nil && action != "":
		response := call.Get("model_response")
		name, args := call.Get("function_name"), n.Get("args")
		for c := range response.Get("choices").First().Get("message").Get("tool_calls").All {
			if c.Get("id").Text() == id {
				name, args = cmp.Or(name, c.Get("function").Get("name")), c.Get("function").Get("arguments")
			}
		}
		if action == "finish" {
			conv.addText(modelText, n.Get("args").Get("final_thought"))
		}
		conv.events = append(conv.events, event{kind: toolCall, id: id, name: cmp.Or(name.Str(), action), value: args})
		conv.readUsageOf(response, 0)
	case call != nil:
		conv.events = append(conv.events, event{kind: toolResult, id: id, value: n.Get("content"), failed: n.Get("observation").Str() == "error"})
	case action == "message" && source == "user":
		conv.addText(userText, cmp.Or(n.Get("args").Get("content"), n.Get("message")))
	case action == "message":
		conv.addText(modelText, cmp.Or(n.Get("args").Get("content"), n.Get("message")))
	case source == "agent" && action != "" && action != "system" && action != "finish" && action != "condensation" && action != "change_agent_state":
		conv.cannotRead(n, "the action %.40q has no tool_call_metadata; run the agent with function calling", action)
	}
	conv.setTime(0, n.Get("timestamp"))
	return true
}

// openHandsSDKEvent adds a tool's event as version 1 writes it. Its other events wrap plain messages.
func (conv *conversation) openHandsSDKEvent(n *node) bool {
	e := event{kind: toolResult, id: n.Get("tool_call_id").Text(), name: n.Get("tool_name").Str()}
	if e.name == "" {
		if n.Get("kind").Str() == "ActionEvent" {
			conv.cannotRead(n, "an ActionEvent has no `tool_name`")
			return true
		}
		return false
	}
	switch n.Get("kind").Str() {
	case "ActionEvent":
		if e.name == "finish" {
			conv.addText(modelText, n.Get("action").Get("message"))
		}
		call := n.Get("tool_call")
		e.kind, e.value = toolCall, cmp.Or(call.Get("arguments"), call.Get("function").Get("arguments"), n.Get("action"))
	case "ObservationEvent":
		observation := n.Get("observation")
		e.value, e.failed = cmp.Or(observation.Get("content"), observation), flagsError(observation)
	case "AgentErrorEvent", "UserRejectObservation":
		e.value, e.failed = n.Get("error", "rejection_reason"), true
	default:
		return false
	}
	conv.setFormat(formatOpenHands)
	conv.events = append(conv.events, e)
	conv.setTime(0, n.Get("timestamp"))
	return true
}
