package ingest

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// maxMessage is the size of the largest message, attachments included.
const maxMessage = 64 << 20

var (
	separatorLine  = pattern(`^From \S+ .*\d:\d\d`)
	escapedFrom    = pattern(`^>+From `)
	angleAddress   = pattern(`<([^<>\s]+@[^<>\s]+)>`)
	forwardSubject = pattern(`(?i)^\s*(\[[^\]]*\]\s*)?(fwd?|wg|tr|rv|enc)\s*:`)
	addressComment = pattern(`\s*\((\\.|[^()])*\)\s*`)
	deletesSpace   = pattern(`(?i)delsp="?yes`)
	replySubject   = pattern(`(?i)^(auto(matic|mated)?[ -]?(reply|response)|out of (the )?office|automatische antwort|réponse automatique|respuesta automática|risposta automatica|resposta automática|automatisch antwoord)\b`)
	machineSender  = pattern(`(?i)^(mailer-daemon|postmaster|(no|do[._-]?not)[._-]?reply[^@]*|bounces?([+-][^@]*)?)(@|$)`)
)

// readMail reads one message, or each message of an mbox.
func (r *reader) readMail(in *bufio.Reader, mbox bool) error {
	var raw []byte
	start := 1
	for number, atStart := 1, true; !r.stopped; {
		part, err := in.ReadSlice('\n')
		switch {
		case atStart && (mbox || number == 1) && bytes.HasPrefix(part, []byte("From ")) && (number == 1 || separatorLine().Match(part)):
			if len(bytes.TrimSpace(raw)) > 0 {
				r.takeMessage(raw, start)
			}
			raw, start = nil, number
		case atStart && mbox && escapedFrom().Match(part):
			raw = append(raw, part[1:]...)
		case len(raw) <= maxMessage:
			raw = append(raw, part...)
		}
		if atStart = err == nil; atStart {
			number++
		} else if errors.Is(err, io.EOF) {
			break
		} else if !errors.Is(err, bufio.ErrBufferFull) {
			return diag.File(r.name, err)
		}
	}
	if !mbox || len(raw) > 0 {
		r.takeMessage(raw, start)
	}
	return nil
}

func (r *reader) takeMessage(raw []byte, line int) {
	m, err := parseMessage(raw)
	if err != nil {
		r.notice(BadRecord, line, "%w", err)
		return
	}
	item := Item{
		Kind: Mail, ID: strings.Trim(m.GetHeader("Message-ID"), "<> \t"), Subject: m.subject(),
		Requester: sender(m), Body: m.body(0),
	}
	item.Automatic = isAutomatic(m, item.Requester)
	item.AutoReply = item.Automatic && isAutoReply(m, item.Subject, item.Requester)
	item.keepFields(r.Fields, func(_ int, name string) string {
		if name == "subject" {
			return "" // the item has it, decoded
		}
		return tidy(m.GetHeader(strings.ReplaceAll(name, "_", "-")))
	})
	var attached []string
	for _, part := range m.Root.DepthMatchAll(isAttached) {
		attached = append(attached, cmp.Or(part.FileName, part.ContentType))
	}
	if len(attached) > 0 {
		item.Metadata, _ = json.Marshal(map[string][]string{"attachments": attached}) // strings always encode
	}
	if m.unreadable != "" || item.Body == "" && len(attached) > 0 {
		item.Unreadable = cmp.Or(m.unreadable, "it has only attachments, or is encrypted")
	}
	if item.Body == "" && m.unreadable != "" {
		item.Body, item.gist = "(The text could not be read.)", fmt.Sprintf("%x", sha256.Sum256(raw))
	} else if item.Body == "" && len(attached) > 0 {
		item.Body = "Attached: " + strings.Join(attached, ", ")
	}
	if item.Text() == "" && item.Requester == "" {
		r.notice(BadRecord, line, "this message has no sender, subject or text")
		return
	}
	if item.ReceivedAt, err = m.Date(); m.GetHeader("Date") != "" && (err != nil || item.ReceivedAt.Year() > 2200) {
		if item.ReceivedAt, err = r.Dates.parse(m.GetHeader("Date")); err != nil {
			r.notice(Kept, line, "the time of arrival is taken as now: %w", err)
		}
	}
	switch {
	case m.unreadable != "":
		r.notice(Kept, line, "this message goes to a human, because %s", m.unreadable)
	case m.replaced:
		r.notice(Kept, line, "some characters are not in the encoding that this message declares, and were replaced")
	case m.guessed:
		r.notice(Kept, line, "this message does not name the encoding of its text, which is not UTF-8 and was read as Windows-1252")
	}
	item.ReceivedAt = item.ReceivedAt.UTC()
	r.emit(item, line)
}

func sender(m *message) string {
	for _, header := range []string{"From", "Sender", "Reply-To"} {
		if list, err := m.AddressList(header); err == nil && len(list) > 0 {
			return list[0].Address
		}
		if written := m.GetHeader(header); written != "" {
			return cmp.Or(address(written), address(addressComment().ReplaceAllString(written, "")), written)
		}
	}
	return ""
}

// address returns the address in "Name <address>", or "". The last one counts, since the name may pose as another.
func address(s string) string {
	if found := angleAddress().FindAllStringSubmatch(s, -1); found != nil {
		return found[len(found)-1][1]
	}
	return ""
}

// isAutomatic spots the mail that RFC 3834 says must get no automatic reply.
func isAutomatic(m *message, from string) bool {
	header := func(name string) string { return text.Fold(m.GetHeader(name)) }
	submitted, precedence, suppress := header("Auto-Submitted"), header("Precedence"), header("X-Auto-Response-Suppress")
	return submitted != "" && submitted != "no" ||
		precedence == "bulk" || precedence == "list" || precedence == "junk" || precedence == "auto_reply" ||
		strings.Contains(suppress, "all") || strings.Contains(suppress, "autoreply") ||
		header("List-Id")+header("List-Unsubscribe")+header("X-Autoreply")+header("X-Autorespond") != "" ||
		header("Return-Path") == "<>" || m.Root.ContentType == "multipart/report" || machineSender().MatchString(from)
}

// isAutoReply tells a machine's answer, such as a bounce or a read receipt, from a machine's alert.
// Exchange marks both as auto-generated, so the subject counts too.
func isAutoReply(m *message, subject, from string) bool {
	return strings.HasPrefix(text.Fold(m.GetHeader("Auto-Submitted")), "auto-replied") || text.Fold(m.GetHeader("Precedence")) == "auto_reply" ||
		m.GetHeader("X-Autoreply")+m.GetHeader("X-Autorespond") != "" || replySubject().MatchString(subject) ||
		m.Root.ContentType == "multipart/report" || strings.HasPrefix(text.Fold(from), "mailer-daemon")
}
