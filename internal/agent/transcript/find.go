package transcript

import (
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

// finder searches a record for what the formats' readers know, under any key and at any depth.
// It returns conversations; spans and MCP messages, which belong to no one record, go to logs.
type finder struct {
	Options
	formats []format // in the order in which they are asked
	logs    *logs
	path    string
	around  []*node // the objects that enclose the one being searched
	prefix  string  // the text before the record, on a line of a log
	taken   int     // how many records were understood, though they gave no conversation
	depth   int
	scratch conversation // spares an allocation for each object that is no message

	codex         codexLog
	lostSpan      string // says that a record looked like a span, but could not be put in a trace
	inspectStatus string // of the archive whose samples are being read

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
	for _, format := range f.formats {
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

func (f *finder) list(n *node) []*conversation {
	if first := n.First(); (roleOf(first) != "" || first.Get("parts").IsList()) && !isAnthropicResponse(first) {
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
	return containsAny(text, `"role"`, `"choices"`, `"jsonrpc"`, `"tools/call"`, `"tool_`, `"function_call`, `"delta"`)
}
