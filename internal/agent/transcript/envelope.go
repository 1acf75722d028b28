package transcript

import (
	"cmp"
	"time"
)

// metadata is what an envelope says of the conversation inside it.
type metadata struct {
	task         string
	keyed        bool // the task is the value under Options.TaskKey
	session      string
	model        string
	prompt       *node
	reward       *float64
	expected     *node
	cost         float64
	totals       []Usage
	preferTotals bool // over the usage of the single requests
	latency      *time.Duration
	period       period
}

// merge fills in what f lacks.
func (f *metadata) merge(other metadata) {
	if other.keyed && !f.keyed || f.task == "" {
		f.task, f.keyed = other.task, other.keyed
	}
	f.session = cmp.Or(f.session, other.session)
	f.model = cmp.Or(f.model, other.model)
	f.prompt = cmp.Or(f.prompt, other.prompt)
	f.reward = cmp.Or(f.reward, other.reward)
	f.expected = cmp.Or(f.expected, other.expected)
	f.cost = cmp.Or(f.cost, other.cost)
	f.latency = cmp.Or(f.latency, other.latency)
	if f.totals == nil || other.preferTotals && !f.preferTotals {
		f.totals, f.preferTotals = other.totals, other.preferTotals
	}
	f.period.include(other.period.start, other.period.end)
}

func (f *metadata) addTotal(u Usage) {
	if u.Total = true; !u.isZero() {
		f.totals = append(f.totals, u)
	}
}

// identify reads only what says which run a record belongs to.
func (o Options) identify(n *node) (f metadata) {
	for _, holder := range [...]*node{n, n.Get("metadata"), n.Get("info"), n.Get("input_metadata")} {
		if holder == nil {
			continue
		}
		f.merge(metadata{
			task:    holder.Get("task_id", "instance_id", "custom_id", "row_id").Text(),
			session: holder.Get("conversation_id", "session_id", "thread_id", "run_id").Text(),
		})
		if o.TaskKey != "" {
			if task := holder.Path(o.TaskKey).Text(); task != "" {
				f.merge(metadata{task: task, keyed: true})
			}
		}
	}
	return f
}

// describe reads what an object says of the one run that it holds.
func (f *metadata) describe(n *node, depth int) {
	var start, end time.Time
	for m := range n.All {
		switch m.Key {
		case "reward":
			if v, ok := m.Float(); ok && f.reward == nil {
				f.reward = &v
			}
		case "model", "model_name":
			f.model = cmp.Or(f.model, m.Str())
		case "prompt", "question", "instruction":
			if m.IsString() && depth == 0 {
				f.prompt = m
			}
		case "cost_usd", "total_cost_usd", "total_cost", "cost", "response_cost", "agent_cost", "instance_cost", "accumulated_cost":
			f.cost = cmp.Or(f.cost, dollars(m))
		case "latency_ms", "duration_ms", "elapsed_ms", "delay_ms":
			f.latency = cmp.Or(f.latency, duration(m, time.Millisecond))
		case "duration_seconds", "duration_s", "latency_s", "latency_seconds":
			f.latency = cmp.Or(f.latency, duration(m, time.Second))
		case "start_time", "startTime", "started_at":
			start = readTime(m)
		case "end_time", "endTime", "ended_at", "finished_at":
			end = readTime(m)
		case "usage", "token_usage", "accumulated_token_usage":
			if f.totals == nil {
				f.addTotal(readUsage(m, ""))
			}
		}
	}
	if f.totals == nil && n.Get("prompt_tokens", "input_tokens", "tokens_sent") != nil {
		f.addTotal(readUsage(n, ""))
	}
	if between(start, end) != nil {
		f.period.include(start, end)
	}
	for m := range n.All {
		switch m.Key {
		case "info", "metadata", "metrics", "model_stats", "reward_info", "execution_metadata":
			if depth < 2 {
				f.describe(m, depth+1)
			}
		}
	}
}

// annotate gives a conversation what the object around it says.
func (o Options) annotate(conv *conversation, n *node) {
	f := o.identify(n)
	if conv.format == formatClaudeCode && conv.shape == fragment {
		f.session = "" // a resumed session's log holds several
	}
	f.describe(n, 0)
	if conv.shape == reply || conv.shape == exchange {
		conv.assignUsage(&f)
	}
	if conv.shape == fragment {
		conv.setTime(0, n.Get("timestamp"))
	}
	conv.merge(f)
	if tools := cmp.Or(n.Get("tools", "functions", "tool_definitions"), n.Get("model_parameters", "optional_params").Get("tools")); tools != nil {
		conv.tools = append(conv.tools, tools)
	}
	conv.previous = cmp.Or(conv.previous, n.Get("previous_response_id").Str(), n.Get("thread").Get("previous_message_id").Str())
	conv.overHTTP = conv.overHTTP || isHTTPRequest(n)
	if conv.format == formatClaudeCode && n.Get("type").Str() == "progress" {
		for i := range conv.events {
			conv.events[i].subagent = true // older versions log a subagent's messages so
		}
	}
	if calls := n.Get("tool_calls", "toolCalls", "function_calls"); calls.First() != nil && conv.shape != chunk && !conv.has(toolCall) {
		conv.cannotRead(calls, "the calls under %q are outside the messages, in an unknown shape", calls.Key)
	}
	if n.Get("info").Get("model_stats") != nil && !conv.has(toolCall) && conv.outputs() > 1 {
		conv.cannotRead(n, "the agent's commands are written in its text, not as tool calls; run it with function calling")
	}
}

// assignUsage assigns an envelope's usage and cost to the one request inside it.
func (conv *conversation) assignUsage(f *metadata) {
	if len(conv.usages) == 0 && len(f.totals) == 1 {
		f.totals[0].Total = false
		conv.addUsage(usageRecord{usage: f.totals[0]}, conv.replyAt)
	}
	if len(conv.usages) == 1 {
		conv.usages[0].cost = cmp.Or(conv.usages[0].cost, f.cost)
		f.cost, f.totals = 0, nil
	}
}

func isHTTPRequest(n *node) bool {
	return n.Get("method").IsString() && n.Get("url", "uri", "path") != nil
}
