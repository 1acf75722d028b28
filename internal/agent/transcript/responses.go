package transcript

import (
	"cmp"
	"slices"
	"strings"
)

const formatResponses = "openai-responses"

// responsesReader reads OpenAI's Responses, whose input and output are lists of items.
type responsesReader struct{}

var builtInCalls = []string{
	"web_search_call", "file_search_call", "computer_call", "code_interpreter_call", "image_generation_call", "local_shell_call",
	"shell_call", "apply_patch_call", "tool_search_call", "x_search_call", "clock_call", "video_metadata_call", "video_read_call",
}

func (responsesReader) message(conv *conversation, n *node) bool {
	switch kind := n.Get("type").Str(); kind {
	case "function_call", "custom_tool_call", "mcp_call":
		if !n.Get("name").IsSet() {
			return false
		}
		conv.callItem(n, n.Get("name").Str(), conv.argumentsIn(n, false, "arguments", "input"))
	case "program": // code that calls the agent's tools, which have items of their own
		if n.Get("call_id", "fingerprint") == nil {
			return false
		}
		conv.callItem(n, kind, builtInArguments(n))
	case "multi_agent_call":
		if n.Get("action").Str() == "" {
			return false
		}
		conv.callItem(n, n.Get("action").Str(), conv.argumentsIn(n, false, "arguments"))
	case "program_output":
		if n.Get("call_id") == nil {
			return false
		}
		conv.events = append(conv.events, event{kind: toolResult, id: n.Get("call_id").Text(), value: n.Get("result"), failed: n.Get("status").Str() == "incomplete"})
	case "function_call_output", "multi_agent_call_output", "custom_tool_call_output", "computer_call_output", "local_shell_call_output",
		"shell_call_output", "apply_patch_call_output", "clock_call_output", "video_metadata_call_output", "video_read_call_output":
		conv.events = append(conv.events, event{
			kind: toolResult, id: n.Get("call_id", "id").Text(), value: n.Get("output"), failed: n.Get("status").Str() == "failed",
		})
	case "tool_search_output": // a search that OpenAI ran has no call_id, and its two items have different ids
		conv.events = append(conv.events, event{
			kind: toolResult, id: n.Get("call_id").Text(), name: "tool_search", value: n.Get("tools"), failed: n.Get("status").Str() == "failed",
		})
	case "mcp_list_tools", "additional_tools":
		conv.tools = append(conv.tools, n.Get("tools"))
	case "mcp_approval_request", "mcp_approval_response", "item_reference":
	case "reasoning":
		if n.Member("summary") == nil {
			return false
		}
	default:
		if !slices.Contains(builtInCalls, kind) {
			return false
		}
		conv.callItem(n, strings.TrimSuffix(kind, "_call"), builtInArguments(n))
	}
	conv.setFormat(formatResponses)
	return true
}

// block reads the items that frameworks keep as blocks of a message.
func (r responsesReader) block(conv *conversation, n *node) bool { return r.message(conv, n) }

// callItem adds a call, and its result if the provider ran the tool.
func (conv *conversation) callItem(n *node, name string, args *node) {
	id := n.Get("call_id", "id").Text()
	kind := n.Get("type").Str()
	hosted := kind != "function_call" && kind != "custom_tool_call" && (kind == "mcp_call" || kind == "program" || kind == "multi_agent_call" || n.Get("call_id") == nil)
	conv.events = append(conv.events, event{kind: toolCall, id: id, name: name, server: n.Get("server_label").Str(), value: args, hosted: hosted})
	failed := n.Get("error").IsSet() || n.Get("status").Str() == "failed"
	if value := n.Get("output", "outputs", "results", "result", "error"); value != nil || failed {
		conv.events = append(conv.events, event{kind: toolResult, id: id, value: value, failed: failed})
	}
}

// builtInArguments gives as an object what a built-in tool was asked to do.
func builtInArguments(n *node) *node {
	if args := n.Get("action", "operation", "arguments"); args != nil && (args.Key != "action" || args.IsObject()) {
		return args
	}
	if args := n.Get("queries", "code", "actions", "revised_prompt"); args != nil {
		return &node{Raw: `{"` + args.Key + `":` + args.Raw + `}`}
	}
	return nil
}

func (responsesReader) record(f *finder, n *node) ([]*conversation, bool) {
	if !n.Get("output").IsList() || n.Get("object").Str() != "response" && !strings.HasPrefix(n.Get("id").Str(), "resp_") {
		return nil, false
	}
	return f.identified(response(n), n), true
}

func response(n *node) *conversation {
	conv := &conversation{shape: reply, format: formatResponses, line: n.Line, id: n.Get("id").Str(), previous: n.Get("previous_response_id").Str()}
	conv.input(n.Get("input"))
	from := len(conv.events)
	conv.thread = threadOf(n)
	if status := n.Get("status").Str(); status == "queued" || status == "in_progress" {
		conv.pending = atLine(n, "this response is still %s, and no later record completes it", strings.ReplaceAll(status, "_", " "))
	} else {
		conv.input(n.Get("output"))
		conv.oneMessage(from)
		conv.readUsageOf(n, from)
	}
	conv.accountForResponse(n, "input", "output", "text", "instructions", "prompt", "reasoning", "context_management", "tool_usage")
	conv.tools = append(conv.tools, n.Get("tools"))
	conv.latency = period{readTime(n.Get("created_at")), cmp.Or(readTime(n.Get("completed_at")), readTime(n.Get("created_at")))}.length()
	if from > 0 {
		conv.shape, conv.replyAt = exchange, from
	}
	return conv
}

// input adds a request's input, which is text or items.
func (conv *conversation) input(n *node) {
	if n.IsString() {
		conv.addText(userText, n)
	}
	for item := range n.All {
		if !conv.read(item) {
			conv.unknownRecord(item)
		}
	}
}

// threadOf returns the id of the conversation that a request or a response belongs to.
func threadOf(n *node) string {
	return cmp.Or(n.Get("conversation").Get("id"), n.Get("conversation")).Str()
}
