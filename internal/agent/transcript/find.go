package transcript

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

// finder searches a record for what the formats' readers know, under any key and at any depth.
// It returns conversations; spans and MCP messages, which belong to no one record, go to logs.
type finder struct {
	Options
	logs    *logs
	path    string
	around  []*node // the objects that enclose the one being searched
	prefix  string  // the text before the record, on a line of a log
	toLogs  int     // how many records went to logs
	depth   int
	scratch conversation // spares an allocation for each object that is no message

	refusal error // why the file cannot be read on
}

func (f *finder) find(n *node) []*conversation {
	// Strings within strings could otherwise nest past the parser's limit.
	if f.depth > jsontree.MaxDepth {
		return nil
	}
	f.depth++
	defer func() { f.depth-- }()
	switch {
	case n.IsObject():
		return f.object(n)
	case n.IsList():
		return f.list(n)
	case n.IsString():
		return f.inString(n)
	}
	return nil
}

func (f *finder) object(n *node) []*conversation {
	if isChunk(n) {
		return []*conversation{{shape: chunk, line: n.Line, chunk: n}}
	}
	message := &f.scratch
	*message = conversation{shape: fragment, line: n.Line}
	for _, format := range formats {
		if convs, ok := format.record(f, n); ok {
			return convs
		}
		if format.message(message, n) {
			return f.identified(new(*message), n)
		}
	}
	return f.envelope(n)
}

// identified adds the task and the session that a record names.
func (f *finder) identified(conv *conversation, n *node) []*conversation {
	id := f.identify(n)
	id.keyed = id.keyed && conv.shape != reply // an envelope's id comes before the response's own
	conv.merge(id)
	return []*conversation{conv}
}

func (f *finder) envelope(n *node) []*conversation {
	f.around = append(f.around, n)
	var parts []*conversation
	for member := range n.All {
		if len(member.Raw) < len(`{"role":""}`) || isReference(member.Key) {
			continue
		}
		found := f.find(member)
		for _, conv := range found {
			conv.several, conv.direct = len(found) > 1, conv.from == member
		}
		parts = append(parts, found...)
	}
	f.around = f.around[:len(f.around)-1]

	if input := n.Get("input"); input.IsString() && n.Get("model") != nil && !slices.ContainsFunc(parts, (*conversation).isWhole) {
		request := &conversation{format: formatResponses, line: n.Line}
		request.input(input)
		parts = slices.Insert(parts, 0, request)
	}
	convs := combine(parts)
	if len(convs) == 1 {
		convs[0].line = n.Line
		convs[0].unanswered(n)
		f.annotate(convs[0], n)
	} else if len(convs) > 1 {
		f.share(convs, n)
	}
	return convs
}

// share gives several conversations what the object around them says of them all.
func (f *finder) share(convs []*conversation, n *node) {
	id := f.identify(n)
	var all metadata
	all.describe(n, 0)
	for _, conv := range convs {
		conv.merge(metadata{task: id.task, keyed: id.keyed && conv.task == "", model: all.model})
		if conv.shape == exchange { // likely the requests of one run
			conv.merge(metadata{reward: all.reward})
		}
		conv.tools = append(conv.tools, n.Get("tools"))
	}
}

// isReference reports whether a key holds what should have happened, or a setting, rather than what did.
func isReference(key string) bool {
	switch key = strings.ToLower(key); key {
	case "tools", "headers", "ideal", "target", "rejected", "demonstrations", "initial_state", "replay_config", "replacement_history", "reference", "gold":
		return true
	}
	return strings.HasPrefix(key, "expected") || strings.HasPrefix(key, "ground_truth") ||
		strings.HasPrefix(key, "golden") || strings.HasPrefix(key, "reference_")
}

func (f *finder) list(n *node) []*conversation {
	if first := n.First(); roleOf(first) != "" && !isAnthropicResponse(first) {
		return []*conversation{f.messages(n)}
	}
	var convs []*conversation
	s := sequence{finder: f, inList: true, emit: func(conv *conversation) { convs = append(convs, conv) }}
	for element := range n.All {
		s.add(element)
	}
	s.end()
	if len(convs) == 1 && convs[0].shape == fragment {
		convs[0].asList(n)
	}
	return convs
}

// messages reads a list that is plainly one conversation.
func (f *finder) messages(n *node) *conversation {
	conv := &conversation{line: n.Line, events: make([]event, 0, len(n.Kids))}
	for element := range n.All {
		if conv.read(element) {
			continue
		}
		found := f.find(element)
		for _, piece := range found {
			conv.extend(piece)
		}
		if len(found) == 0 {
			conv.unknownRecord(element)
		}
	}
	conv.asList(n)
	return conv
}

// asList marks a conversation as a whole list. One with no word from the user answers another.
func (conv *conversation) asList(n *node) {
	if conv.shape, conv.from = history, n; len(conv.events) > 0 && conv.events[0].isOutput() && !conv.has(userText) && conv.format != formatClaudeCode {
		conv.shape = reply
	}
}

// inString searches JSON or server-sent events that were written into a string.
func (f *finder) inString(n *node) []*conversation {
	if !isEvents(n.Raw) && !n.MayHoldJSON() {
		return nil
	}
	if inner := n.Inner(); inner != n {
		return f.find(inner)
	}
	var convs []*conversation
	s := sequence{finder: f, emit: func(conv *conversation) { convs = append(convs, conv) }}
	for line := range strings.Lines(n.Str()) {
		if value, err := jsontree.Parse(strings.TrimPrefix(line, "data:"), n.Line); err == nil {
			s.add(value)
		} else if opensRecord(line) {
			s.damage(n.Line, err)
		}
	}
	s.end()
	return convs
}

// isEvents reports whether a JSON string holds server-sent events, which may open with an id or a comment.
func isEvents(raw string) bool {
	opens := func(field string) bool { return strings.HasPrefix(raw[1:], field) }
	return opens("data:") || opens("event:") || (opens("id:") || opens("retry:") || opens(":")) && strings.Contains(raw, `\ndata:`)
}

// opensRecord reports whether text that is not valid JSON was meant to be a transcript's.
func opensRecord(text string) bool {
	return slices.ContainsFunc([]string{`"role"`, `"choices"`, `"jsonrpc"`, `"tools/call"`, `"tool_`, `"function_call`, `"delta"`},
		func(sign string) bool { return strings.Contains(text, sign) })
}
