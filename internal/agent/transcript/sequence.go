package transcript

import (
	"cmp"
	"fmt"
	"slices"
)

// sequence reads records that follow one another, as lines or in a list. It joins
// single messages into conversations and chunks into responses, and passes on the rest.
type sequence struct {
	*finder
	inList bool
	emit   func(*conversation)

	open       *conversation   // the single messages so far
	stream     *stream         // the chunks so far
	hasRuns    bool            // records here are whole runs, so one that is not is missed
	withoutRun []*conversation // such records, until that is known
	unknown    conversation    // what was not understood before a conversation opened
	damaged    bool
	polled     string        // the id of the last response that was requested to run in the background
	partial    *conversation // the last of Gemini's responses, which the next may continue
}

// maxPending bounds what is kept of a file in which nothing has been found.
const maxPending = 1000

func (s *sequence) add(n *node) {
	logged := s.taken
	found := s.find(n)
	for _, conv := range found {
		conv.cassette = conv.overHTTP && (conv.shape == exchange || conv.shape == reply) && s.inList || conv.cassette
		s.take(conv)
	}
	if len(found) > 0 || s.taken > logged || !n.IsObject() {
		return
	}
	if s.stream != nil {
		s.stream.others.unknownRecord(n) // such as a ping
		return
	}
	if conv := unknownExchange(n); conv != nil && s.inList {
		s.take(conv)
		return
	}
	if conv := cmp.Or(s.open, &s.unknown); len(conv.unread) < maxUnread && len(conv.suspects) <= maxSuspects {
		conv.unknownRecord(n)
	}
	if conv := s.missed(n); conv != nil && s.hasRuns && s.open == nil {
		s.emit(conv)
	} else if conv != nil && s.open == nil && len(s.withoutRun) < maxPending {
		s.withoutRun = append(s.withoutRun, conv)
	}
}

// missed returns the run that a record should have held, or nil for a log's own record.
func (s *sequence) missed(n *node) *conversation {
	conv := &conversation{shape: noRun, line: n.Line, metadata: s.identify(n)}
	failure := cmp.Or(n.Get("error"), n.Get("info").Get("error"), n.Get("result").Get("error"))
	isLog := n.Get("type", "_type", "event", "kind", "level", "summary", "progress") != nil || isHTTPRequest(n.Get("request"))
	if isLog && conv.task == "" && unknownCall(n) == "" && !slices.ContainsFunc(n.Kids, func(m node) bool { return holdsConversation(m.Key) }) {
		return nil
	}
	conv.describe(n, 0)
	if n.Get("info").Get("task").Get("actions").IsList() {
		conv.expect(n, nil)
	}
	if failure.IsSet() {
		conv.cannotRead(n, "this record holds no conversation, but an error: %s", excerpt(cmp.Or(failure.Get("message"), failure).Text()))
	} else {
		conv.cannotRead(n, "this record holds no conversation, though others beside it do")
	}
	return conv
}

func (s *sequence) take(conv *conversation) {
	if conv.shape == chunk {
		if s.stream != nil && s.stream.endsBefore(conv.chunk) {
			s.endStream()
		}
		if s.stream == nil {
			s.stream = &stream{line: conv.line, metadata: conv.metadata}
		}
		s.stream.add(conv.chunk)
		return
	}
	if s.partial != nil && s.partial.addChunk(conv) {
		return
	}
	if s.endStream(); conv.shape == reply && conv.format == formatGemini && conv.from == nil {
		s.partial = conv
	} else {
		s.takeWhole(conv)
	}
}

func (s *sequence) takeWhole(conv *conversation) {
	// Chat completions come one run a line; other responses in a row are one agent's turns.
	isPoll := conv.cassette || conv.id != "" && conv.id == s.polled
	if conv.shape == exchange && conv.pending != "" {
		s.polled = conv.id
	}
	joins := conv.shape == fragment || conv.shape == reply && !isPoll &&
		(s.open != nil || conv.task == "" && conv.from == nil && (s.inList || conv.format == formatAnthropic))
	if s.open != nil && (!joins || s.open.endsBefore(conv)) {
		s.endConversation()
	}
	switch {
	case joins && s.open == nil:
		if s.open, s.withoutRun = conv, nil; conv.summaryOnly {
			conv.summaryOnly = false
			conv.cannotRead(&node{Line: conv.line}, "this is only the session's result, without its calls; record with --output-format stream-json --verbose")
		}
		conv.unread, s.unknown.unread = append(s.unknown.unread, conv.unread...), nil
		conv.suspects, s.unknown.suspects = addSuspects(conv.suspects, s.unknown.suspects), nil
	case joins:
		s.open.follow(conv)
	default:
		s.hasRuns = true
		for _, missed := range s.withoutRun {
			s.emit(missed)
		}
		s.withoutRun, s.unknown.unread, s.unknown.suspects = nil, nil, nil
		s.emit(conv)
	}
}

// endsBefore reports whether the next piece is of another conversation.
func (conv *conversation) endsBefore(next *conversation) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(conv.task, next.task) || differ(conv.session, next.session)
}

// follow adds the next piece of a conversation. Later totals include earlier ones, and times add up.
func (conv *conversation) follow(next *conversation) {
	if conv.latency != nil && next.latency != nil {
		conv.latency = new(*conv.latency + *next.latency)
	}
	if (next.format == formatClaudeCode || next.format == formatCodex) && next.totals != nil {
		conv.totals, conv.preferTotals, conv.cost = next.totals, next.preferTotals, next.cost
	}
	conv.shape = fragment
	conv.extend(next)
}

func (s *sequence) endStream() {
	if stream := s.stream; stream != nil {
		s.stream = nil
		s.takeWhole(stream.reply())
	}
	if conv := s.partial; conv != nil {
		s.partial = nil
		s.takeWhole(conv)
	}
}

func (s *sequence) endConversation() {
	if conv := s.open; conv != nil {
		s.open = nil
		s.emit(conv)
	}
}

// damage notes a line that is not valid JSON, on the conversation that it interrupts.
func (s *sequence) damage(line int, fault error) {
	conv := cmp.Or(s.open, &s.unknown)
	conv.unread = append(conv.unread, fmt.Sprintf("line %d: %v", line, fault))
	s.unknown.line, s.damaged = line, true
}

func (s *sequence) end() {
	s.endStream()
	if s.damaged && s.open == nil && s.unknown.unread != nil {
		s.emit(&conversation{shape: noRun, line: s.unknown.line, unread: s.unknown.unread})
	}
	s.endConversation()
}
