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
	logs   *logs
	path   string
	around []*node // the objects that enclose the one being searched
	prefix string  // the text before the record, on a line of a log
	logged int     // how many records went to logs
	depth  int

	refusal error // why the file cannot be read on
}

func (f *finder) find(n *node) []*talk {
	// Strings within strings could otherwise nest past the parser's limit.
	if f.depth > jsontree.MaxDepth {
		return nil
	}
	f.depth++
	defer func() { f.depth-- }()
	switch {
	case n.IsObject():
		if t := f.recognise(n); t != nil {
			return []*talk{t}
		}
		if f.log(n) {
			f.logged++
			return nil
		}
		return f.envelope(n)
	case n.IsList():
		return f.list(n)
	case n.IsString():
		return f.inString(n)
	}
	return nil
}

// recognise reads an object that is itself a record of a conversation.
func (f *finder) recognise(n *node) *talk {
	var t *talk
	switch {
	case isChunk(n):
		return &talk{shape: chunk, line: n.Line, chunk: n}
	case n.Get("choices").First().Get("message").IsObject():
		t = completion(n)
	case isResponse(n):
		t = response(n)
	case isATIF(n):
		t = f.atif(n)
	default:
		if t = claudeEvent(n); t != nil {
			// An event's own task_id is a subagent's.
			if id := f.identify(n); id.keyed && !strings.HasPrefix(n.Get("subtype").Str(), "task_") {
				t.task, t.keyed = id.task, true
			}
			return t
		}
		if t = f.message(n); t == nil {
			return nil
		}
	}
	id := f.identify(n)
	id.keyed = id.keyed && t.shape != reply // an envelope's id comes before the response's own
	t.merge(id)
	return t
}

func (f *finder) message(n *node) *talk {
	t := talk{shape: fragment, line: n.Line}
	if !t.read(n) && !t.openHandsEvent(n) {
		return nil
	}
	if isAnthropicResponse(n) {
		t.shape, t.id = reply, n.Get("id").Str()
		t.recognise(formatAnthropic)
	}
	return new(t)
}

func (f *finder) envelope(n *node) []*talk {
	f.around = append(f.around, n)
	var parts []*talk
	for member := range n.All {
		if len(member.Raw) < len(`{"role":""}`) || isReference(member.Key) {
			continue
		}
		found := f.find(member)
		for _, t := range found {
			t.several, t.direct = len(found) > 1, t.from == member
		}
		parts = append(parts, found...)
	}
	f.around = f.around[:len(f.around)-1]

	if input := n.Get("input"); input.IsString() && n.Get("model") != nil && !slices.ContainsFunc(parts, (*talk).isWhole) {
		request := &talk{format: formatResponses, line: n.Line}
		request.input(input)
		parts = slices.Insert(parts, 0, request)
	}
	talks := combine(parts)
	if len(talks) == 1 {
		talks[0].line = n.Line
		talks[0].unanswered(n)
		f.annotate(talks[0], n)
	} else if len(talks) > 1 {
		f.share(talks, n)
	}
	tau2Bench(talks, n)
	return talks
}

// share gives several conversations what the object around them says of them all.
func (f *finder) share(talks []*talk, n *node) {
	id := f.identify(n)
	var all facts
	all.describe(n, 0)
	for _, t := range talks {
		t.merge(facts{task: id.task, keyed: id.keyed && t.task == "", model: all.model})
		if t.shape == exchange { // likely the requests of one run
			t.merge(facts{reward: all.reward})
		}
		t.tools = append(t.tools, n.Get("tools"))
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

func (f *finder) list(n *node) []*talk {
	if first := n.First(); roleOf(first) != "" && !isAnthropicResponse(first) {
		return []*talk{f.messages(n)}
	}
	var talks []*talk
	s := sequence{finder: f, inList: true, emit: func(t *talk) { talks = append(talks, t) }}
	for element := range n.All {
		s.add(element)
	}
	s.end()
	if len(talks) == 1 && talks[0].shape == fragment {
		talks[0].asList(n)
	}
	return talks
}

// messages reads a list that is plainly one conversation.
func (f *finder) messages(n *node) *talk {
	t := &talk{line: n.Line, events: make([]event, 0, len(n.Kids))}
	for element := range n.All {
		if t.read(element) {
			continue
		}
		found := f.find(element)
		for _, piece := range found {
			t.extend(piece)
		}
		if len(found) == 0 {
			t.stray(element)
		}
	}
	t.asList(n)
	return t
}

// asList marks a conversation as a whole list. One with no word from the user answers another.
func (t *talk) asList(n *node) {
	if t.shape, t.from = history, n; len(t.events) > 0 && t.events[0].isAct() && !t.has(asked) && t.format != formatClaudeCode {
		t.shape = reply
	}
}

// inString searches JSON or server-sent events that were written into a string.
func (f *finder) inString(n *node) []*talk {
	if !isEvents(n.Raw) && !n.MayHoldJSON() {
		return nil
	}
	if inner := n.Inner(); inner != n {
		return f.find(inner)
	}
	var talks []*talk
	s := sequence{finder: f, emit: func(t *talk) { talks = append(talks, t) }}
	for line := range strings.Lines(n.Str()) {
		if value, err := jsontree.Parse(strings.TrimPrefix(line, "data:"), n.Line); err == nil {
			s.add(value)
		} else if opensRecord(line) {
			s.damage(n.Line, err)
		}
	}
	s.end()
	return talks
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
