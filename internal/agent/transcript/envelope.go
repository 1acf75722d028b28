package transcript

import (
	"cmp"
	"time"
)

// facts is what an envelope says of the conversation inside it.
type facts struct {
	task      string
	keyed     bool // the task is the value under Options.TaskKey
	session   string
	model     string
	prompt    *node
	reward    *float64
	expected  *node
	cost      float64
	totals    []Usage
	totalWins bool // over the usage of the single requests
	latency   *time.Duration
	period    period
}

// merge fills in what f lacks.
func (f *facts) merge(other facts) {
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
	if f.totals == nil || other.totalWins && !f.totalWins {
		f.totals, f.totalWins = other.totals, other.totalWins
	}
	f.period.include(other.period.start, other.period.end)
}

func (f *facts) addTotal(u Usage) {
	if u.Total = true; !u.isZero() {
		f.totals = append(f.totals, u)
	}
}

// identify reads only what says which run a record belongs to.
func (o Options) identify(n *node) (f facts) {
	for _, holder := range [...]*node{n, n.Get("metadata"), n.Get("info"), n.Get("input_metadata")} {
		if holder == nil {
			continue
		}
		f.merge(facts{
			task:    holder.Get("task_id", "instance_id", "custom_id", "row_id").Text(),
			session: holder.Get("conversation_id", "session_id", "thread_id", "run_id").Text(),
		})
		if o.TaskKey != "" {
			if task := holder.Path(o.TaskKey).Text(); task != "" {
				f.merge(facts{task: task, keyed: true})
			}
		}
	}
	return f
}

// describe reads what an object says of the one run that it holds.
func (f *facts) describe(n *node, depth int) {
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
func (o Options) annotate(t *talk, n *node) {
	f := o.identify(n)
	if t.format == formatClaudeCode && t.shape == fragment {
		f.session = "" // a resumed session's log holds several
	}
	f.describe(n, 0)
	if t.shape == reply || t.shape == exchange {
		t.settle(&f)
	}
	if t.shape == fragment {
		t.stamp(0, n.Get("timestamp"))
	}
	t.merge(f)
	if tools := cmp.Or(n.Get("tools", "functions", "tool_definitions"), n.Get("model_parameters", "optional_params").Get("tools")); tools != nil {
		t.tools = append(t.tools, tools)
	}
	t.previous = cmp.Or(t.previous, n.Get("previous_response_id").Str(), n.Get("thread").Get("previous_message_id").Str())
	t.overHTTP = t.overHTTP || isHTTPRequest(n)
	t.tauBench(n)
	if t.format == formatClaudeCode && n.Get("type").Str() == "progress" {
		for i := range t.events {
			t.events[i].aside = true // older versions log a subagent's messages so
		}
	}
	if calls := n.Get("tool_calls", "toolCalls", "function_calls"); calls.First() != nil && t.shape != chunk && !t.has(called) {
		t.cannotRead(calls, "the calls under %q stand apart from the messages, in an unknown shape", calls.Key)
	}
	if n.Get("info").Get("model_stats") != nil && !t.has(called) && t.acts() > 1 {
		t.cannotRead(n, "the agent's commands are written in its text, not as tool calls; run it with function calling")
	}
}

// settle books an envelope's usage and cost to the one request inside it.
func (t *talk) settle(f *facts) {
	if len(t.bills) == 0 && len(f.totals) == 1 {
		f.totals[0].Total = false
		t.pay(bill{usage: f.totals[0]}, t.replyAt)
	}
	if len(t.bills) == 1 {
		t.bills[0].cost = cmp.Or(t.bills[0].cost, f.cost)
		f.cost, f.totals = 0, nil
	}
}

func isHTTPRequest(n *node) bool {
	return n.Get("method").IsString() && n.Get("url", "uri", "path") != nil
}
