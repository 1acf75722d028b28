package transcript

import (
	"cmp"
	"strings"
)

const formatOpenAIAgents = "openai-agents"

// openAIAgentsReader reads the traces and spans of OpenAI's Agents SDK, as their export method gives them.
type openAIAgentsReader struct{ base }

func (openAIAgentsReader) record(f *finder, n *node) ([]*conversation, bool) {
	data := n.Get("span_data")
	switch kind := n.Get("object").Str(); {
	case kind == "trace" && n.Member("workflow_name") != nil:
		t := gather(f, logKey{format: formatOpenAIAgents, id: n.Get("id").Text()}, n, f.logs.newTrace)
		t.Task = cmp.Or(t.Task, strings.Clone(f.identify(n).task))
	case kind == "trace.span" || data != nil && n.Get("trace_id") != nil:
		t := gather(f, logKey{format: formatOpenAIAgents, id: n.Get("trace_id").Text()}, n, f.logs.newTrace)
		if t.isAgent = true; n.Get("id") == nil || n.Get("trace_id") == nil || data.Get("type") == nil {
			t.cannotRead(atLine(n, "this span lacks its `id`, `trace_id` or `span_data.type`"))
		} else if s := t.open(n.Get("id").Text(), n.Get("parent_id").Text()); s != nil {
			t.readAgentsSpan(s, n, data)
		}
	default:
		return nil, false
	}
	return nil, f.logged(n)
}

func (t *trace) readAgentsSpan(s *span, n, data *node) {
	when := period{readTime(n.Get("started_at")), readTime(n.Get("ended_at"))}
	t.period.include(when.start, when.end)
	s.start = when.start
	var in, out conversation
	switch data.Get("type").Str() {
	case "function":
		s.call, s.exact = &Call{Name: strings.Clone(data.Get("name").Str()), Args: argumentsOrNil(data.Get("input"))}, true
		if s.call.Server = strings.Clone(data.Get("mcp_data").Get("server").Str()); s.call.Name == "" {
			t.cannotRead(atLine(n, "a function's span has no `name`"))
		}
		if output := data.Get("output"); output != nil {
			s.call.Result, s.call.Error = result(output)
		}
		t.addCall(s, when, n.Get("error").IsSet())
		return
	case "generation", "response":
		s.model, s.needsUsage = strings.Clone(data.Get("model").Str()), !n.Get("error").IsSet()
		in.input(data.Get("input"))
		for item := range data.Get("output").All {
			out.input(cmp.Or(item.Get("output"), &node{Raw: "[…]", Kids: []node{*item}})) // a streamed one is a whole response
		}
		if usage := out.usage(data.Get("usage"), s.model); usage != nil {
			s.recorded = &usageRecord{usage: usage}
		}
		out.account(data, "input", "output", "usage", "model_config")
	case "agent", "handoff", "guardrail", "mcp_tools", "custom", "task", "turn":
	default:
		out.unknownRecord(data)
	}
	t.addMessages(&in, &out, when)
}
