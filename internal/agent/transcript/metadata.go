package transcript

import (
	"cmp"
	"strings"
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
	scores       map[string]float64
	expectation  bool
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
	f.expectation = f.expectation || other.expectation
	if f.scores == nil {
		f.scores = other.scores
	}
	f.latency = cmp.Or(f.latency, other.latency)
	if f.totals == nil || other.preferTotals && !f.preferTotals {
		f.totals, f.preferTotals = other.totals, other.preferTotals
	}
	f.period.include(other.period.start, other.period.end)
}

// addScores takes a number, a truth value, or an object of these, whose keys extend the name.
func (f *metadata) addScores(name string, n *node) {
	switch v, isNumber := n.Float(); {
	case n.IsObject():
		for member := range n.All {
			f.addScores(strings.TrimPrefix(name+"."+member.Key, "."), member)
		}
	case name == "":
	case isNumber:
		f.scores = put(f.scores, name, v)
	case n.IsTrue():
		f.scores = put(f.scores, name, 1)
	case n.Text() == "false":
		f.scores = put(f.scores, name, 0)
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
func (conv *conversation) describe(n *node, depth int) {
	var start, end time.Time
	for m := range n.All {
		switch m.Key {
		case "reward":
			if v, ok := m.Float(); ok && conv.reward == nil {
				conv.reward = &v
			}
		case "model", "model_name", "modelId":
			conv.model = cmp.Or(conv.model, m.Str())
		case "prompt", "question", "instruction":
			if m.IsString() && depth == 0 {
				conv.prompt = m
			}
		case "cost_usd", "total_cost_usd", "total_cost", "cost", "response_cost", "agent_cost", "instance_cost", "accumulated_cost":
			conv.cost = cmp.Or(conv.cost, dollars(m))
		case "latency_ms", "duration_ms", "elapsed_ms", "delay_ms":
			conv.latency = cmp.Or(conv.latency, duration(m, time.Millisecond))
		case "duration_seconds", "duration_s", "latency_s", "latency_seconds":
			conv.latency = cmp.Or(conv.latency, duration(m, time.Second))
		case "start_time", "startTime", "started_at":
			start = readTime(m)
		case "end_time", "endTime", "ended_at", "finished_at":
			end = readTime(m)
		case "scores":
			conv.addScores("", m)
		case "usage", "token_usage", "accumulated_token_usage", "usage_metadata", "usageMetadata", "totalUsage", "total_usage":
			if conv.totals == nil || m.Key == "totalUsage" {
				conv.totals = asTotals(conv.usage(m, ""))
			}
		}
	}
	if conv.totals == nil && n.Get("prompt_tokens", "input_tokens", "tokens_sent") != nil {
		counts := countTokens(n)
		counts.unknown = nil // they stand among other things here
		conv.totals = asTotals(conv.settle(counts, ""))
	}
	if between(start, end) != nil {
		conv.period.include(start, end)
	}
	for m := range n.All {
		switch m.Key {
		case "info", "metadata", "metrics", "model_stats", "reward_info", "execution_metadata":
			if depth < 2 {
				conv.describe(m, depth+1)
			}
		}
	}
}
