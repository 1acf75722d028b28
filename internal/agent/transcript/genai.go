package transcript

import (
	"cmp"
	"slices"
	"strings"
)

// What attributes mean under OpenTelemetry's GenAI conventions, old and new, and OpenInference.

func (a attributes) operation() string { return a.str("gen_ai.operation.name") }

func (a attributes) kind() string {
	return strings.ToUpper(a.str("openinference.span.kind", "traceloop.span.kind"))
}

func (a attributes) model() string {
	return a.str("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "embedding.model_name", "ai.model.id")
}

func (a attributes) asksModel() bool {
	return a.kind() == "LLM" || a.get("llm.request.type", "ai.prompt.messages") != nil ||
		slices.Contains([]string{"chat", "text_completion", "generate_content"}, a.operation())
}

func (a attributes) usage() Usage {
	u := Usage{
		Model:  strings.Clone(a.model()),
		Input:  count(a.get("gen_ai.usage.input_tokens", "gen_ai.usage.prompt_tokens", "llm.token_count.prompt", "llm.usage.prompt_tokens")),
		Output: count(a.get("gen_ai.usage.output_tokens", "gen_ai.usage.completion_tokens", "llm.token_count.completion", "llm.usage.completion_tokens")),
		CacheRead: count(a.get("gen_ai.usage.cache_read.input_tokens", "gen_ai.usage.cache_read_input_tokens", "llm.token_count.prompt_details.cache_read",
			"gen_ai.usage.input_tokens.cached", "gen_ai.usage.cached_tokens", "gen_ai.usage.details.cache_read_tokens", "ai.usage.cachedInputTokens")),
		CacheWrite: count(a.get("gen_ai.usage.cache_creation.input_tokens", "gen_ai.usage.cache_creation_input_tokens", "llm.token_count.prompt_details.cache_write",
			"gen_ai.usage.cache_write.input_tokens", "gen_ai.usage.cache_write_input_tokens", "gen_ai.usage.details.cache_write_tokens")),
	}
	if u.CacheRead+u.CacheWrite > u.Input { // the instrumentation passed on Anthropic's own count
		u.Input += u.CacheRead + u.CacheWrite
	}
	return u
}

// toolCall reads a tool's span. It is exact if the conventions say that it is one.
func (a attributes) toolCall(spanName string) (c *Call, exact bool) {
	named, isNamed := strings.CutPrefix(spanName, "execute_tool ")
	exact = a.operation() == "execute_tool" || isNamed || a.kind() == "TOOL"
	name := a.str("gen_ai.tool.name", "tool.name", "ai.toolCall.name")
	if !exact && (name == "" || a.operation()+a.kind() != "") && a.str("mcp.method.name") != "tools/call" ||
		strings.HasPrefix(named, "(merged") { // Google's kit adds this span to parallel calls
		return nil, false
	}
	c = &Call{Name: strings.Clone(cmp.Or(name, a.str("traceloop.entity.name"), strings.TrimPrefix(named, "tools/call ")))}
	if args := a.get("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", "gen_ai.tool.arguments",
		"gen_ai.tool.input", "ai.toolCall.args", "input.value", "traceloop.entity.input"); args != nil {
		// A wrapped Python function records how it was called.
		if inner := args.Inner(); inner.Get("kwargs").IsObject() && inner.Get("args").IsList() && !inner.Get("args").IsSet() {
			args = inner.Get("kwargs")
		}
		c.Args = arguments(args)
	}
	if value := a.get("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "gen_ai.tool.output",
		"ai.toolCall.result", "output.value", "traceloop.entity.output"); value != nil {
		if inner := value.Inner(); inner.Get("type").Str() == "tool" { // LangChain's message around the result
			value = cmp.Or(inner.Get("content"), inner.Get("data").Get("content"), value)
		}
		c.Result, c.Error = result(value)
	}
	return c, exact
}

func (a attributes) defineTools(r *Run) {
	r.define(a.get("gen_ai.tool.definitions", "gen_ai.request.tools", "ai.prompt.tools"))
	for name := range a.numbered("llm.tools", ".tool.json_schema") {
		tool := a[name+".tool.json_schema"].Inner()
		r.defineTool(cmp.Or(tool.Get("function"), tool))
	}
	for name := range a.numbered("llm.request.functions", ".name") {
		r.defineSchema(a.str(name+".name"), a.get(name+".parameters", name+".input_schema"))
	}
	// tool.parameters is a schema to some instrumentations, and the arguments to others.
	if schema := a.get("gen_ai.tool.json_schema", "tool.parameters").Inner(); schema.Get("properties").IsObject() && schema.Get("type").Str() == "object" {
		r.defineSchema(a.str("gen_ai.tool.name", "tool.name"), schema)
	}
}

// messages adds what went to the model and what came back.
func (a attributes) messages(in, out *conversation) {
	request, response := a.get("gcp.vertex.agent.llm_request").Inner(), a.get("gcp.vertex.agent.llm_response").Inner()
	in.input(cmp.Or(a.get("gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages").Inner(), request.Get("contents")))
	out.read(response.Get("content"))
	out.addText(modelText, a.get("ai.response.text", "ai.response.object"))
	for message := range a.get("gen_ai.output.messages", "gen_ai.completion").Inner().All {
		out.read(message)
	}
	if len(in.events) == 0 {
		a.numberedMessages(in, "llm.input_messages", ".message", ".tool_call")
		a.numberedMessages(in, "gen_ai.prompt", "", "")
	}
	if len(out.events) == 0 {
		a.numberedMessages(out, "llm.output_messages", ".message", ".tool_call")
		a.numberedMessages(out, "gen_ai.completion", "", "")
	}
}

func (a attributes) numberedMessages(conv *conversation, list, message, call string) {
	for m := range a.numbered(list, message+".role", message+".content", message+".finish_reason") {
		m += message
		content := a.get(m+".content", m+".content.0")
		for part := range a.numbered(m+".contents", ".message_content.text", ".message_content.type") {
			if kind := a.str(part + ".message_content.type"); content == nil && (kind == "" || kind == "text") {
				content = a.get(part + ".message_content.text")
			}
		}
		switch role := a.str(m + ".role"); {
		case role == "tool" || a.get(m+".tool_call_id") != nil:
			conv.events = append(conv.events, event{kind: toolResult, id: a.str(m + ".tool_call_id"), value: content})
		case role == "user":
			conv.addText(userText, content)
		case role != "system" && role != "developer":
			conv.addText(modelText, content)
		}
		for c := range a.numbered(m+".tool_calls", call+".function.name", call+".name") {
			c += call
			conv.events = append(conv.events, event{
				kind: toolCall, id: a.str(c + ".id"), name: a.str(c+".function.name", c+".name"), value: a.get(c+".function.arguments", c+".arguments"),
			})
		}
	}
}

// spanEvent adds the messages of a span's event, or of a log record that points to a span.
func spanEvent(n *node, in, out *conversation) {
	a := attributesOf(n)
	a.messages(in, out)
	body := plainValue(n.Get("body")).Inner()
	content := cmp.Or(a.get("content", "message"), body.Get("content"), body.Get("message").Get("content")).Inner()
	content = cmp.Or(content.Get("parts"), content)
	switch cmp.Or(n.Get("name", "event_name", "eventName", "Name"), a.get("event.name", "event")).Str() {
	case "gen_ai.user.message":
		in.addText(userText, content)
	case "gen_ai.tool.message":
		in.events = append(in.events, event{kind: toolResult, id: cmp.Or(a.get("id"), body.Get("id")).Text(), value: content})
	case "gen_ai.choice":
		out.addText(modelText, content)
		for call := range cmp.Or(body.Get("message").Get("tool_calls"), body.Get("tool_calls")).All {
			out.addCall(call)
		}
	}
}
