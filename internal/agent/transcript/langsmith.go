package transcript

import (
	"cmp"
	"strings"
)

const formatLangSmith = "langsmith"

// langSmithReader reads LangSmith's runs, which are spans: one a record, or nested under child_runs.
type langSmithReader struct{ base }

func (langSmithReader) record(f *finder, n *node) ([]*conversation, bool) {
	if !n.Get("run_type").IsString() || n.Get("id") == nil || n.Member("inputs") == nil {
		return nil, false
	}
	f.langSmithRun(n, n.Get("trace_id", "id").Text(), "")
	return nil, f.logged(n)
}

func (f *finder) langSmithRun(n *node, traceID, parent string) {
	t := gather(f, logKey{format: formatLangSmith, id: traceID}, n, f.logs.newTrace)
	id, metadata := n.Get("id").Text(), n.Get("extra").Get("metadata")
	if s := t.open(id, cmp.Or(n.Get("parent_run_id").Text(), parent)); s != nil {
		t.Task = cmp.Or(t.Task, strings.Clone(cmp.Or(f.identify(metadata).task, n.Get("reference_example_id").Text())))
		f.readLangSmithRun(t, s, n)
	}
	for child := range n.Get("child_runs").All {
		f.langSmithRun(child, traceID, id)
	}
}

func (f *finder) readLangSmithRun(t *trace, s *span, n *node) {
	when, inputs, outputs := spanPeriod(n), n.Get("inputs"), n.Get("outputs")
	t.period.include(when.start, when.end)
	s.start = when.start
	var in, out conversation
	kind := n.Get("run_type").Str()
	if kind == "" || kind == "tool" && n.Get("name").Str() == "" {
		t.cannotRead(atLine(n, "this LangSmith run has no `run_type` or no `name`"))
	}
	switch kind {
	case "tool":
		s.call, s.exact = &Call{Name: strings.Clone(n.Get("name").Str())}, true
		// Older versions keep the arguments only as Python prints them, which leaves them unknown.
		if wrapped := inputs.Get("input"); !wrapped.IsString() || len(inputs.Kids) > 1 {
			s.call.Args = argumentsOrNil(inputs)
		} else if wrapped.Inner().IsObject() || !wrapped.MayHoldJSON() {
			s.call.Args = arguments(wrapped)
		}
		if value := cmp.Or(outputs.Get("output"), outputs); value != nil {
			if out.read(value) && len(out.events) == 1 { // a tool message
				value, s.call.ID, s.call.Error = out.events[0].value, strings.Clone(out.events[0].id), out.events[0].failed
			}
			s.call.Result, _ = result(value)
		}
		t.addCall(s, when, n.Get("error").IsSet())
		return
	case "llm":
		t.isAgent, s.needsUsage = true, !n.Get("error").IsSet()
		s.model = strings.Clone(cmp.Or(n.Get("extra").Get("metadata").Get("ls_model_name").Str(), modelIn(n.Get("extra").Get("invocation_params")), modelIn(inputs)))
		t.define(cmp.Or(n.Get("extra").Get("invocation_params").Get("tools"), inputs.Get("tools")))
		if messages := inputs.Get("messages", "input"); messages.First().IsList() {
			in.input(messages.First())
		} else {
			in.input(messages)
		}
		for _, conv := range f.find(cmp.Or(outputs.Get("generations"), outputs)) {
			out.extend(conv)
		}
	default:
		t.outerPrompt.offer(plainText(inputs.Get("input", "question", "query")), when.start, true)
		if first := inputs.Get("messages").First(); first.First().Str() == "user" && first.IsList() && len(first.Kids) == 2 { // a role and a text
			t.outerPrompt.offer(&first.Kids[1], when.start, true)
		}
		t.outerAnswer.offer(plainText(outputs.Get("output", "answer", "result")), when.end, false)
	}
	// The service adds the counts to a run, and sums them in its parents. A file from the SDK has them in the outputs.
	var counts tokenCounts
	for _, key := range [...]string{"prompt_tokens", "completion_tokens", "total_tokens", "prompt_token_details"} {
		counts.add(plainName(key), n.Get(key))
	}
	usage := out.settle(counts, s.model)
	for _, recorded := range out.usages {
		if usage == nil {
			usage = recorded.usage
		}
	}
	if usage == nil && s.needsUsage {
		usage = out.usage(cmp.Or(usageIn(outputs), usageIn(outputs.Get("llm_output")), usageIn(n.Get("extra"))), s.model)
	}
	if s.isTotal = !s.needsUsage; usage != nil {
		s.recorded = &usageRecord{usage: usage, cost: dollars(n.Get("total_cost"))}
	}
	t.addMessages(&in, &out, when)
}
