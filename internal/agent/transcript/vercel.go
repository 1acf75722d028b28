package transcript

import (
	"cmp"
	"slices"
	"strings"
)

const formatVercel = "vercel-ai"

// vercelReader reads the Vercel AI SDK's model messages, UI messages, and the steps of a result.
type vercelReader struct{}

// record reads a step. A result repeats its last step beside the list of them all.
func (vercelReader) record(f *finder, n *node) ([]*conversation, bool) {
	if !isVercelStep(n) {
		return nil, false
	}
	steps := []node{*n}
	if n.Get("steps").IsSet() {
		steps = n.Get("steps").Kids
	}
	conv := &conversation{shape: fragment, format: formatVercel, line: n.Line}
	for i := range steps {
		conv.vercelStep(&steps[i])
	}
	return f.identified(conv, n), true
}

func isVercelStep(n *node) bool {
	return n.Get("finishReason") != nil && n.Get("role") == nil && (n.Get("content").IsList() || n.Get("toolCalls").IsList())
}

func (conv *conversation) vercelStep(n *node) {
	from := len(conv.events)
	if content := n.Get("content"); content != nil {
		conv.addText(modelText, content)
		conv.blocks(content)
	} else { // version 4
		conv.addText(modelText, n.Get("text"))
		conv.blocks(n.Get("toolCalls"))
		conv.blocks(n.Get("toolResults"))
	}
	conv.oneMessage(from)
	model := cmp.Or(n.Get("response").Get("modelId"), n.Get("model").Get("modelId")).Str()
	conv.addUsage(usageRecord{usage: conv.usage(n.Get("usage"), model)}, from)
	conv.accountForResponse(n, "content", "text", "toolResults", "request", "response", "performance", "runtimeContext", "toolsContext")
}

// message reads an assistant's UI message, which holds all the steps of a turn.
func (vercelReader) message(conv *conversation, n *node) bool {
	parts, isStart := n.Get("parts"), func(part node) bool { return part.Get("type").Str() == "step-start" }
	invocations := n.Get("toolInvocations")
	if n.Get("role").Str() != "assistant" || !invocations.IsSet() && (!parts.IsList() || !slices.ContainsFunc(parts.Kids, isStart)) {
		return false
	}
	from := len(conv.events)
	if parts == nil { // version 4
		for call := range invocations.All {
			conv.vercelUITool(call, call.Get("toolName").Str())
		}
		conv.addText(modelText, n.Get("content"))
	}
	for rest := cmp.Or(parts, &node{}).Kids; len(rest) > 0; {
		end := slices.IndexFunc(rest[1:], isStart) + 1
		if end == 0 {
			end = len(rest)
		}
		conv.assistant(nil, &node{Raw: "[…]", Kids: rest[:end]})
		rest = rest[end:]
	}
	conv.setFormat(formatVercel)
	conv.accountForMessage(n)
	conv.readUsageOf(n, from)
	conv.setTime(from, n.Get("createdAt"))
	return true
}

func (vercelReader) block(conv *conversation, n *node) bool {
	kind, id, name := n.Get("type").Str(), n.Get("toolCallId").Text(), n.Get("toolName").Str()
	switch {
	case kind == "tool-approval-request" || kind == "tool-approval-response":
	case kind == "tool-invocation" && n.Get("toolInvocation").Get("toolName").IsSet():
		conv.vercelUITool(n.Get("toolInvocation"), n.Get("toolInvocation").Get("toolName").Str())
	case id == "":
		return false
	case n.Get("state") != nil && (kind == "dynamic-tool" && name != "" || strings.HasPrefix(kind, "tool-")):
		conv.vercelUITool(n, cmp.Or(name, strings.TrimPrefix(kind, "tool-")))
	case kind == "tool-call" && name != "":
		conv.events = append(conv.events, event{
			kind: toolCall, id: id, name: name, value: conv.argumentsIn(n, false, "input", "args"), hosted: n.Get("providerExecuted").IsTrue(),
		})
	case kind == "tool-result" || kind == "tool-error" || kind == "tool-output-denied":
		e := event{kind: toolResult, id: id, value: n.Get("output", "result", "error"), failed: kind != "tool-result" || flagsError(n)}
		// A message wraps the output in its type. A step, which also has the input, does not.
		if wrapper := e.value.Get("type").Str(); n.Get("input") == nil && slices.Contains([]string{"text", "json", "content", "error-text", "error-json", "execution-denied"}, wrapper) {
			e.value, e.failed = cmp.Or(e.value.Get("value", "reason"), e.value), e.failed || strings.Contains(wrapper, "-")
		}
		conv.events = append(conv.events, e)
	default:
		return false
	}
	conv.setFormat(formatVercel)
	return true
}

// vercelUITool adds a part that holds a call and, once it has ended, its outcome.
func (conv *conversation) vercelUITool(n *node, name string) {
	if name == "" {
		conv.cannotRead(n, "a tool call has no name; looked for `toolName`")
		return
	}
	id, state := n.Get("toolCallId").Text(), n.Get("state").Str()
	conv.events = append(conv.events, event{kind: toolCall, id: id, name: name, value: conv.argumentsIn(n, false, "input", "args", "rawInput")})
	if state == "result" || strings.HasPrefix(state, "output-") {
		failed := state == "output-error" || state == "output-denied"
		conv.events = append(conv.events, event{kind: toolResult, id: id, value: n.Get("output", "result", "errorText"), failed: failed})
	}
}
