package transcript

import (
	"cmp"
	"slices"
	"strings"
)

const formatATIF = "atif"

// atifReader reads the Agent Trajectory Interchange Format, which Harbor's agents write.
type atifReader struct{ base }

func (atifReader) record(f *finder, n *node) ([]*conversation, bool) {
	steps := n.Get("steps")
	isNamed := strings.HasPrefix(strings.ToUpper(n.Get("schema_version").Str()), "ATIF")
	if !steps.IsList() || !isNamed && (steps.First().Get("step_id") == nil || steps.First().Get("source") == nil) {
		return nil, false
	}
	conv := &conversation{format: formatATIF, line: n.Line}
	continued := conv.trajectory(n, false)
	// The final figures may cover work outside the file, so they serve only where the steps have none.
	final := n.Get("final_metrics")
	if len(conv.usages) == 0 && !continued {
		conv.totals = asTotals(conv.usage(without(final, "extra"), n.Get("agent").Get("model_name").Str()))
		conv.cost = dollars(final.Get("total_cost_usd"))
	}
	// One request may span steps, so a step without metrics is missed only if the final figures say so.
	var input int64
	for _, b := range conv.usages {
		input += sum(b.usage).Input
	}
	if continued || input >= count(final.Get("total_prompt_tokens")) {
		conv.markCounted(0)
	} else if len(conv.usages) > 0 {
		conv.usages = append(conv.usages, usageRecord{})
	}
	if !continued && input == count(final.Get("total_prompt_tokens")) && !slices.ContainsFunc(conv.usages, func(b usageRecord) bool { return b.cost > 0 }) {
		conv.cost = dollars(final.Get("total_cost_usd"))
	}
	conv.merge(f.identify(n.Get("extra")))
	return f.identified(conv, n), true
}

// trajectory adds the steps, and reports whether any were copied from an earlier file.
func (conv *conversation) trajectory(n *node, subagent bool) (continued bool) {
	agent := n.Get("agent")
	conv.tools = append(conv.tools, agent.Get("tool_definitions"))
	embedded := map[string]*node{}
	for sub := range n.Get("subagent_trajectories").All {
		embedded[sub.Get("trajectory_id", "session_id").Text()] = sub
	}
	added := map[*node]bool{}
	add := func(sub *node) {
		if sub != nil && !added[sub] {
			added[sub] = true
			conv.trajectory(sub, true)
		}
	}
	conv.account(n, "agent", "steps", "subagent_trajectories", "final_metrics", "extra")
	for step := range n.Get("steps").All {
		if step.Get("is_copied_context").IsTrue() {
			if continued = true; conv.prompt == nil && step.Get("source").Str() == "user" {
				conv.prompt = step.Get("message")
			}
			continue
		}
		conv.step(step, agent.Get("model_name"), subagent)
		for result := range step.Get("observation").Get("results").All {
			for ref := range result.Get("subagent_trajectory_ref").All {
				add(embedded[ref.Get("trajectory_id", "session_id").Text()])
			}
		}
	}
	for sub := range n.Get("subagent_trajectories").All {
		add(sub)
	}
	return continued
}

func (conv *conversation) step(n, model *node, subagent bool) {
	from := len(conv.events)
	switch n.Get("source").Str() {
	case "user":
		conv.addText(userText, n.Get("message"))
	case "agent":
		conv.addText(modelText, n.Get("message"))
	}
	for call := range n.Get("tool_calls").All {
		conv.addCall(call)
	}
	results := n.Get("observation").Get("results")
	for result := range results.All {
		// A result with no id is the terminal's or the system's, unless the step has just one of each.
		id := result.Get("source_call_id").Text()
		if calls := n.Get("tool_calls"); id == "" && calls.IsSet() && len(calls.Kids) == 1 && len(results.Kids) == 1 {
			id = calls.First().Get("tool_call_id").Text()
		}
		if id != "" {
			failed := flagsError(result) || extraFlagsError(result) || len(results.Kids) == 1 && extraFlagsError(n)
			conv.events = append(conv.events, event{kind: toolResult, id: id, value: result.Get("content"), failed: failed})
		}
	}
	metrics := n.Get("metrics")
	counts := countTokens(without(metrics, "extra"))
	counts.write = max(counts.write, count(metrics.Get("extra").Get("cache_creation_input_tokens")))
	usage := conv.settle(counts, cmp.Or(n.Get("model_name"), model).Str())
	if n.Get("llm_call_count").Int() > 1 {
		asTotals(usage)
	}
	conv.addUsage(usageRecord{usage: usage, cost: dollars(metrics.Get("cost_usd"))}, from)
	conv.account(n, "message", "reasoning_content", "tool_calls", "observation", "metrics", "extra")
	conv.oneMessage(from)
	for i := from; i < len(conv.events); i++ {
		conv.events[i].subagent = subagent
	}
	conv.setTime(from, n.Get("timestamp"))
}

// extraFlagsError reads a step or a result. The format has no flag, so converters keep the agent's own under extra.
func extraFlagsError(n *node) bool {
	return flagsError(n.Get("extra")) || n.Get("extra").Get("tool_result_is_error").IsTrue()
}
