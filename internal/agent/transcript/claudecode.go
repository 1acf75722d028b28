package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// Claude Code's events: stream-json, the session logs, and the execution file of its Action.

// claudeEvent reads one event, or returns nil if n is none.
func claudeEvent(n *node) *talk {
	kind, message := n.Get("type").Str(), n.Get("message")
	t := talk{shape: fragment, format: formatClaudeCode, line: n.Line}
	switch {
	case (kind == "user" || kind == "assistant") && message.Member("content") != nil:
		t.claudeMessage(n, kind, message)
	case kind == "result" && n.Get("total_cost_usd", "modelUsage", "num_turns") != nil:
		t.claudeResult(n)
	case kind == "system" && n.Get("subtype").Str() == "init":
		t.opens, t.session, t.model = true, n.Get("session_id").Str(), n.Get("model").Str()
	case repeatsMessages(kind) && n.Get("session_id", "sessionId") != nil:
	default:
		return nil
	}
	return new(t)
}

// repeatsMessages reports whether events of a type say nothing that the messages do not.
func repeatsMessages(kind string) bool {
	return strings.HasPrefix(kind, "api-request") ||
		slices.Contains([]string{"system", "stream_event", "attachment", "queue-operation", "tool_progress", "tool_use_summary", "tools-used"}, kind)
}

func (t *talk) claudeMessage(n *node, role string, message *node) {
	content := message.Get("content")
	// A subagent's calls count, but its brief is not the prompt, nor its report the answer.
	own := n.Get("parent_tool_use_id") == nil && !n.Get("isMeta").IsTrue() && !n.Get("isCompactSummary").IsTrue()
	switch {
	case role == "user":
		if t.blocks(content); own && !strings.HasPrefix(content.Str(), "<local-command-") {
			t.say(asked, content)
		}
	case message.Get("model").Str() == "<synthetic>": // Claude Code's own words, which are no answer
		if own && (n.Get("isApiErrorMessage", "is_api_error_message").IsTrue() || n.Get("error").IsSet()) {
			t.say(halted, content)
		}
		t.blocks(content)
		t.meter(0)
	default:
		if own {
			t.say(said, content)
		}
		t.blocks(content)
		if t.charge(message, 0); len(t.bills) == 1 {
			t.bills[0].cost = cmp.Or(t.bills[0].cost, dollars(n.Get("costUSD"))) // in older logs
		}
	}
	for i := range t.events {
		t.events[i].aside = n.Get("isSidechain").IsTrue()
		if server, _, ok := strings.Cut(strings.TrimPrefix(t.events[i].name, "mcp__"), "__"); ok && strings.HasPrefix(t.events[i].name, "mcp__") {
			t.events[i].server = server
		}
	}
	t.stamp(0, n.Get("timestamp"))
}

func (t *talk) claudeResult(n *node) {
	switch subtype := n.Get("subtype"); {
	case strings.HasPrefix(subtype.Str(), "error_max_"): // running into a limit is the agent's own doing
	case n.Get("is_error").IsTrue() || strings.HasPrefix(subtype.Str(), "error"):
		t.events = append(t.events, event{kind: halted, value: cmp.Or(n.Get("result"), n.Get("errors"), subtype)})
	default:
		t.say(said, n.Get("result"))
		t.meter(0)
	}
	t.sumsUp = n.Get("num_turns").Int() != 1
	t.cost = dollars(n.Get("total_cost_usd", "total_cost", "cost_usd"))
	t.latency = duration(n.Get("duration_ms"), time.Millisecond)
	for usage := range n.Get("modelUsage").All {
		t.addTotal(readUsage(usage, usage.Key))
	}
	// Without modelUsage, the messages' own usage is the fuller: the result's leaves out subagents.
	if t.totalWins = t.totals != nil; !t.totalWins {
		t.addTotal(readUsage(n.Get("usage"), ""))
	}
}
