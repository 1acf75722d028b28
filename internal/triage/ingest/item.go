// Package ingest turns tickets, mail and logs into items to triage.
package ingest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// The kinds of item.
const (
	Ticket = "ticket"
	Mail   = "mail"
	Log    = "log"
)

// Item is one thing that may need someone's attention.
type Item struct {
	ID         string            `json:"id"`
	Kind       string            `json:"kind"`
	Subject    string            `json:"subject"`
	Body       string            `json:"body"`
	Requester  string            `json:"requester"`
	URL        string            `json:"url,omitempty"`
	ReceivedAt time.Time         `json:"received_at,omitzero"`
	Automatic  bool              `json:"automatic,omitempty"`  // sent by a machine, so it must get no reply
	AutoReply  bool              `json:"auto_reply,omitempty"` // a machine's answer to a mail, such as an out-of-office reply
	Unreadable string            `json:"unreadable,omitempty"` // why the text could not be read; such an item goes to a human
	Fields     map[string]string `json:"fields,omitempty"`     // those of Options.Fields that the item's record or headers have
	Metadata   json.RawMessage   `json:"metadata,omitempty"`
	Source     diag.Place        `json:"source,omitzero"`

	gist string // replaces the text in Fingerprint: the part of a log record that stays the same through a storm, or a digest of unreadable mail
}

// Text is what gets classified: the text that the gate makes of a case with this subject and body.
func (i Item) Text() string {
	subject, body := strings.TrimSpace(i.Subject), strings.TrimSpace(i.Body)
	if subject == body {
		return body
	}
	return strings.TrimSpace(subject + "\n" + body)
}

// Field returns a value for the rules: from the item's record or headers, else its metadata, else the item itself.
func (i *Item) Field(name string) string {
	if value := cmp.Or(i.Fields[name], jsonFields(string(i.Metadata)).byKey(strings.TrimPrefix(name, "metadata."))); value != "" {
		return value
	}
	switch name {
	case "automatic":
		return strconv.FormatBool(i.Automatic)
	case "auto_reply":
		return strconv.FormatBool(i.AutoReply)
	case "kind":
		return cmp.Or(i.Kind, Ticket)
	case "source":
		return i.Source.File
	case "requester":
		return i.Requester
	case "subject":
		return i.Subject
	}
	return ""
}

// keepFields stores the named values that are not empty.
func (i *Item) keepFields(names []string, lookUp func(n int, name string) string) {
	for n, name := range names {
		if value := lookUp(n, name); value != "" {
			if i.Fields == nil {
				i.Fields = map[string]string{}
			}
			i.Fields[name] = value
		}
	}
}

var replyPrefixes = pattern(`(?i)^(\s*(re|fwd?|aw|wg|tr|rv|sv)\s*:)+`)

// Fingerprint is the same for copies of an item. The id plays no part: two
// systems use the same ids, and a re-sent copy gets a new one.
func (i Item) Fingerprint() string {
	said := i.gist
	if said == "" {
		said = Item{Subject: replyPrefixes().ReplaceAllString(i.Subject, ""), Body: i.Body}.Text()
	}
	sum := sha256.Sum256([]byte(strings.ToLower(i.Requester + "\x00" + text.OneLine(said))))
	return hex.EncodeToString(sum[:16])
}

// pattern compiles an expression when it is first used.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

// tidy makes text valid, with LF line ends and no outer spaces.
func tidy(s string) string {
	s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\x00", "")
	return strings.TrimSpace(strings.ToValidUTF8(s, "\ufffd"))
}
