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
	emit   func(*talk)

	open    *talk   // the single messages so far
	stream  *stream // the chunks so far
	hasRuns bool    // records here are whole runs, so one that is not is missed
	blanks  []*talk // such records, until that is known
	strays  talk    // what was not understood before a conversation opened
	damaged bool
}

// maxBlanks bounds what is kept of a file in which nothing has been found.
const maxBlanks = 1000

func (s *sequence) add(n *node) {
	logged := s.logged
	found := s.find(n)
	for _, t := range found {
		t.cassette = t.overHTTP && t.shape == exchange && s.inList || t.cassette
		s.take(t)
	}
	if len(found) > 0 || s.logged > logged || !n.IsObject() {
		return
	}
	if s.stream != nil {
		return // such as a ping
	}
	if t := cmp.Or(s.open, &s.strays); len(t.unread) < maxUnread {
		t.stray(n)
	}
	if t := s.missed(n); t != nil && s.hasRuns && s.open == nil {
		s.emit(t)
	} else if t != nil && s.open == nil && len(s.blanks) < maxBlanks {
		s.blanks = append(s.blanks, t)
	}
}

// missed returns the run that a record should have held, or nil for a log's own record.
func (s *sequence) missed(n *node) *talk {
	t := &talk{shape: blank, line: n.Line, facts: s.identify(n)}
	failure := cmp.Or(n.Get("error"), n.Get("info").Get("error"), n.Get("result").Get("error"))
	isLog := n.Get("type", "_type", "event", "kind", "level", "summary", "progress") != nil || isHTTPRequest(n.Get("request"))
	if isLog && t.task == "" && unknownCall(n) == "" && !slices.ContainsFunc(n.Kids, func(m node) bool { return holdsConversation(m.Key) }) {
		return nil
	}
	t.describe(n, 0)
	t.tauBench(n)
	if failure.IsSet() {
		t.cannotRead(n, "this record holds no conversation, but an error: %s", brief(cmp.Or(failure.Get("message"), failure).Text()))
	} else {
		t.cannotRead(n, "this record holds no conversation, though others beside it do")
	}
	return t
}

func (s *sequence) take(t *talk) {
	if t.shape == chunk {
		if s.stream != nil && s.stream.endsBefore(t.chunk) {
			s.endStream()
		}
		if s.stream == nil {
			s.stream = &stream{line: t.line, facts: t.facts}
		}
		s.stream.add(t.chunk)
		return
	}
	s.endStream()
	// Chat completions come one run a line; other responses in a row are one agent's turns.
	joins := t.shape == fragment || t.shape == reply &&
		(s.open != nil || t.task == "" && t.from == nil && (s.inList || t.format == formatAnthropic))
	if s.open != nil && (!joins || s.open.endsBefore(t)) {
		s.endConversation()
	}
	switch {
	case joins && s.open == nil:
		if s.open, s.blanks = t, nil; t.sumsUp {
			t.sumsUp = false
			t.cannotRead(&node{Line: t.line}, "this is only the session's result, without its calls; record with --output-format stream-json --verbose")
		}
		t.unread, s.strays.unread = append(s.strays.unread, t.unread...), nil
	case joins:
		s.open.follow(t)
	default:
		s.hasRuns = true
		for _, missed := range s.blanks {
			s.emit(missed)
		}
		s.blanks, s.strays.unread = nil, nil
		s.emit(t)
	}
}

// endsBefore reports whether the next piece is of another conversation.
func (t *talk) endsBefore(next *talk) bool {
	differ := func(a, b string) bool { return a != "" && b != "" && a != b }
	return differ(t.task, next.task) || differ(t.session, next.session)
}

// follow adds the next piece of a conversation. Later totals include earlier ones, and times add up.
func (t *talk) follow(next *talk) {
	if t.latency != nil && next.latency != nil {
		t.latency = new(*t.latency + *next.latency)
	}
	if next.format == formatClaudeCode && next.totals != nil {
		t.totals, t.totalWins, t.cost = next.totals, next.totalWins, next.cost
	}
	t.shape = fragment
	t.extend(next)
}

func (s *sequence) endStream() {
	if stream := s.stream; stream != nil {
		s.stream = nil
		s.take(stream.reply())
	}
}

func (s *sequence) endConversation() {
	if t := s.open; t != nil {
		s.open = nil
		s.emit(t)
	}
}

// damage notes a line that is not valid JSON, on the conversation that it interrupts.
func (s *sequence) damage(line int, fault error) {
	t := cmp.Or(s.open, &s.strays)
	t.unread = append(t.unread, fmt.Sprintf("line %d: %v", line, fault))
	s.strays.line, s.damaged = line, true
}

func (s *sequence) end() {
	s.endStream()
	if s.damaged && s.open == nil && s.strays.unread != nil {
		s.emit(&talk{shape: blank, line: s.strays.line, unread: s.strays.unread})
	}
	s.endConversation()
}
