package ingest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/jhillyerd/enmime/v2"

	"github.com/evalgate/evalgate/internal/text"
)

// message is a parsed mail whose text is still in its own encoding.
type message struct {
	*enmime.Envelope
	guessed    bool   // some text was read in an encoding that the message does not name
	replaced   bool   // some bytes were not in the encoding that it names
	unreadable string // why some of the text could not be read
}

func parseMessage(raw []byte) (*message, error) {
	if len(raw) > maxMessage {
		return nil, fmt.Errorf("this message is over the limit of %d MiB", maxMessage>>20)
	}
	raw = bytes.TrimLeft(raw, " \t\r\n")
	if !mailHeaders().Match(raw[:min(len(raw), 256<<10)]) {
		return nil, errors.New("not a mail message: it has no From, To, Subject or Date header")
	}
	m, err := partParser().ReadEnvelope(bytes.NewReader(raw))
	if err != nil {
		return nil, fmt.Errorf("this message is damaged: %s", text.Excerpt(err.Error(), 200))
	}
	parsed := &message{Envelope: m}
	return parsed, parsed.split(m.Root, raw, 0, new(0))
}

func isAttached(p *enmime.Part) bool {
	return p.Disposition == "attachment" || p.ContentType == "application/octet-stream" || p.Parent == nil && p.FirstChild == nil && !isText(p)
}

// shown returns the text that a mail program shows of a part: one of its alternatives, or all of its pieces.
func (m *message) shown(p *enmime.Part) string {
	if p.FirstChild == nil {
		if isAttached(p) || !isText(p) {
			return ""
		}
		if transferFailed(p) {
			m.unreadable = "its Content-Transfer-Encoding is wrong or unknown"
			if !utf8.Valid(p.Content) || !strings.EqualFold(p.Header.Get("Content-Transfer-Encoding"), "base64") {
				return ""
			}
		}
		said := m.decode(p.Content, p)
		if p.ContentType == "text/html" {
			return htmlText(said)
		}
		return tidy(said)
	}
	var pieces []string
	for child := p.FirstChild; child != nil; child = child.NextSibling {
		said := m.shown(child)
		if said != "" && p.ContentType == "multipart/alternative" && child.ContentType == "text/plain" {
			return said
		} else if said != "" {
			pieces = append(pieces, said)
		}
	}
	if p.ContentType == "multipart/alternative" {
		return cmp.Or(pieces...)
	}
	return strings.Join(pieces, "\n\n")
}

func isText(p *enmime.Part) bool {
	return p.ContentType == "text/plain" || p.ContentType == "text/html" || p.Parent == nil && strings.HasPrefix(p.ContentType, "text/")
}

// body returns what the sender wrote, followed by what they forwarded.
func (m *message) body(depth int) string {
	forward := forwardSubject().MatchString(m.GetHeader("Subject"))
	body := ownWords(m.shown(m.Root), forward)
	// RFC 3676: with delsp, a space before a line end marks a break that may fall within a word.
	if deletesSpace().MatchString(m.firstText().Header.Get("Content-Type")) {
		body = strings.ReplaceAll(body, " \n", "")
	}
	enclosed := m.Root.DepthMatchFirst(func(p *enmime.Part) bool { return p.ContentType == "message/rfc822" })
	if enclosed != nil && (forward || body == "") && depth < maxForwards {
		if inner, err := parseMessage(enclosed.Content); err == nil {
			body = tidy(body + "\n\n" + inner.subject() + "\n" + inner.body(depth+1))
			m.guessed, m.replaced, m.unreadable = m.guessed || inner.guessed, m.replaced || inner.replaced, cmp.Or(m.unreadable, inner.unreadable)
		}
	}
	return body
}

// subject reads bare 8-bit characters in the encoding of the text, as mail programs do.
func (m *message) subject() string {
	subject := m.GetHeader("Subject")
	if encodedWord().MatchString(subject) {
		m.unreadable = "its subject is in an unknown encoding"
	}
	if !utf8.ValidString(subject) || charsetEscape().MatchString(subject) {
		subject = m.decode([]byte(subject), m.firstText())
	}
	return text.OneLine(subject)
}

func (m *message) firstText() *enmime.Part { return cmp.Or(m.Root.DepthMatchFirst(isText), m.Root) }
