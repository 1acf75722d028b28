package transcript

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

type node = jsontree.Node

// conversation is a conversation, or a piece of one, as found in a record. It still
// points into the record; a builder copies what the run keeps.
type conversation struct {
	shape    shape
	format   string
	line     int
	events   []event
	usages   []usageRecord
	tools    []*node // lists of tool definitions
	unread   []string
	suspects []suspect
	metadata

	replyAt       int    // in an exchange, where the events of the reply start
	id, previous  string // a response's id, and that of the one it continues
	thread        string // the conversation that the provider keeps, which several requests name
	pending       string // says that the response has not finished, unless a later record completes it
	chunk         *node
	from          *node // the list that held its messages
	direct        bool  // that list is a member of the object being searched
	several       bool  // it is one of several under its key
	usageOnly     bool  // it adds to the usage of the cassette that holds it, and is no run of its own
	unfinished    bool  // a response of Gemini that gives no reason for its end, so that the next may continue it
	overHTTP      bool
	cassette      bool // it is one of a list of HTTP exchanges
	startsSession bool // it starts a session
	summaryOnly   bool // it closes a session of several turns, and says nothing of their calls
}

type shape uint8

const (
	history  shape = iota // a list of messages
	reply                 // a model's response
	exchange              // a request with its response
	fragment              // one message or event, of a conversation that goes on in the next record
	chunk                 // part of a streamed response
	noRun                 // a record that stands where a run should
)

// event is one thing that happened, whatever the format.
type event struct {
	kind     eventKind
	failed   bool   // of a result
	uniqueID bool   // a call that is the same call wherever its id appears
	counted  bool   // the usage of the request that made it is recorded, or there was no request
	subagent bool   // a subagent's text, which counts only where there is no other
	first    bool   // the first call of a message
	follows  bool   // a further call of the same message
	hosted   bool   // a call that the provider ran
	message  string // the id of the model's message, where that is spread over several records
	id       string
	name     string
	server   string
	value    *node // the content, the arguments or the result
	at       time.Time
}

type eventKind uint8

const (
	userText eventKind = iota
	modelText
	toolCall
	toolResult
	aborted // an error stopped the model, unless it goes on afterwards
)

// isOutput reports whether the model produced this.
func (e *event) isOutput() bool { return e.kind == modelText || e.kind == toolCall }

// signature recognises an output when a later request repeats it.
func (e *event) signature() string {
	if e.kind == toolCall && e.id != "" {
		return "call " + e.id + " " + e.name
	}
	return e.content()
}

// content recognises an output even if the client has given it another id.
func (e *event) content() string {
	if e.kind == toolCall {
		return callKey(e.name, arguments(e.value))
	}
	return "text " + strings.TrimSpace(contentText(e.value))
}

func (conv *conversation) outputs() (n int) {
	for i := range conv.events {
		if conv.events[i].isOutput() {
			n++
		}
	}
	return n
}

func (conv *conversation) has(kind eventKind) bool {
	return slices.ContainsFunc(conv.events, func(e event) bool { return e.kind == kind })
}

// lastOutput returns the index of the model's last output, or -1.
func lastOutput(events []event) int {
	i := len(events) - 1
	for i >= 0 && !events[i].isOutput() {
		i--
	}
	return i
}

func (conv *conversation) cannotRead(n *node, format string, args ...any) {
	if len(conv.unread) < maxUnread {
		conv.unread = append(conv.unread, atLine(n, format, args...))
	}
}

func atLine(n *node, format string, args ...any) string {
	return fmt.Sprintf("line %d: ", n.Line) + fmt.Sprintf(format, args...)
}

// extend puts what other holds after conv's own.
func (conv *conversation) extend(other *conversation) {
	conv.events = append(conv.events, other.events...)
	conv.mergeDetails(other)
}

// mergeDetails takes all from other but its events.
func (conv *conversation) mergeDetails(other *conversation) {
	conv.usages = append(conv.usages, other.usages...)
	conv.tools = append(conv.tools, other.tools...)
	conv.unread = append(conv.unread, other.unread...)
	conv.suspects = addSuspects(conv.suspects, other.suspects)
	conv.thread = cmp.Or(conv.thread, other.thread)
	conv.setFormat(other.format)
	conv.merge(other.metadata)
	conv.overHTTP = conv.overHTTP || other.overHTTP
	if other.id != "" {
		if conv.pending != "" && conv.id != other.id {
			conv.unread = append(conv.unread, conv.pending)
		}
		conv.id, conv.pending = other.id, other.pending
	}
}

// answer makes an exchange of a request and its reply.
func (conv *conversation) answer(r *conversation) {
	if conv.shape != exchange {
		conv.shape, conv.replyAt = exchange, len(conv.events)
		for i := range conv.events {
			// Text in a request may be an example, which has no usage of its own.
			conv.events[i].counted = conv.events[i].counted || conv.events[i].kind == modelText
		}
	}
	conv.extend(r)
}
