package transcript

import (
	"slices"
	"strings"
)

// assistant adds the text and the calls of a model's message.
func (conv *conversation) assistant(n, content *node) {
	if !content.IsSet() {
		content = n.Get("refusal")
	}
	conv.addText(modelText, content)
	before := len(conv.events)
	conv.blocks(content)
	inBlocks := len(conv.events)
	if calls := n.Get("tool_calls", "toolCalls").Inner(); calls.IsList() {
		for call := range calls.All {
			// Frameworks list again the calls that a provider gave as blocks.
			if id := call.Get("id").Str(); id == "" || !slices.ContainsFunc(conv.events[before:inBlocks], func(e event) bool { return e.id == id }) {
				conv.addCall(call)
			}
		}
	} else if calls.IsSet() {
		conv.addCall(calls)
	}
	if legacy := n.Get("function_call"); legacy.IsSet() && len(conv.events) == before {
		conv.addCall(legacy)
	}
	for call := range n.Get("executed_tools").All {
		conv.executedTool(call)
	}
	conv.oneMessage(before)
	suspects := len(conv.suspects)
	if conv.accountForMessage(n); len(conv.events) > before || len(conv.suspects) > suspects {
		return
	}
	for member := range n.All {
		if member.Key == "action" && member.IsSet() || len(member.Kids) > 0 && namesCall(member.Key) && member.Key != "tool_calls" {
			conv.cannotRead(member, "the assistant's `%s` is a tool call in an unknown shape", excerpt(member.Key))
		}
	}
	if content.IsString() && (strings.Contains(content.Raw, "<tool_call>") || strings.Contains(content.Raw, "<function=")) {
		conv.cannotRead(content, "the assistant wrote a tool call as text; record the calls as they were parsed")
	}
}

var messageKeys = append([]string{
	"content", "parts", "tool_calls", "toolCalls", "function_call", "executed_tools", "timestamp", "refusal",
	"reasoning", "reasoning_content", "thought", "thinking", "context_management", "input_transformations", "diagnostics",
}, usageKeys...)

func (conv *conversation) accountForMessage(n *node) {
	conv.account(n, messageKeys...)
	if n.Get("tool_name", "toolName", "tool") != nil { // the message itself may be the call
		conv.searchCalls(without(n, messageKeys...), "tool_name")
	}
}

// oneMessage marks the calls from the given event on as asked for together.
func (conv *conversation) oneMessage(from int) {
	first := true
	for i := from; i < len(conv.events); i++ {
		if e := &conv.events[i]; e.kind == toolCall {
			e.first, e.follows, first = first, !first, false
		}
	}
}

// executedTool adds a call that Groq ran itself.
func (conv *conversation) executedTool(n *node) {
	name := n.Get("name", "type").Str()
	if name == "" {
		conv.cannotRead(n, "an entry of `executed_tools` has no name or type")
		return
	}
	conv.events = append(conv.events, event{kind: toolCall, hosted: true, name: name, value: conv.argumentsIn(n, false, "arguments")})
	if output := n.Get("output"); output != nil {
		conv.events = append(conv.events, event{kind: toolResult, name: name, value: output})
	}
}

func (conv *conversation) addCall(n *node) {
	function := n
	if inner := n.Get("function", "custom"); inner.IsObject() {
		function = inner
	}
	name := function.Get("name", "function_name", "function", "toolName", "tool.name").Str()
	if name == "" {
		conv.cannotRead(n, "a tool call has no name; looked for `function.name`")
		return
	}
	conv.setFormat(formatChat)
	conv.events = append(conv.events, event{
		kind: toolCall, id: n.Get("id", "tool_call_id", "call_id", "toolCallId").Text(), name: name,
		value: conv.argumentsIn(function, false, "arguments", "args", "input", "parameters", "tool.args"),
	})
}
