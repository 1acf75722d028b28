package transcript

import (
	"cmp"
	"slices"
	"strings"
)

const formatCodex = "codex"

// codexReader reads Codex's session logs, which it calls rollouts, and the events of `codex exec --json`.
type codexReader struct{ base }

// codexLog is what the earlier lines of a session log said.
type codexLog struct {
	model      string
	hasRecords bool            // each response has a usage record, which the token_count events repeat
	calls      map[string]bool // by id
}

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
		conv.events = slices.DeleteFunc(conv.events, isCodexContext)
		if id := payload.Get("call_id").Str(); id != "" {
			f.codex.calls = put(f.codex.calls, id, true)
		}
		conv.markCounted(0) // the usage follows, in a token_count event
	case kind == "turn_context" && payload.IsObject():
		f.codex.model = strings.Clone(cmp.Or(payload.Get("model").Str(), f.codex.model))
		conv.model = f.codex.model
	case kind == "token_usage_record" && payload.Get("usage") != nil:
		conv.addUsage(usageRecord{id: payload.Get("response_id").Str(), usage: conv.usage(payload.Get("usage"), f.codex.model)}, 0)
		f.codex.hasRecords = true
	case kind == "event_msg" && (payload.Get("type").Str() == "mcp_tool_call_end" || payload.Get("item").Get("type").Str() == "McpToolCall"):
		f.codex.mcpCall(&conv, cmp.Or(payload.Get("item"), payload))
	case kind == "event_msg" && payload.Get("type").Str() == "token_count":
		// An event may be repeated, and then has the same running total.
		total := payload.Get("info").Get("total_token_usage")
		if !f.codex.hasRecords {
			conv.addUsage(usageRecord{id: total.Text(), usage: conv.usage(payload.Get("info").Get("last_token_usage"), f.codex.model)}, 0)
		}
		conv.totals = asTotals(conv.usage(total, f.codex.model))
		conv.account(payload, "info", "rate_limits")
	case (kind == "event_msg" || kind == "session_meta" || kind == "compacted") && payload.IsObject(): // these repeat the items
		if isItem := payload.Get("type").Str() == "item_completed"; containsAny(payload.Raw, `_tokens"`, `"server"`) {
			conv.search(payload, "payload", 0)
			conv.suspects = slices.DeleteFunc(conv.suspects, func(s suspect) bool { return s.input == 0 && (!isItem || s.id == "") })
		}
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

// isCodexContext reports whether Codex, not the user, wrote a user's message.
func isCodexContext(e event) bool {
	return e.kind == userText && slices.ContainsFunc([]string{"<environment_context>", "<user_instructions>", "# AGENTS.md instructions"},
		func(opening string) bool { return strings.HasPrefix(contentText(e.value), opening) })
}

// mcpCall adds a call that only an event shows, because a script of the model's made it.
func (log *codexLog) mcpCall(conv *conversation, n *node) {
	id, call := n.Get("call_id", "id").Text(), cmp.Or(n.Get("invocation"), n)
	if log.calls[id] {
		return
	}
	if log.calls = put(log.calls, id, true); call.Get("tool").Str() == "" {
		conv.cannotRead(n, "an MCP call names no `tool`")
		return
	}
	result := n.Get("result", "error")
	conv.events = append(conv.events,
		event{kind: toolCall, counted: true, id: id, name: call.Get("tool").Str(), server: call.Get("server").Str(), value: conv.argumentsIn(call, true, "arguments")},
		event{kind: toolResult, id: id, value: cmp.Or(result.Get("Ok", "Err"), result), failed: result.Get("Err") != nil || n.Get("status").Str() == "failed"})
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
