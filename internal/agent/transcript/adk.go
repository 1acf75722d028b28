package transcript

import "cmp"

const formatADK = "adk"

// adkReader reads what Google's Agent Development Kit stores: sessions and their events, eval sets, and their results.
type adkReader struct{ base }

func (adkReader) record(f *finder, n *node) ([]*conversation, bool) {
	if isADKEvent(n) {
		conv := &conversation{shape: fragment, format: formatADK, line: n.Line}
		conv.adkEvent(n)
		return f.identified(conv, n), true
	}
	turns := n.Get("conversation", "eval_metric_result_per_invocation", "evalMetricResultPerInvocation")
	id := n.Get("eval_id", "evalId")
	if !turns.IsList() || id == nil && turns.First().Get("user_content", "userContent") == nil {
		return nil, false
	}
	conv := &conversation{format: formatADK, line: n.Line}
	conv.task, conv.expectation = id.Text(), turns.Key == "conversation"
	if events := n.Get("session_details", "sessionDetails").Get("events"); events.IsSet() {
		for e := range events.All {
			conv.adkEvent(e)
		}
	} else {
		for turn := range turns.All {
			conv.adkInvocation(cmp.Or(turn.Get("actual_invocation", "actualInvocation"), turn))
		}
	}
	for metric := range n.Get("overall_eval_metric_results", "overallEvalMetricResults").All {
		conv.addScores(metric.Get("metric_name", "metricName").Str(), metric.Get("score"))
	}
	if conv.expectation {
		conv.usages = nil
	}
	return f.identified(conv, n), true
}

func isADKEvent(n *node) bool {
	return n.Get("author").IsString() && (n.Get("content").Get("parts").IsList() || n.Get("invocationId", "invocation_id") != nil && n.Get("actions") != nil)
}

func (conv *conversation) adkEvent(n *node) {
	if n.Get("partial").IsTrue() { // a whole event follows the partial ones
		return
	}
	from, content := len(conv.events), n.Get("content")
	if n.Get("author").Str() == "user" || content.Get("role").Str() == "user" {
		conv.blocks(content.Get("parts"))
		conv.addText(userText, content.Get("parts"))
		conv.accountForMessage(content)
		conv.account(n, "content", "actions")
	} else {
		conv.geminiOutput(n)
		conv.readUsageOf(n, from)
	}
	if failure := n.Get("errorMessage", "error_message", "errorCode", "error_code"); failure.IsSet() && len(conv.events) == from {
		conv.addText(aborted, failure)
	}
	conv.setTime(from, n.Get("timestamp"))
}

// adkInvocation adds one turn of an eval case.
func (conv *conversation) adkInvocation(n *node) {
	conv.addText(userText, n.Get("user_content", "userContent").Get("parts"))
	data := n.Get("intermediate_data", "intermediateData")
	for call := range data.Get("tool_uses", "toolUses").All {
		if call.Get("name").Str() == "" {
			conv.cannotRead(call, "an entry of `tool_uses` has no name")
			continue
		}
		conv.events = append(conv.events, event{
			kind: toolCall, first: true, id: call.Get("id").Text(), name: call.Get("name").Str(), value: conv.argumentsIn(call, true, "args"),
		})
	}
	for r := range data.Get("tool_responses", "toolResponses").All {
		conv.events = append(conv.events, event{kind: toolResult, id: r.Get("id").Text(), name: r.Get("name").Str(), value: r.Get("response")})
	}
	for e := range data.Get("invocation_events", "invocationEvents").All {
		conv.adkEvent(e)
	}
	answer := n.Get("final_response", "finalResponse").Get("parts")
	conv.blocks(answer)
	conv.addText(modelText, answer)
	conv.account(data, "tool_uses", "toolUses", "tool_responses", "toolResponses", "invocation_events", "invocationEvents")
	conv.account(n, "user_content", "userContent", "intermediate_data", "intermediateData", "final_response", "finalResponse", "app_details", "appDetails")
}
