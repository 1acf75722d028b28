package transcript

import (
	"cmp"
	"slices"
	"strings"
)

// envelope searches an object that no reader knows, such as a logger's record around a request and its response.
func (f *finder) envelope(n *node) []*conversation {
	if convs, ok := f.otherEndpoint(n); ok {
		f.taken++
		return convs
	}
	f.around = append(f.around, n)
	var parts []*conversation
	var others []*node
	for member := range n.All {
		if len(member.Raw) < len(`{"role":""}`) || isReference(member.Key) {
			continue
		}
		found := f.find(member)
		for _, conv := range found {
			conv.several, conv.direct = len(found) > 1, conv.from == member
		}
		if parts = append(parts, found...); found == nil && (len(member.Kids) > 0 || member.MayHoldJSON()) {
			others = append(others, member)
		}
	}
	f.around = f.around[:len(f.around)-1]

	if input := n.Get("input"); input.IsString() && n.Get("model") != nil && !slices.ContainsFunc(parts, (*conversation).isWhole) {
		request := &conversation{format: formatResponses, line: n.Line}
		request.input(input)
		parts = slices.Insert(parts, 0, request)
	}
	convs := combine(parts)
	if len(convs) == 1 {
		convs[0].line = n.Line
		convs[0].unanswered(n)
		f.annotate(convs[0], n)
		convs[0].searchBeside(others)
	} else if len(convs) > 1 {
		f.share(convs, n)
	}
	return convs
}

// share gives several conversations what the object around them says of them all.
func (f *finder) share(convs []*conversation, n *node) {
	id := f.identify(n)
	var all conversation
	all.describe(n, 0)
	for _, conv := range convs {
		conv.merge(metadata{task: id.task, keyed: id.keyed && conv.task == "", model: all.model})
		if conv.shape == exchange { // likely the requests of one run
			conv.merge(metadata{reward: all.reward})
		}
		conv.tools = append(conv.tools, n.Get("tools"))
	}
}

// isReference reports whether a key holds what should have happened, or a setting, rather than what did.
func isReference(key string) bool {
	switch key = strings.ToLower(key); key {
	case "tools", "headers", "ideal", "target", "rejected", "demonstrations", "initial_state", "replay_config", "replacement_history", "reference", "gold",
		"functions", "tool_definitions", "tool_choice", "toolchoice", "toolconfig", "tool_config", "examples":
		return true
	}
	return strings.HasPrefix(key, "expected") || strings.HasPrefix(key, "ground_truth") ||
		strings.HasPrefix(key, "golden") || strings.HasPrefix(key, "reference_")
}

// annotate gives a conversation what the object around it says.
func (o Options) annotate(conv *conversation, n *node) {
	f := conversation{metadata: o.identify(n)}
	if conv.format == formatClaudeCode && conv.shape == fragment {
		f.session = "" // a resumed session's log holds several
	}
	f.describe(n, 0)
	if conv.shape == reply || conv.shape == exchange || conv.shape == fragment && conv.outputs() > 0 {
		conv.assignUsage(&f.metadata)
	}
	if conv.shape == fragment {
		conv.setTime(0, n.Get("timestamp"))
	}
	conv.merge(f.metadata)
	conv.unread = append(conv.unread, f.unread...)
	if tools := cmp.Or(n.Get("tools", "functions", "tool_definitions"), n.Get("model_parameters", "optional_params").Get("tools")); tools != nil {
		conv.tools = append(conv.tools, tools)
	}
	conv.previous = cmp.Or(conv.previous, n.Get("previous_response_id").Str(), n.Get("thread").Get("previous_message_id").Str())
	conv.overHTTP = conv.overHTTP || isHTTPRequest(n) || isHTTPRequest(n.Get("request"))
	if n.Get("input") != nil {
		conv.thread = cmp.Or(conv.thread, threadOf(n))
	}
	if conv.format == formatClaudeCode && n.Get("type").Str() == "progress" {
		for i := range conv.events {
			conv.events[i].subagent = true // older versions log a subagent's messages so
		}
	}
	if calls := n.Get("tool_calls", "toolCalls", "function_calls"); calls.First() != nil && conv.shape != chunk && !conv.has(toolCall) {
		conv.cannotRead(calls, "the calls under `%s` are outside the messages, in an unknown shape", calls.Key)
	}
	if n.Get("info").Get("model_stats") != nil && !conv.has(toolCall) && conv.outputs() > 1 {
		conv.cannotRead(n, "the agent's commands are written in its text, not as tool calls; run it with function calling")
	}
}

// assignUsage assigns an envelope's usage and cost to the one request inside it.
func (conv *conversation) assignUsage(f *metadata) {
	if len(conv.usages) == 0 && len(f.totals) > 0 {
		for i := range f.totals {
			f.totals[i].Total = false
		}
		conv.addUsage(usageRecord{usage: f.totals}, conv.replyAt)
	}
	if len(conv.usages) == 1 {
		conv.usages[0].cost = cmp.Or(conv.usages[0].cost, f.cost)
		f.cost, f.totals = 0, nil
	}
}

// searchBeside looks for calls and usage in an envelope's other members. A task's own data often has the shape
// of a call, so only a key that speaks of tools or calls is held against a run that has some.
func (conv *conversation) searchBeside(members []*node) {
	for _, member := range members {
		if slices.Contains([]string{"info", "task", "reward_info", "config", "state", "args", "kwargs", "test_result", "instance"}, member.Key) {
			continue
		}
		var found conversation
		found.search(member, member.Key, 0)
		for _, s := range found.suspects {
			name := plainName(member.Key)
			s.weak = s.weak || !containsAny(name, "tool", "call", "invocation", "subagent")
			if s.tokens == 0 || s.input > 0 && !containsAny(name, "judge", "grad", "eval", "scor", "user", "simul") {
				conv.suspects = addSuspects(conv.suspects, []suspect{s})
			}
		}
	}
}
