package transcript

import "cmp"

// OpenHands' events: an action or an observation each, with the model's response attached.

// openHandsEvent adds an event, and reports whether n is one.
func (t *talk) openHandsEvent(n *node) bool {
	if t.openHandsSDKEvent(n) {
		return true
	}
	source, action, call := n.Get("source").Str(), n.Get("action").Str(), n.Get("tool_call_metadata")
	if source != "agent" && source != "user" && source != "environment" || action == "" && !n.Get("observation").IsString() {
		return false
	}
	t.recognise(formatOpenHands)
	id := call.Get("tool_call_id").Text()
	switch {
	case call != nil && action != "":
		response := call.Get("model_response")
		args := n.Get("args")
		for c := range response.Get("choices").First().Get("message").Get("tool_calls").All {
			if c.Get("id").Text() == id {
				args = c.Get("function").Get("arguments")
			}
		}
		if action == "finish" {
			t.say(said, n.Get("args").Get("final_thought"))
		}
		t.events = append(t.events, event{kind: called, id: id, name: cmp.Or(call.Get("function_name").Str(), action), value: args})
		t.charge(response, 0)
	case call != nil:
		t.events = append(t.events, event{kind: returned, id: id, value: n.Get("content"), failed: n.Get("observation").Str() == "error"})
	case action == "message" && source == "user":
		t.say(asked, cmp.Or(n.Get("args").Get("content"), n.Get("message")))
	case action == "message":
		t.say(said, cmp.Or(n.Get("args").Get("content"), n.Get("message")))
	case source == "agent" && action != "" && action != "system" && action != "finish" && action != "condensation" && action != "change_agent_state":
		t.cannotRead(n, "the action %.40q has no tool_call_metadata; run the agent with function calling", action)
	}
	t.stamp(0, n.Get("timestamp"))
	return true
}

// openHandsSDKEvent adds a tool's event as version 1 writes it. Its other events wrap plain messages.
func (t *talk) openHandsSDKEvent(n *node) bool {
	e := event{kind: returned, id: n.Get("tool_call_id").Text(), name: n.Get("tool_name").Str()}
	if e.name == "" {
		return false
	}
	switch n.Get("kind").Str() {
	case "ActionEvent":
		if e.name == "finish" {
			t.say(said, n.Get("action").Get("message"))
		}
		call := n.Get("tool_call")
		e.kind, e.value = called, cmp.Or(call.Get("arguments"), call.Get("function").Get("arguments"), n.Get("action"))
	case "ObservationEvent":
		observation := n.Get("observation")
		e.value, e.failed = cmp.Or(observation.Get("content"), observation), flagsError(observation)
	case "AgentErrorEvent", "UserRejectObservation":
		e.value, e.failed = n.Get("error", "rejection_reason"), true
	default:
		return false
	}
	t.recognise(formatOpenHands)
	t.events = append(t.events, e)
	t.stamp(0, n.Get("timestamp"))
	return true
}
