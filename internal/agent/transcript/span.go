package transcript

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const formatOTel = "otel"

// spanReader reads spans as OTLP, Jaeger, Zipkin, Phoenix and the SDKs' console exporters write them.
type spanReader struct{ base }

func (spanReader) record(f *finder, n *node) ([]*conversation, bool) {
	return nil, f.span(n) && f.logged(n)
}

// span keeps the little that a run needs of a span.
type span struct {
	parent      *span
	seen        bool // false for one that is only named as a parent
	start       time.Time
	model       string
	recorded    *usageRecord
	needsUsage  bool // it asked a model, and did not fail
	call        *Call
	isTotal     bool   // its usage covers several requests
	mayHoldArgs string // says which unknown attribute may hold the arguments that its call lacks
	exact       bool
	overMCP     bool
	merged      bool // a span around it stands for the same call

	usageBelow bool
}

// span takes a span, or a log record that points to one, and reports whether n is either.
func (f *finder) span(n *node) bool {
	ids := cmp.Or(n.Get("context", "SpanContext", "spanContext", "_spanContext"), n)
	traceID := cmp.Or(ids.Get("traceId", "trace_id", "TraceID"), n.Get("traceId", "trace_id", "traceID", "TraceId", "context.trace_id")).Text()
	spanID := cmp.Or(ids.Get("spanId", "span_id", "SpanID"), n.Get("spanId", "span_id", "spanID", "SpanId", "context.span_id", "id")).Text()
	name := n.Get("name", "operationName", "Name", "SpanName", "span_name")
	if traceID == "" || spanID == "" || name == nil && n.Get("body", "eventName") == nil {
		if f.lostSpan == "" && (name != nil && (spanID != "" || attributeList(n) != nil) || traceID != "") && looksLikeSpan(n) {
			f.lostSpan = atLine(n, "a span with a tool call or usage lacks its trace id, its own id or its name")
		}
		return false
	}
	if attributeList(n) == nil && f.Format != formatOTel && (f.Format != "" || wrapsRecord(n)) {
		return false
	}
	t := gather(f, logKey{format: formatOTel, id: traceID}, n, f.logs.newTrace)
	if name == nil {
		var in, out conversation
		spanEvent(n, &in, &out)
		at := readTime(n.Get("timeUnixNano", "observedTimeUnixNano", "timestamp"))
		t.addMessages(&in, &out, period{at, at})
		return true
	}
	if s := t.open(spanID, parentID(n)); s != nil {
		a := attributesOf(n)
		t.read(s, n, name.Str(), a)
		if s.call == nil && s.recorded == nil {
			t.accountForSpan(n)
		}
		f.spanTask(t, a)
	}
	f.find(n.Get("child_spans", "children", "spans"))
	return true
}

// looksLikeSpan reports whether a record that is no whole span has the name or the attributes of one that matters.
func looksLikeSpan(n *node) bool {
	return slices.ContainsFunc(n.Kids, func(m node) bool { return len(m.Raw) < 256 && showsCallOrUsage(&m) }) || showsCallOrUsage(attributeList(n))
}

// wrapsRecord tells a logger's envelope, which may well have a trace id, from a span.
func wrapsRecord(n *node) bool {
	return n.Get("messages", "request", "input") != nil || slices.ContainsFunc(n.Kids, func(m node) bool {
		switch strings.ToLower(m.Key) {
		case "events", "span_events", "logs", "body", "child_spans", "children", "spans":
			return false
		}
		return !strings.HasPrefix(m.Key, "attributes.") && opensRecord(m.Raw)
	})
}

func parentID(n *node) string {
	return cmp.Or(
		n.Get("parentSpanId", "parent_span_id", "parent_id", "parentId", "parentSpanID", "ParentSpanId"),
		n.Get("Parent", "parentSpanContext", "parent").Get("SpanID", "spanId", "span_id"),
		n.Get("references").First().Get("spanID"),
	).Text()
}

func spanPeriod(n *node) period {
	start := readTime(n.Get("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "StartTime", "timestamp", "Timestamp"))
	end := readTime(n.Get("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime", "EndTime"))
	if d := duration(n.Get("duration"), time.Microsecond); d != nil && end.IsZero() && !start.IsZero() {
		end = start.Add(*d)
	}
	return period{start, end}
}

func spanFailed(n *node, a attributes) bool {
	status := n.Get("status", "Status", "status_code", "StatusCode")
	code := cmp.Or(status.Get("code", "status_code", "Code"), status).Text()
	return code == "2" || strings.HasSuffix(strings.ToUpper(code), "ERROR") || a.get("error.type").IsSet() ||
		a.get("error").Text() == "true" || a.str("otel.status_code") == "ERROR" || a.str("gen_ai.tool.status") == "error"
}

// spanTask looks for the task among the attributes of the span and its resource, then in the envelope.
func (f *finder) spanTask(t *trace, a attributes) {
	if t.Task != "" {
		return
	}
	task := a.get(f.TaskKey).Text()
	for _, wrapper := range slices.Backward(f.around) {
		if f.TaskKey != "" {
			task = cmp.Or(task, attributesOf(wrapper.Get("resource")).get(f.TaskKey).Text())
		}
		if id := f.identify(wrapper); id.keyed || f.TaskKey == "" {
			task = cmp.Or(task, id.task)
		}
	}
	t.Task = strings.Clone(task)
}

func (t *trace) read(s *span, n *node, name string, a attributes) {
	if kind := n.Get("span_kind"); kind.IsString() && a.kind() == "" && !strings.HasPrefix(kind.Str(), "SPAN_KIND") {
		a["openinference.span.kind"] = kind // Phoenix moves it out of the attributes
	}
	when, failed := spanPeriod(n), spanFailed(n, a)
	t.period.include(when.start, when.end)
	s.start, s.model, s.needsUsage = when.start, strings.Clone(a.model()), a.asksModel() && !failed
	var in, out conversation
	s.recorded, s.isTotal = a.usage(&out), a.kind() == "AGENT" || a.kind() == "CHAIN" || a.operation() == "invoke_agent"
	a.defineTools(&t.Run)
	for e := range n.Get("events", "span_events", "Events", "logs").All {
		spanEvent(e, &in, &out)
	}
	if s.call, s.exact = a.toolCall(name); s.call != nil {
		if s.call.fillFromEvents(&in, &out); s.call.Args == nil {
			s.mayHoldArgs = a.mayHoldArgs()
		}
		s.overMCP = a.str("mcp.method.name") == "tools/call"
		t.addCall(s, when, failed)
		return
	}
	a.account(&out)
	t.isAgent = t.isAgent || s.recorded != nil || a.asksModel() || a.operation() == "invoke_agent" || a.kind() == "AGENT"
	a.messages(&in, &out)
	t.addMessages(&in, &out, when)
	if !a.asksModel() {
		t.outerPrompt.offer(plainText(a.get("input.value")), when.start, true)
		t.outerAnswer.offer(plainText(a.get("output.value", "final_result")), when.end, false)
	}
}

// fillFromEvents reads a tool's span that holds its arguments as a message and its result as a choice.
func (c *Call) fillFromEvents(in, out *conversation) {
	if c.Args == nil && len(in.events) > 0 && in.events[0].kind == toolResult {
		c.Args = arguments(in.events[0].value)
	}
	if c.Result == nil && len(out.events) > 0 && out.events[0].kind == modelText {
		c.Result = TextPayload(contentText(out.events[0].value))
	}
}

func plainText(n *node) *node {
	if !n.IsString() || n.MayHoldJSON() {
		return nil
	}
	return n
}
