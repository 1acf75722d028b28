package transcript

import (
	"cmp"
	"strings"
)

// OpenAI's Responses, whose input and output are lists of items.

// item adds an item other than a message, and reports whether n is one.
func (t *talk) item(n *node) bool {
	switch kind := n.Get("type").Str(); kind {
	case "function_call", "custom_tool_call", "mcp_call":
		if !n.Get("name").IsSet() {
			return false
		}
		t.callItem(n, n.Get("name").Str(), n.Get("arguments", "input"))
	case "web_search_call", "file_search_call", "computer_call", "code_interpreter_call", "image_generation_call",
		"local_shell_call", "shell_call", "apply_patch_call", "tool_search_call":
		t.callItem(n, strings.TrimSuffix(kind, "_call"), builtInArguments(n))
	case "function_call_output", "custom_tool_call_output", "computer_call_output", "local_shell_call_output",
		"shell_call_output", "apply_patch_call_output", "tool_search_output":
		t.events = append(t.events, event{
			kind: returned, id: n.Get("call_id", "id").Text(), value: n.Get("output", "tools"),
			failed: n.Get("status").Str() == "failed",
		})
	case "mcp_list_tools":
		t.tools = append(t.tools, n.Get("tools"))
	case "mcp_approval_request", "mcp_approval_response", "item_reference":
	case "reasoning":
		if n.Member("summary") == nil {
			return false
		}
	default:
		return false
	}
	t.recognise(formatResponses)
	return true
}

// callItem adds a call, and its result if the provider ran the tool.
func (t *talk) callItem(n *node, name string, args *node) {
	id := n.Get("call_id", "id").Text()
	t.events = append(t.events, event{kind: called, id: id, name: name, server: n.Get("server_label").Str(), value: args})
	failed := n.Get("error").IsSet() || n.Get("status").Str() == "failed"
	if value := n.Get("output", "outputs", "results", "result", "error"); value != nil || failed {
		t.events = append(t.events, event{kind: returned, id: id, value: value, failed: failed})
	}
}

// builtInArguments gives as an object what a built-in tool was asked to do.
func builtInArguments(n *node) *node {
	if args := n.Get("action", "operation", "arguments"); args != nil {
		return args
	}
	if args := n.Get("queries", "code", "actions", "revised_prompt"); args != nil {
		return &node{Raw: `{"` + args.Key + `":` + args.Raw + `}`}
	}
	return nil
}

func isResponse(n *node) bool {
	return n.Get("output").IsList() && (n.Get("object").Str() == "response" || strings.HasPrefix(n.Get("id").Str(), "resp_"))
}

func response(n *node) *talk {
	t := &talk{shape: reply, format: formatResponses, line: n.Line, id: n.Get("id").Str(), previous: n.Get("previous_response_id").Str()}
	t.input(n.Get("input"))
	from := len(t.events)
	for item := range n.Get("output").All {
		if !t.read(item) {
			t.stray(item)
		}
	}
	t.charge(n, from)
	t.tools = append(t.tools, n.Get("tools"))
	t.latency = period{readTime(n.Get("created_at")), cmp.Or(readTime(n.Get("completed_at")), readTime(n.Get("created_at")))}.length()
	if from > 0 {
		t.shape, t.replyAt = exchange, from
	}
	return t
}

// input adds a request's input, which is text or items.
func (t *talk) input(n *node) {
	if n.IsString() {
		t.say(asked, n)
	}
	for item := range n.All {
		if !t.read(item) {
			t.stray(item)
		}
	}
}
