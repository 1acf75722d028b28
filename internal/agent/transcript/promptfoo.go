package transcript

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

const formatPromptfoo = "promptfoo"

// promptfooReader reads what `promptfoo eval --output` writes, as JSON or JSON lines. Each result is a run.
type promptfooReader struct{ base }

func (promptfooReader) record(f *finder, n *node) (convs []*conversation, ok bool) {
	if isPromptfooResult(n) {
		return f.promptfooResult(n, false), true
	}
	results := cmp.Or(n.Get("results").Get("results"), n.Get("results"))
	if !results.IsList() || !isPromptfooResult(results.First()) {
		return nil, false
	}
	// A test with lists of variables expands into several, with one description.
	vars, shared := map[string]string{}, map[string]bool{}
	for result := range results.All {
		name, own := result.Get("testCase").Get("description").Str(), promptfooVars(result)
		earlier, seen := vars[name]
		vars[name], shared[name] = own, shared[name] || seen && earlier != own
	}
	for result := range results.All {
		convs = append(convs, f.promptfooResult(result, shared[result.Get("testCase").Get("description").Str()])...)
	}
	return convs, true
}

func isPromptfooResult(n *node) bool {
	return n.Get("success") != nil && n.Member("score") != nil && n.Get("vars", "testCase") != nil && n.Get("prompt", "provider") != nil
}

// promptfooVars gives a test's variables with their keys in order.
func promptfooVars(result *node) string {
	var vars map[string]json.RawMessage
	_ = json.Unmarshal(payload(cmp.Or(result.Get("testCase").Get("vars"), result.Get("vars"))), &vars) // anything else is no variables
	delete(vars, "sessionId")                                                                          // promptfoo adds a new one to each run
	data, _ := json.Marshal(vars)
	return string(data)
}

func (f *finder) promptfooResult(n *node, nameIsShared bool) []*conversation {
	conv := &conversation{format: formatPromptfoo, line: n.Line}
	// The task names neither the prompt nor the provider, since those are what a pull request changes.
	if conv.task = n.Get("testCase").Get("description").Str(); conv.task == "" || nameIsShared {
		conv.task = strings.TrimSpace(conv.task + " " + promptfooVars(n))
	}
	if column := n.Get("promptIdx").Int(); column > 0 {
		conv.task += fmt.Sprintf(" (column %d)", column+1)
	}
	prompt, response := n.Get("prompt").Get("raw"), n.Get("response")
	if messages := prompt.Inner(); roleOf(messages.First()) != "" {
		for message := range messages.All { // only the user's words: the others are examples
			if roleOf(message) == "user" {
				prompt = message.Get("content")
			}
		}
	}
	conv.addText(userText, prompt)
	conv.promptfooOutput(response.Get("output"))
	for call := range response.Get("metadata").Get("toolCalls").All { // of the agent SDKs' providers
		conv.addCall(call)
		conv.events = append(conv.events, event{kind: toolResult, id: call.Get("id").Text(), value: call.Get("output"), failed: flagsError(call)})
	}
	// `cached` counts what promptfoo's own cache answered, and `assertions` what its judges used.
	provider := n.Get("provider").Get("id").Str()
	usage := conv.usage(without(response.Get("tokenUsage"), "cached", "assertions"), provider[strings.LastIndex(provider, ":")+1:])
	conv.addUsage(usageRecord{usage: usage, cost: dollars(cmp.Or(response.Get("cost"), n.Get("cost")))}, 0)
	conv.latency = duration(n.Get("latencyMs"), time.Millisecond)
	conv.addScores("", n.Get("namedScores"))
	conv.addScores("score", n.Get("score"))
	conv.addScores("pass", n.Get("success"))
	if failure := cmp.Or(response.Get("error"), n.Get("error")); failure.IsSet() && (n.Get("gradingResult") == nil || n.Get("failureReason").Int() == 2) {
		conv.cannotRead(failure, "this test ended in an error: %s", excerpt(failure.Text()))
	}
	conv.accountForResponse(response, "output", "prompt")
	if response == nil && len(conv.unread) == 0 {
		conv.cannotRead(n, "this result has no `response`")
	}
	conv.merge(f.identify(n.Get("testCase")))
	return f.identified(conv, n)
}

// promptfooOutput adds a provider's output: a text, a message, tool calls, or any other JSON, which is the answer.
func (conv *conversation) promptfooOutput(output *node) {
	value, from := output.Inner(), len(conv.events)
	isCall := func(n *node) bool {
		_, ok := asCall(n)
		return ok && (n.Get("type", "functionCall", "function") != nil || !output.IsString())
	}
	switch {
	case value.Get("tool_calls", "function_call") != nil:
		conv.assistant(value, value.Get("content"))
	case isCall(value) || value.IsList() && slices.ContainsFunc(value.Kids, func(n node) bool { return isCall(&n) }):
		parts := []node{*value}
		if value.IsList() {
			parts = value.Kids
		}
		conv.addText(modelText, value)
		for i := range parts {
			if part := &parts[i]; part.Get("function") != nil || part.Get("type", "functionCall") == nil && isCall(part) {
				conv.addCall(part)
			} else {
				conv.block(part)
			}
		}
	case output.IsString():
		conv.addText(modelText, output)
		for line := range strings.Lines(output.Str()) { // Anthropic's and OpenAI's blocks follow the text, each on a line
			if block, err := jsontree.Parse(line, output.Line); err == nil && isCall(block) {
				conv.block(block)
			}
		}
	case output != nil:
		conv.addText(modelText, stringNode(output.Raw))
		conv.search(output, "output", 0)
	}
	conv.oneMessage(from)
}
