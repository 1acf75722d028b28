package transcript

import (
	"cmp"
	"strings"
)

// messages adds what went to the model and what came back.
func (a attributes) messages(in, out *conversation) {
	request, response := a.get("gcp.vertex.agent.llm_request").Inner(), a.get("gcp.vertex.agent.llm_response").Inner()
	in.input(cmp.Or(a.get("gen_ai.input.messages", "gen_ai.prompt", "ai.prompt.messages").Inner(), request.Get("contents")))
	out.read(response.Get("content"))
	out.addText(modelText, a.get("ai.response.text", "ai.response.object"))
	messages := a.get("gen_ai.output.messages", "gen_ai.completion").Inner()
	if messages.MayHoldJSON() && strings.Contains(messages.Raw, "server_tool_call") { // such a call has no span of its own
		out.cannotRead(messages, "the model's output holds a hosted tool's call, but is cut short; raise the limit on the length of attributes")
	}
	for message := range messages.All {
		if !out.read(message) && message.Get("parts") != nil {
			out.assistant(message, message.Get("parts"))
		}
	}
	for call := range a.get("ai.response.toolCalls").Inner().All {
		out.addCall(call)
	}
	// any-agent writes either the text or a list of calls.
	if output := a.get("gen_ai.output", "genai.output"); output.IsString() && len(out.events) == 0 {
		if calls := output.Inner(); calls.IsList() && calls.First().Get("tool.name", "function") != nil {
			for call := range calls.All {
				out.addCall(call)
			}
		} else {
			out.addText(modelText, output)
		}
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

// block reads the parts of the conventions' messages. LangChain's standard blocks have the same types.
func (spanReader) block(conv *conversation, n *node) bool {
	kind, id := n.Get("type").Str(), n.Get("id").Text()
	switch {
	case (kind == "tool_call" || kind == "server_tool_call") && n.Get("name").IsSet():
		args := conv.argumentsIn(n, false, "arguments", "args")
		if details := n.Get("server_tool_call"); args == nil && details != nil {
			args = cmp.Or(details.Get("arguments", "input"), details)
		}
		conv.events = append(conv.events, event{kind: toolCall, id: id, name: n.Get("name").Str(), value: args, hosted: kind != "tool_call" || n.Get("builtin").IsTrue()})
	case kind == "tool_call_response" || kind == "server_tool_call_response":
		conv.events = append(conv.events, event{kind: toolResult, id: id, value: n.Get("response", "result", kind)})
	default:
		return false
	}
	return true
}
