package transcript

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

type node = jsontree.Node

// talk is a conversation, or a piece of one, as found in a record. It still
// points into the record; a builder copies what the run keeps.
type talk struct {
	shape  shape
	format string
	line   int
	events []event
	bills  []bill
	tools  []*node // lists of tool definitions
	unread []string
	facts

	replyAt      int    // in an exchange, where the events of the reply start
	id, previous string // a response's id, and that of the one it continues
	chunk        *node
	from         *node // the list that held its messages
	direct       bool  // that list is a member of the object being searched
	several      bool  // it is one of several under its key
	overHTTP     bool
	cassette     bool // it is one of a list of HTTP exchanges
	opens        bool // it starts a session
	sumsUp       bool // it closes a session of several turns, and says nothing of their calls
}

type shape uint8

const (
	history  shape = iota // a list of messages
	reply                 // a model's response
	exchange              // a request with its response
	fragment              // one message or event, of a conversation that goes on in the next record
	chunk                 // part of a streamed response
	blank                 // a record that stands where a run should
)

// event is one thing that happened, whatever the format.
type event struct {
	kind    eventKind
	failed  bool // of a result
	once    bool // a call that is the same call wherever its id appears
	metered bool // the usage of the request that made it is recorded, or not owed
	aside   bool // a subagent's text, which counts only where there is no other
	id      string
	name    string
	server  string
	value   *node // the content, the arguments or the result
	at      time.Time
}

type eventKind uint8

const (
	asked eventKind = iota
	said
	called
	returned
	halted // an error stopped the model, unless it acts again
)

// isAct reports whether the model did this.
func (e *event) isAct() bool { return e.kind == said || e.kind == called }

// signature recognises an act when a later request repeats it.
func (e *event) signature() string {
	if e.kind == called {
		return "call " + e.id + " " + e.name
	}
	return "text " + strings.TrimSpace(contentText(e.value))
}

func (t *talk) acts() (n int) {
	for i := range t.events {
		if t.events[i].isAct() {
			n++
		}
	}
	return n
}

func (t *talk) has(kind eventKind) bool {
	return slices.ContainsFunc(t.events, func(e event) bool { return e.kind == kind })
}

// lastAct returns the index of the model's last act, or -1.
func lastAct(events []event) int {
	i := len(events) - 1
	for i >= 0 && !events[i].isAct() {
		i--
	}
	return i
}

func (t *talk) cannotRead(n *node, format string, args ...any) {
	if len(t.unread) < maxUnread {
		t.unread = append(t.unread, atLine(n, format, args...))
	}
}

func atLine(n *node, format string, args ...any) string {
	return fmt.Sprintf("line %d: ", n.Line) + fmt.Sprintf(format, args...)
}

// extend puts what other holds after t's own.
func (t *talk) extend(other *talk) {
	t.events = append(t.events, other.events...)
	t.learn(other)
}

// learn takes all from other but its events.
func (t *talk) learn(other *talk) {
	t.bills = append(t.bills, other.bills...)
	t.tools = append(t.tools, other.tools...)
	t.unread = append(t.unread, other.unread...)
	t.recognise(other.format)
	t.merge(other.facts)
	t.overHTTP = t.overHTTP || other.overHTTP
	if other.id != "" {
		t.id = other.id
	}
}

// answer makes an exchange of a request and its reply.
func (t *talk) answer(r *talk) {
	if t.shape != exchange {
		t.shape, t.replyAt = exchange, len(t.events)
		for i := range t.events {
			// Text in a request may be an example, which no request paid for.
			t.events[i].metered = t.events[i].metered || t.events[i].kind == said
		}
	}
	t.extend(r)
}

// The formats, as Run.Format names them.
const (
	formatChat       = "openai-chat"
	formatResponses  = "openai-responses"
	formatAnthropic  = "anthropic-messages"
	formatClaudeCode = "claude-code"
	formatOpenHands  = "openhands"
	formatTau        = "tau-bench"
	formatATIF       = "atif"
	formatMCP        = "mcp"
	formatOTel       = "otel"
)

// recognise notes evidence of a format. The most particular one stands.
func (t *talk) recognise(format string) {
	order := []string{"", formatChat, formatResponses, formatAnthropic, formatClaudeCode, formatOpenHands, formatTau, formatATIF}
	if format != t.format && slices.Index(order, format) > slices.Index(order, t.format) {
		t.format = format
	}
}
