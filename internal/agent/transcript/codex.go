package transcript

import "cmp"

const formatCodex = "codex"

// codexReader reads Codex's session logs, which it calls rollouts, and the events of `codex exec --json`.
type codexReader struct{ base }

func (codexReader) record(f *finder, n *node) ([]*conversation, bool) {
	kind, payload := n.Get("type").Str(), n.Get("payload")
	if kind == "" {
		return nil, false
	}
	conv := conversation{shape: fragment, format: formatCodex, line: n.Line}
	switch {
	case kind == "response_item" && payload.IsObject():
		if !conv.read(payload) {
			conv.unknownRecord(payload)
		}
		conv.markCounted(0) // the usage follows, in a token_count event
	case kind == "turn_context" && payload.IsObject():
		f.model = cmp.Or(payload.Get("model").Str(), f.model)
		conv.model = f.model
	case kind == "event_msg" && payload.Get("type").Str() == "token_count":
		// An event may be repeated, and then has the same running total.
		total := payload.Get("info").Get("total_token_usage")
		conv.addUsage(usageRecord{id: total.Text(), usage: conv.usage(payload.Get("info").Get("last_token_usage"), f.model)}, 0)
		conv.totals = asTotals(conv.usage(total, f.model))
	case (kind == "event_msg" || kind == "session_meta" || kind == "compacted") && payload.IsObject(): // these repeat the items
	case kind == "thread.started" && n.Get("thread_id") != nil:
		conv.startsSession, conv.session = true, n.Get("thread_id").Str()
	case kind == "turn.completed" && n.Get("usage") != nil:
		conv.totals = asTotals(conv.usage(n.Get("usage"), ""))
	case kind == "turn.failed" && n.Get("error") != nil:
		conv.addText(aborted, n.Get("error").Get("message"))
	case (kind == "item.started" || kind == "item.updated" || kind == "item.completed") && n.Get("item").IsObject():
		conv.codexItem(n.Get("item"), kind == "item.completed")
	default:
		return nil, false
	}
	conv.setTime(0, n.Get("timestamp"))
	return f.identified(new(conv), n), true
}

// codexItem adds an item of `codex exec`, which is reported when it starts and again when it ends.
func (conv *conversation) codexItem(n *node, completed bool) {
	e := event{kind: toolCall, uniqueID: true, id: n.Get("id").Text(), name: n.Get("type").Str()}
	switch e.name {
	case "agent_message":
		if completed {
			conv.addText(modelText, n.Get("text"))
		}
		return
	case "mcp_tool_call":
		e.name, e.server, e.value = n.Get("tool").Str(), n.Get("server").Str(), conv.argumentsIn(n, true, "arguments")
	case "command_execution", "file_change", "web_search":
		if e.name == "web_search" && !completed { // its query is not known yet
			return
		}
		if args := n.Get("command", "changes", "query"); args != nil {
			e.value = &node{Raw: `{"` + args.Key + `":` + args.Raw + `}`}
		}
	default:
		conv.unknownRecord(n)
		return
	}
	if conv.events = append(conv.events, e); completed {
		conv.events = append(conv.events, event{kind: toolResult, id: e.id, value: n.Get("aggregated_output", "result", "error"), failed: n.Get("status").Str() == "failed"})
	}
}
