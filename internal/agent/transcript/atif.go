package transcript

import (
	"cmp"
	"slices"
	"strings"
)

// The Agent Trajectory Interchange Format, which Harbor's agents write.

func isATIF(n *node) bool {
	steps := n.Get("steps")
	return steps.IsList() && (strings.HasPrefix(strings.ToUpper(n.Get("schema_version").Str()), "ATIF") ||
		steps.First().Get("step_id") != nil && steps.First().Get("source") != nil)
}

func (f *finder) atif(n *node) *talk {
	t := &talk{format: formatATIF, line: n.Line}
	continued := t.trajectory(n, false)
	// The final figures may cover work outside the file, so they serve only where the steps have none.
	final := n.Get("final_metrics")
	if len(t.bills) == 0 && !continued {
		t.addTotal(readUsage(final, n.Get("agent").Get("model_name").Str()))
		t.cost = dollars(final.Get("total_cost_usd"))
	}
	// One request may span steps, so a step without metrics is missed only if the final figures say so.
	var input int64
	for _, b := range t.bills {
		input += b.usage.Input
	}
	if continued || input >= count(final.Get("total_prompt_tokens")) {
		t.meter(0)
	}
	if !continued && input == count(final.Get("total_prompt_tokens")) && !slices.ContainsFunc(t.bills, func(b bill) bool { return b.cost > 0 }) {
		t.cost = dollars(final.Get("total_cost_usd"))
	}
	t.merge(f.identify(n.Get("extra")))
	return t
}

// trajectory adds the steps, and reports whether any were copied from an earlier file.
func (t *talk) trajectory(n *node, subagent bool) (continued bool) {
	agent := n.Get("agent")
	t.tools = append(t.tools, agent.Get("tool_definitions"))
	embedded := map[string]*node{}
	for sub := range n.Get("subagent_trajectories").All {
		embedded[sub.Get("trajectory_id", "session_id").Text()] = sub
	}
	added := map[*node]bool{}
	add := func(sub *node) {
		if sub != nil && !added[sub] {
			added[sub] = true
			t.trajectory(sub, true)
		}
	}
	for step := range n.Get("steps").All {
		if step.Get("is_copied_context").IsTrue() {
			if continued = true; t.prompt == nil && step.Get("source").Str() == "user" {
				t.prompt = step.Get("message")
			}
			continue
		}
		t.step(step, agent.Get("model_name"), subagent)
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

func (t *talk) step(n, model *node, subagent bool) {
	from := len(t.events)
	switch n.Get("source").Str() {
	case "user":
		t.say(asked, n.Get("message"))
	case "agent":
		t.say(said, n.Get("message"))
	}
	for call := range n.Get("tool_calls").All {
		t.toolCall(call)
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
			t.events = append(t.events, event{kind: returned, id: id, value: result.Get("content"), failed: failed})
		}
	}
	metrics := n.Get("metrics")
	b := bill{usage: readUsage(metrics, cmp.Or(n.Get("model_name"), model).Str()), cost: dollars(metrics.Get("cost_usd"))}
	b.usage.CacheWrite = cmp.Or(b.usage.CacheWrite, count(metrics.Get("extra").Get("cache_creation_input_tokens")))
	b.usage.Total = n.Get("llm_call_count").Int() > 1
	if !b.usage.isZero() || b.cost > 0 {
		t.pay(b, from)
	}
	for i := from; i < len(t.events); i++ {
		t.events[i].aside = subagent
	}
	t.stamp(from, n.Get("timestamp"))
}

// extraFlagsError reads a step or a result. The format has no flag, so converters keep the agent's own under extra.
func extraFlagsError(n *node) bool {
	return flagsError(n.Get("extra")) || n.Get("extra").Get("tool_result_is_error").IsTrue()
}
