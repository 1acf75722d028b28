package act

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"mime"
	"mime/quotedprintable"
	"net"
	"net/mail"
	"net/smtp"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

// mailer writes to a fixed address or, without one, acknowledges the requester.
type mailer struct {
	Host     string `yaml:"host"`
	Port     int    `yaml:"port"`
	TLS      string `yaml:"tls"`
	From     string `yaml:"from"`
	To       string `yaml:"to"`
	Username string `yaml:"username"`
	Password secret `yaml:"password_env"`
	Place    diag.Place

	from, to *mail.Address
	roots    *x509.CertPool // nil for the system's
}

func (m *mailer) validate() error {
	var errs diag.List
	var err error
	if m.Host == "" {
		errs.Add(m.Place.Errorf("`host` is missing; add the mail server's name"))
	}
	modes := []string{"starttls", "implicit", "none"}
	if m.TLS = cmp.Or(text.Fold(m.TLS), "starttls"); !slices.Contains(modes, m.TLS) {
		errs.Add(m.Place.Errorf("unknown `tls` mode %q%s", m.TLS, diag.Suggest(m.TLS, modes)))
	}
	m.Port = cmp.Or(m.Port, map[string]int{"starttls": 587, "implicit": 465, "none": 25}[m.TLS])
	if m.from, err = mail.ParseAddress(m.From); err != nil {
		errs.Add(m.Place.Errorf("`from` must be one mail address, such as support@example.com"))
	}
	if m.to, err = mail.ParseAddress(m.To); err != nil && m.To != "" {
		errs.Add(m.Place.Errorf("`to` must be one mail address; leave it out to write to the requester"))
	}
	if (m.Username != "") != m.Password.Set() {
		errs.Add(m.Place.Errorf("`username` and `password_env` are only valid together; set both or neither"))
	}
	return errs.Err()
}

func (m *mailer) secrets() []secret { return []secret{m.Password} }

func (m *mailer) send(ctx context.Context, _ web.Client, d Delivery) (string, error) {
	to, subject, body := m.to, d.headline(150), d.details(20_000)
	if to == nil {
		switch to, _ = mail.ParseAddress(d.Requester); {
		case to == nil:
			return "not sent: the item has no mail address to reply to", nil
		case d.Automatic || strings.EqualFold(to.Address, m.from.Address):
			return "not sent: a reply to a machine could start a loop", nil
		}
		// The sender may be forged, so the body is not echoed.
		subject = "Re: " + text.Excerpt(oneLine(cmp.Or(strings.TrimPrefix(d.Subject, "Re: "), "your request")), 150)
		body = "We have received your request and will get back to you.\n\nThis is an automatic message."
	}
	err := m.transmit(ctx, to.Address, m.compose(d, to.Address, subject, body))
	if reply, ok := errors.AsType[*textproto.Error](err); ok && reply.Code >= 500 {
		err = permanent{err}
	}
	return "accepted for " + to.Address, err
}

func (m *mailer) compose(d Delivery, to, subject, body string) []byte {
	var b bytes.Buffer
	header := func(name, value string) { fmt.Fprintf(&b, "%s: %s\r\n", name, value) }
	header("From", m.from.String())
	header("To", (&mail.Address{Address: to}).String())
	// Breaking "=?" keeps a reader from decoding text that only looks like an encoded word.
	header("Subject", strings.ReplaceAll(mime.BEncoding.Encode("utf-8", strings.ReplaceAll(subject, "=?", "=\u200b?")), "?= =?", "?=\r\n =?"))
	header("Date", time.Now().Format(time.RFC1123Z))
	header("Message-ID", "<"+d.Key+m.from.Address[strings.LastIndexByte(m.from.Address, '@'):]+">")
	if m.to == nil && d.Kind == "mail" && isMessageID(d.ID) {
		header("In-Reply-To", "<"+d.ID+">")
		header("References", "<"+d.ID+">")
	}
	header("Auto-Submitted", map[bool]string{true: "auto-replied", false: "auto-generated"}[m.to == nil])
	header("X-Auto-Response-Suppress", "All")
	header("MIME-Version", "1.0")
	header("Content-Type", "text/plain; charset=utf-8")
	header("Content-Transfer-Encoding", "quoted-printable\r\n")
	w := quotedprintable.NewWriter(&b)
	_, _ = w.Write([]byte(body)) // a buffer does not fail
	w.Close()
	return b.Bytes()
}

func isMessageID(s string) bool {
	return len(s) < 500 && strings.Contains(s, "@") && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' })
}

func (m *mailer) transmit(ctx context.Context, to string, message []byte) error {
	raw, err := new(net.Dialer).DialContext(ctx, "tcp", net.JoinHostPort(m.Host, strconv.Itoa(m.Port)))
	if err != nil {
		return err
	}
	defer raw.Close()
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	conn, secure := raw, &tls.Config{ServerName: m.Host, RootCAs: m.roots}
	if m.TLS == "implicit" {
		conn = tls.Client(raw, secure)
	}
	c, err := smtp.NewClient(conn, m.Host)
	if err != nil {
		return err
	}
	if m.TLS == "starttls" {
		if err := c.StartTLS(secure); err != nil {
			return fmt.Errorf("STARTTLS: %w", err)
		}
	}
	if m.Username != "" {
		if err := c.Auth(smtp.PlainAuth("", m.Username, m.Password.value(), m.Host)); err != nil {
			return fmt.Errorf("signing in: %w", err)
		}
	}
	if err := c.Mail(m.from.Address); err != nil {
		return err
	}
	// String quotes a local part that needs it.
	if err := c.Rcpt(strings.Trim((&mail.Address{Address: to}).String(), "<>")); err != nil {
		return err
	}
	w, err := c.Data()
	if err != nil {
		return err
	}
	_, err = w.Write(message)
	if err = cmp.Or(err, w.Close()); err == nil {
		_ = c.Quit() // the message is accepted whatever the farewell
	}
	return err
}
