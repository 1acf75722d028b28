package transcript

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// What attributes mean under OpenTelemetry's GenAI conventions, old and new, and OpenInference.

func (a attributes) operation() string { return a.str("gen_ai.operation.name") }

func (a attributes) kind() string {
	return strings.ToUpper(a.str("openinference.span.kind", "traceloop.span.kind", "langsmith.span.kind"))
}

func (a attributes) model() string {
	return a.str("gen_ai.response.model", "llm.model_name", "gen_ai.request.model", "embedding.model_name", "ai.model.id", "model")
}

func (a attributes) asksModel() bool {
	return a.kind() == "LLM" || a.get("llm.request.type", "ai.prompt.messages") != nil ||
		slices.Contains([]string{"chat", "text_completion", "generate_content", "call_llm"}, a.operation())
}

// mergedTools opens the name of a span that Google's kit adds to parallel calls.
const mergedTools = "(merged"

// toolCall reads a tool's span. It is exact if the conventions say that it is one.
func (a attributes) toolCall(spanName string) (c *Call, exact bool) {
	named, isNamed := strings.CutPrefix(spanName, "execute_tool ")
	exact = a.operation() == "execute_tool" || isNamed || a.kind() == "TOOL"
	name := a.str("gen_ai.tool.name", "tool.name", "ai.toolCall.name", "tool_name")
	if !exact && (name == "" && a.get("gen_ai.tool.call.arguments") == nil || a.operation()+a.kind() != "") && a.str("mcp.method.name") != "tools/call" ||
		strings.HasPrefix(named, mergedTools) {
		return nil, false
	}
	c = &Call{Name: strings.Clone(cmp.Or(name, a.str("traceloop.entity.name"), strings.TrimPrefix(named, "tools/call ")))}
	c.ID = strings.Clone(a.str("gen_ai.tool.call.id", "tool.id", "tool_call.id", "ai.toolCall.id", "tool_use_id"))
	// With the capture of content off, Google's kit writes {} for both, and OpenInference a placeholder.
	if a.str("gcp.vertex.agent.tool_call_args") == "{}" && a.str("gcp.vertex.agent.tool_response") == "{}" {
		delete(a, "gcp.vertex.agent.tool_call_args")
		delete(a, "gcp.vertex.agent.tool_response")
	}
	maps.DeleteFunc(a, func(_ string, n *node) bool { return n != nil && n.Raw == `"__REDACTED__"` })
	if args := a.get("gen_ai.tool.call.arguments", "gcp.vertex.agent.tool_call_args", "tool_arguments", "gen_ai.tool.arguments",
		"gen_ai.tool.args", "gen_ai.tool.input", "ai.toolCall.args", "ai.toolCall.input", "tool_input", "input.value", "traceloop.entity.input", "gen_ai.prompt"); args != nil {
		// A wrapped Python function records how it was called.
		if inner := args.Inner(); inner.Get("kwargs").IsObject() && inner.Get("args").IsList() && !inner.Get("args").IsSet() {
			args = inner.Get("kwargs")
		}
		c.Args = arguments(args)
	}
	if value := a.get("gen_ai.tool.call.result", "gcp.vertex.agent.tool_response", "tool_response", "gen_ai.tool.output",
		"gen_ai.tool.result", "gen_ai.output", "genai.output", "ai.toolCall.result", "ai.toolCall.output", "output.value", "traceloop.entity.output", "gen_ai.completion"); value != nil {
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
