package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const formatClaudeCode = "claude-code"

// claudeCodeReader reads Claude Code's events: stream-json, the session logs, and the execution file of its Action.
type claudeCodeReader struct{ base }

func (claudeCodeReader) record(f *finder, n *node) ([]*conversation, bool) {
	kind, message := n.Get("type").Str(), n.Get("message")
	conv := conversation{shape: fragment, format: formatClaudeCode, line: n.Line}
	switch {
	case (kind == "user" || kind == "assistant") && message.Member("content") != nil:
		conv.claudeMessage(n, kind, message)
	case kind == "result" && n.Get("total_cost_usd", "modelUsage", "num_turns") != nil:
		conv.claudeResult(n)
	case kind == "system" && n.Get("subtype").Str() == "init":
		conv.startsSession, conv.session, conv.model = true, n.Get("session_id").Str(), n.Get("model").Str()
	case repeatsMessages(kind) && n.Get("session_id", "sessionId") != nil:
	default:
		return nil, false
	}
	// An event's own task_id is a subagent's.
	if id := f.identify(n); id.keyed && !strings.HasPrefix(n.Get("subtype").Str(), "task_") {
		conv.task, conv.keyed = id.task, true
	}
	return []*conversation{new(conv)}, true
}

// repeatsMessages reports whether events of a type say nothing that the messages do not.
func repeatsMessages(kind string) bool {
	return strings.HasPrefix(kind, "api-request") ||
		slices.Contains([]string{"system", "stream_event", "attachment", "queue-operation", "tool_progress", "tool_use_summary", "tools-used"}, kind)
}

func (conv *conversation) claudeMessage(n *node, role string, message *node) {
	content := message.Get("content")
	// A subagent's calls count, but its brief is not the prompt, nor its report the answer.
	own := n.Get("parent_tool_use_id") == nil && !n.Get("isMeta").IsTrue() && !n.Get("isCompactSummary").IsTrue()
	switch {
	case role == "user":
		if conv.blocks(content); own && !strings.HasPrefix(content.Str(), "<local-command-") {
			conv.addText(userText, content)
		}
	case message.Get("model").Str() == "<synthetic>": // Claude Code's own words, which are no answer
		if own && (n.Get("isApiErrorMessage", "is_api_error_message").IsTrue() || n.Get("error").IsSet()) {
			conv.addText(aborted, content)
		}
		conv.blocks(content)
		conv.markCounted(0)
	default:
		if own {
			conv.addText(modelText, content)
		}
		conv.blocks(content)
		if conv.readUsageOf(message, 0); len(conv.usages) == 1 {
			conv.usages[0].cost = cmp.Or(conv.usages[0].cost, dollars(n.Get("costUSD"))) // in older logs
		}
	}
	conv.accountForMessage(message)
	conv.account(n, "message", "toolUseResult", "tool_use_result", "mcpMeta", "todos", "thinkingMetadata")
	conv.oneMessage(0)
	for i := range conv.events {
		conv.events[i].message = message.Get("id").Str()
		conv.events[i].subagent = n.Get("isSidechain").IsTrue()
		if server, _, ok := strings.Cut(strings.TrimPrefix(conv.events[i].name, "mcp__"), "__"); ok && strings.HasPrefix(conv.events[i].name, "mcp__") {
			conv.events[i].server = server
		}
	}
	conv.setTime(0, n.Get("timestamp"))
}

func (conv *conversation) claudeResult(n *node) {
	switch subtype := n.Get("subtype"); {
	case strings.HasPrefix(subtype.Str(), "error_max_"): // running into a limit is the agent's own doing
	case n.Get("is_error").IsTrue() || strings.HasPrefix(subtype.Str(), "error"):
		conv.events = append(conv.events, event{kind: aborted, value: cmp.Or(n.Get("result"), n.Get("errors"), subtype)})
	default:
		conv.addText(modelText, n.Get("result"))
		conv.markCounted(0)
	}
	conv.summaryOnly = n.Get("num_turns").Int() != 1
	conv.cost = dollars(n.Get("total_cost_usd", "total_cost", "cost_usd"))
	conv.latency = duration(n.Get("duration_ms"), time.Millisecond)
	for usage := range n.Get("modelUsage").All {
		conv.totals = append(conv.totals, asTotals(conv.usage(usage, usage.Key))...)
	}
	// Without modelUsage, the messages' own usage is the fuller: the result's leaves out subagents.
	if conv.preferTotals = conv.totals != nil; !conv.preferTotals {
		conv.totals = asTotals(conv.usage(n.Get("usage"), ""))
	}
}
