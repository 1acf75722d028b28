package transcript

import "cmp"

const formatGemini = "gemini"

// geminiReader reads Gemini's contents and responses, with the keys of the REST API or of the Python SDK.
type geminiReader struct{}

// record reads a response, or a chunk of one. Further candidates are other samples of the same turn.
func (geminiReader) record(f *finder, n *node) ([]*conversation, bool) {
	candidate := n.Get("candidates").First()
	if !candidate.Get("content").Get("parts").IsList() && (n.Get("usageMetadata") == nil || n.Get("candidates", "responseId", "promptFeedback") == nil) &&
		(candidate == nil || n.Get("usage_metadata") == nil) {
		return nil, false
	}
	conv := &conversation{shape: reply, format: formatGemini, line: n.Line, id: n.Get("responseId", "response_id").Str()}
	// The SDK keeps here the turns in which it called functions by itself.
	conv.input(n.Get("automatic_function_calling_history", "automaticFunctionCallingHistory"))
	from := len(conv.events)
	if conv.geminiOutput(candidate); from > 0 {
		conv.shape, conv.replyAt = exchange, from
	}
	conv.readUsageOf(n, from)
	conv.accountForResponse(n, "candidates", "automatic_function_calling_history", "automaticFunctionCallingHistory", "parsed", "sdk_http_response", "sdkHttpResponse")
	conv.unfinished = candidate.Get("finishReason", "finish_reason") == nil
	return f.identified(conv, n), true
}

// geminiOutput adds the content of a candidate or of an ADK event, with the searches that grounded it.
func (conv *conversation) geminiOutput(n *node) {
	from, content := len(conv.events), n.Get("content")
	queries := n.Get("groundingMetadata", "grounding_metadata").Get("webSearchQueries", "web_search_queries")
	if queries.IsSet() && !containsAny(content.Text(), `"toolType"`, `"tool_type"`) {
		conv.events = append(conv.events, event{kind: toolCall, hosted: true, name: "google_search", value: &node{Raw: `{"queries":` + queries.Raw + `}`}})
	}
	if content != nil {
		conv.assistant(content, content.Get("parts"))
	}
	conv.oneMessage(from)
	conv.account(n, append([]string{"content", "groundingMetadata", "grounding_metadata", "logprobsResult", "logprobs_result", "actions", "output", "cacheMetadata", "cache_metadata"}, usageKeys...)...)
}

// addChunk adds the next response if it continues this one, as the chunks of a stream do, and reports whether it did.
func (conv *conversation) addChunk(next *conversation) bool {
	if next.shape != reply || next.format != formatGemini || next.id != conv.id || conv.endsBefore(next) || !conv.unfinished && len(next.events) > 0 ||
		conv.id == "" && len(conv.usages) > 0 && len(next.usages) > 0 && sum(next.usages[0].usage).Output < sum(conv.usages[0].usage).Output {
		return false
	}
	if last := len(conv.events) - 1; last >= 0 && conv.events[last].kind == modelText && len(next.events) > 0 && next.events[0].kind == modelText {
		conv.events[last].value = stringNode(contentText(conv.events[last].value) + contentText(next.events[0].value))
		next.events = next.events[1:]
	}
	if len(next.usages) > 0 { // the counts are cumulative
		conv.usages = nil
	}
	conv.pending, conv.unfinished = "", conv.unfinished && next.unfinished
	conv.extend(next)
	if conv.oneMessage(0); len(conv.usages) > 0 {
		conv.markCounted(0)
	}
	if conv.unfinished {
		conv.pending = atLine(&node{Line: conv.line}, "this streamed response breaks off before its end")
	}
	return true
}

// message reads a content. Its parts have no type, and one with no role is the user's.
func (geminiReader) message(conv *conversation, n *node) bool {
	parts := n.Get("parts")
	if !parts.First().IsObject() || parts.First().Get("type", "part_kind", "kind") != nil {
		return false
	}
	if n.Get("role") != nil {
		conv.setFormat(formatGemini)
		return chatReader{}.message(conv, n)
	}
	if n.Key != "" { // such as the system instruction
		return false
	}
	conv.setFormat(formatGemini)
	conv.blocks(parts)
	conv.addText(userText, parts)
	return true
}

func (geminiReader) block(conv *conversation, n *node) bool {
	if n.Get("type") != nil {
		return false
	}
	part := n.Get("functionCall", "function_call", "functionResponse", "function_response", "executableCode", "executable_code",
		"codeExecutionResult", "code_execution_result", "toolCall", "tool_call", "toolResponse", "tool_response")
	if !part.IsObject() {
		return false
	}
	e := event{kind: toolResult, id: part.Get("id").Text(), name: part.Get("name", "toolType", "tool_type").Str(), value: part.Get("response")}
	switch kind := plainName(part.Key); kind {
	case "functioncall", "toolcall":
		if e.name == "" || part.Get("partialArgs", "partial_args", "willContinue", "will_continue").IsSet() {
			return false
		}
		e.kind, e.hosted, e.value = toolCall, kind == "toolcall", conv.argumentsIn(part, true, "args")
	case "executablecode":
		e.kind, e.hosted, e.name, e.value = toolCall, true, "code_execution", part
	case "codeexecutionresult":
		e.name, e.value, e.failed = "code_execution", part.Get("output"), cmp.Or(part.Get("outcome").Str(), "OUTCOME_OK") != "OUTCOME_OK"
	default:
		e.failed = e.value.Get("error").IsSet() // the key that the API sets aside for a failure
	}
	conv.setFormat(formatGemini)
	conv.events = append(conv.events, e)
	conv.account(n, part.Key)
	return true
}
