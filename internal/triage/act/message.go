// Package act delivers routed actions to their destinations.
package act

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/text"
)

// Message is all that a destination is told. It is also the line in an outbox and the body of a webhook.
type Message struct {
	Format     int       `json:"format"`
	Key        string    `json:"idempotency_key"` // the same on every attempt
	Action     string    `json:"action"`
	ID         string    `json:"id"`
	Kind       string    `json:"kind"`
	Subject    string    `json:"subject"`
	Body       string    `json:"body"`
	Requester  string    `json:"requester"`
	Automatic  bool      `json:"automatic"` // sent by a machine, so it must get no reply
	Source     string    `json:"source"`
	URL        string    `json:"url,omitempty"` // of the item, in the system that it came from
	Category   string    `json:"category"`
	Score      int       `json:"score"`
	Priority   int       `json:"priority"`
	Due        time.Time `json:"sla_due,omitzero"`
	NeedsHuman bool      `json:"needs_human"`
	HumanWhy   string    `json:"needs_human_why,omitempty"`
	Reasons    []string  `json:"reasons"`
}

// MessageFormat is the version of Message.
const MessageFormat = 1

// Delivery is one attempt to send a message.
type Delivery struct {
	Message
	Recorded time.Time // when the action was first recorded
	Repeat   bool      // an earlier attempt may have arrived
}

// headline is one line of at most n characters.
func (m Message) headline(n int) string {
	about := text.Excerpt(cmp.Or(m.Subject, m.Body, m.ID), 4*n)
	return text.Excerpt(oneLine(fmt.Sprintf("[P%d %s] %s", m.Priority, m.Category, about)), n)
}

// details is the decision and the start of the item, as plain text of at most n characters.
func (m Message) details(n int) string {
	var b strings.Builder
	row := func(name, value string) {
		if value != "" {
			fmt.Fprintf(&b, "%s: %s\n", name, text.Excerpt(oneLine(value), 500))
		}
	}
	row("Item", m.ID)
	row("Subject", m.Subject)
	row("From", m.Requester)
	row("Score", fmt.Sprintf("%d (%s)", m.Score, strings.Join(m.Reasons, "; ")))
	if !m.Due.IsZero() {
		row("Due", m.Due.UTC().Format("2006-01-02 15:04 MST"))
	}
	if m.NeedsHuman {
		row("Needs a human", cmp.Or(m.HumanWhy, "yes"))
	}
	return text.Excerpt(strings.TrimSpace(b.String()+"\n"+m.Body), n)
}

func oneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return r <= ' ' || r == 0x7f || r == 0x85 || r == 0x2028 || r == 0x2029 }), " ")
}

// unlinked puts a zero-width space into mentions and references, which then look the same and do nothing.
func unlinked(s string) string {
	return strings.NewReplacer("@", "@\u200b", "#", "#\u200b", "GH-", "GH-\u200b", "gh-", "gh-\u200b", "://", ":\u200b//").Replace(s)
}
