package act

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/mail"
	"net/textproto"
	"slices"
	"strings"
	"time"
	"unicode"

	gomail "github.com/wneessen/go-mail"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

// mailer writes to a fixed address or, without one, acknowledges the requester.
type mailer struct {
	Host     string `yaml:"host"`
	Port     int    `yaml:"port"`
	TLS      string `yaml:"tls"`
	Helo     string `yaml:"helo"`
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
	if strings.ContainsFunc(m.Helo, unicode.IsSpace) {
		errs.Add(m.Place.Errorf("`helo` must be a host name, such as triage.example.com"))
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
	message, err := m.compose(d, to, subject, body)
	if err != nil {
		return "", permanent{err}
	}
	if err = m.transmit(ctx, message); message.IsDelivered() { // whatever went wrong afterwards
		return "accepted for " + to.Address, nil
	}
	refused, inMessage := errors.AsType[*gomail.SendError](err)
	reply, inSession := errors.AsType[*textproto.Error](err)
	// The library has no error value for a server that lacks STARTTLS or AUTH.
	unsupported := strings.Contains(err.Error(), "does not support") || errors.Is(err, gomail.ErrNoSupportedAuthDiscovered)
	if inMessage && refused.ErrorCode() >= 500 || inSession && reply.Code >= 500 || unsupported {
		err = permanent{err}
	}
	return "", err
}

func (m *mailer) domain() string {
	return m.from.Address[strings.LastIndexByte(m.from.Address, '@')+1:]
}

func (m *mailer) compose(d Delivery, to *mail.Address, subject, body string) (*gomail.Msg, error) {
	message := gomail.NewMsg(gomail.WithNoDefaultUserAgent())
	// Breaking "=?" keeps a reader from decoding text that only looks like an encoded word.
	message.Subject(strings.ReplaceAll(subject, "=?", "=\u200b?"))
	message.SetMessageIDWithValue(d.Key + "@" + m.domain())
	if m.to == nil && d.Kind == "mail" && isMessageID(d.ID) {
		message.SetGenHeader(gomail.HeaderInReplyTo, "<"+d.ID+">")
		message.SetGenHeader(gomail.HeaderReferences, "<"+d.ID+">")
	}
	message.SetGenHeader("Auto-Submitted", map[bool]string{true: "auto-replied", false: "auto-generated"}[m.to == nil])
	message.SetGenHeader(gomail.HeaderXAutoResponseSuppress, "All")
	message.SetBodyString(gomail.TypeTextPlain, body)
	return message, errors.Join(message.From(m.from.String()), message.To((&mail.Address{Address: to.Address}).String()))
}

func isMessageID(s string) bool {
	return len(s) < 500 && strings.Contains(s, "@") && !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' || r == '>' })
}

func (m *mailer) transmit(ctx context.Context, message *gomail.Msg) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	secure := &tls.Config{ServerName: m.Host, RootCAs: m.roots}
	// The library neither heeds ctx once connected, nor closes the connection when signing in fails.
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		if context.AfterFunc(ctx, func() { conn.Close() }); m.TLS == "implicit" {
			return tls.Client(conn, secure), nil
		}
		return conn, nil
	}
	options := []gomail.Option{
		gomail.WithPort(m.Port), gomail.WithDialContextFunc(dial), gomail.WithTimeout(time.Hour), gomail.WithHELO(cmp.Or(m.Helo, m.domain())),
		gomail.WithTLSConfig(secure), gomail.WithoutNoop(), gomail.WithoutRset(),
	}
	if m.TLS != "starttls" {
		options = append(options, gomail.WithTLSPolicy(gomail.NoTLS))
	}
	if m.Username != "" {
		options = append(options, gomail.WithUsername(m.Username), gomail.WithPassword(m.Password.value()),
			gomail.WithOpportunisticSMTPAuth(gomail.SMTPAuthPlain, gomail.SMTPAuthLogin))
	}
	client, err := gomail.NewClient(m.Host, options...)
	if err != nil {
		return permanent{err}
	}
	return client.DialAndSendWithContext(ctx, message)
}
