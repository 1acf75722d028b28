package transcript

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// stream puts a streamed response together again, from any of the three APIs.
type stream struct {
	line     int
	metadata metadata
	format   string
	id       string
	model    string
	usage    *node
	cost     float64
	text     strings.Builder
	calls    []*streamedCall
	executed map[string]*node
	byKey    map[string]*streamedCall
	others   conversation // blocks that come whole, such as a server tool's result
	whole    *node        // the Responses API ends with the response itself
	done     bool
}

type streamedCall struct {
	event
	args strings.Builder
}

func isChunk(n *node) bool {
	switch kind := n.Get("type").Str(); kind {
	case "message_start", "content_block_start", "content_block_delta", "content_block_stop", "message_delta", "message_stop":
		return true
	default:
		return strings.HasPrefix(kind, "response.") && kind != "response.create" ||
			n.Get("object").Str() == "chat.completion.chunk" || n.Get("choices").First().Get("delta") != nil && n.Get("choices").First().Get("message") == nil
	}
}

// endsBefore reports whether a chunk opens the next response.
func (s *stream) endsBefore(n *node) bool {
	kind, id := n.Get("type").Str(), n.Get("id").Str()
	return kind == "message_start" || kind == "response.created" ||
		kind == "" && s.done && (id != "" && id != s.id || n.Get("choices").First().Get("delta").Get("role") != nil && n.Get("usage") == nil)
}

func (s *stream) add(n *node) {
	switch kind := n.Get("type").Str(); {
	case kind == "":
		s.chatChunk(n)
	case strings.HasPrefix(kind, "response."):
		s.format, s.id = formatResponses, cmp.Or(s.id, n.Get("response").Get("id").Str())
		if kind == "response.completed" || kind == "response.incomplete" || kind == "response.failed" || kind == "response.done" {
			s.whole = n.Get("response")
		}
	default:
		s.anthropicEvent(kind, n)
	}
}

func (s *stream) chatChunk(n *node) {
	s.format, s.id, s.model = formatChat, cmp.Or(s.id, n.Get("id").Str()), cmp.Or(s.model, n.Get("model").Str())
	if usage := usageIn(n); usage != nil {
		s.usage, s.cost = usage, dollars(usage.Get("cost"))
	}
	choice := n.Get("choices").First()
	if choice.Get("index").Int() != 0 {
		return
	}
	delta := choice.Get("delta")
	s.done = s.done || choice.Get("finish_reason").IsSet()
	s.text.WriteString(contentText(delta.Get("content")))
	for call := range delta.Get("tool_calls").All {
		s.callDelta(call.Get("index").Text(), call.Get("id").Str(), call.Get("function"))
		if call.Get("function").Get("arguments") == nil {
			s.accountForDelta(call)
		}
	}
	if legacy := delta.Get("function_call"); legacy != nil {
		s.callDelta("", "", legacy)
	}
	for call := range delta.Get("executed_tools").All { // sent when it starts, and again with its output
		s.executed = put(s.executed, fmt.Sprintf("%9s", call.Get("index").Text()), call)
	}
	s.others.accountForMessage(delta)
}

func (s *stream) callDelta(key, id string, function *node) {
	c := s.byKey[key]
	if c == nil || id != "" && c.id != "" && id != c.id { // some servers give every call index 0
		c = s.open(key, event{kind: toolCall})
	}
	c.id, c.name = cmp.Or(c.id, id), cmp.Or(c.name, function.Get("name").Str())
	args := s.others.argumentsIn(function, false, "arguments")
	c.value = cmp.Or(c.value, args)
	c.args.WriteString(args.Text())
}

// accountForDelta looks for an unknown key in a part of a call that has no arguments. Any text may be a piece of them.
func (s *stream) accountForDelta(n *node) {
	for member := range n.All {
		if member.Key == "function" {
			s.accountForDelta(member)
		} else if member.IsSet() && !slices.Contains([]string{"index", "id", "type", "name"}, member.Key) && !isCallDetail(member.Key) {
			s.others.cannotRead(member, "the unknown key `%s` of a tool call may hold its arguments", excerpt(member.Key))
		}
	}
}

func (s *stream) open(key string, e event) *streamedCall {
	if s.byKey == nil {
		s.byKey = map[string]*streamedCall{}
	}
	c := &streamedCall{event: e}
	s.byKey[key], s.calls = c, append(s.calls, c)
	return c
}

func (s *stream) anthropicEvent(kind string, n *node) {
	s.format = formatAnthropic
	switch index := n.Get("index").Text(); kind {
	case "message_start":
		message := n.Get("message")
		s.id, s.model, s.usage = message.Get("id").Str(), message.Get("model").Str(), message.Get("usage")
		s.done = message.Get("stop_reason").IsSet()
		for block := range message.Get("content").All {
			s.startBlock("", block)
		}
	case "content_block_start":
		s.startBlock(index, n.Get("content_block"))
	case "content_block_delta":
		s.text.WriteString(n.Get("delta").Get("text").Str())
		switch c, part := s.byKey[index], n.Get("delta").Get("partial_json"); {
		case c != nil && part.IsString():
			c.args.WriteString(part.Str())
		case c != nil && c.kind == toolCall || part.IsSet():
			s.others.cannotRead(n, "a streamed part of a tool call is in an unknown shape")
		}
	case "message_delta":
		// Its counts are cumulative, and may leave out the input.
		merged := &node{Raw: "{}", Line: n.Line}
		for _, usage := range [...]*node{n.Get("usage"), s.usage} {
			for member := range usage.All {
				merged.Kids = append(merged.Kids, *member)
			}
		}
		if s.usage, s.done = merged, true; n.Get("usage") == nil { // the first event's output is only the start
			s.usage = without(merged, "output_tokens")
		}
	}
}

func (s *stream) startBlock(index string, block *node) {
	if block == nil {
		s.others.cannotRead(&node{Line: s.line}, "a streamed block has no `content_block`")
		return
	}
	s.text.WriteString(contentText(block))
	s.others.block(block)
	for _, e := range s.others.events {
		s.open(index, e)
	}
	s.others.events = nil
}

func (s *stream) reply() *conversation {
	if s.whole.IsObject() {
		conv := response(s.whole)
		conv.line = s.line
		conv.merge(s.metadata)
		return conv
	}
	conv := &conversation{shape: reply, format: s.format, line: s.line, metadata: s.metadata, unread: s.others.unread, suspects: s.others.suspects}
	if s.format == formatAnthropic {
		conv.id = s.id
	}
	conv.addText(modelText, stringNode(s.text.String()))
	for _, c := range s.calls {
		if c.args.Len() > 0 || c.kind == toolCall && c.value == nil { // a call without arguments has no deltas
			c.value = stringNode(c.args.String())
		}
		if c.kind == toolCall && c.name == "" {
			conv.cannotRead(&node{Line: s.line}, "a streamed tool call has no name")
			continue
		}
		conv.events = append(conv.events, c.event)
	}
	for _, index := range slices.Sorted(maps.Keys(s.executed)) {
		conv.executedTool(s.executed[index])
	}
	conv.oneMessage(0)
	conv.addUsage(usageRecord{id: s.id, usage: conv.usage(s.usage, s.model), cost: s.cost}, 0)
	if s.format == formatResponses && s.id != "" { // a later request may resume it
		conv.id, conv.pending = s.id, atLine(&node{Line: s.line}, "this streamed response breaks off before its end")
	} else if !s.done {
		conv.cannotRead(&node{Line: s.line}, "this streamed response breaks off before its end")
	}
	return conv
}

func stringNode(s string) *node { return &node{Raw: string(quote(s))} }
