package act

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http/httptest"
	"net/mail"
	"net/textproto"
	"strings"
	"testing"
)

// serveSMTP answers RCPT with the given line, and passes on each message. secure may be nil.
// Like Microsoft 365 it has no AUTH PLAIN, and like Google's relay it refuses `EHLO localhost`.
func serveSMTP(t *testing.T, toRecipient string, secure *tls.Config, implicit bool) (string, chan string) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	seen := make(chan string, 10)
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if implicit {
				conn = tls.Server(conn, secure)
			}
			in := textproto.NewReader(bufio.NewReader(conn))
			fmt.Fprint(conn, "220 ready\r\n")
			for line, err := in.ReadLine(); err == nil; line, err = in.ReadLine() {
				if line == "STARTTLS" && secure != nil {
					fmt.Fprint(conn, "220 go on\r\n")
					conn = tls.Server(conn, secure)
					in = textproto.NewReader(bufio.NewReader(conn))
					continue
				}
				reply := map[string]string{"RCPT": toRecipient, "QUIT": "221 bye", "STAR": "502 no", "AUTH": "504 unknown mechanism"}[line[:min(4, len(line))]]
				switch {
				case line == "EHLO localhost":
					reply = "421 say who you are"
				case strings.HasPrefix(line, "EHLO"):
					reply = "250-hello\r\n" + map[bool]string{true: "250-STARTTLS\r\n"}[secure != nil] + "250 AUTH NTLM LOGIN XOAUTH2"
				case line == "AUTH LOGIN":
					fmt.Fprint(conn, "334 VXNlcm5hbWU6\r\n")
					user, _ := in.ReadLine()
					fmt.Fprint(conn, "334 UGFzc3dvcmQ6\r\n")
					password, _ := in.ReadLine()
					reply = map[bool]string{true: "235 in", false: "535 wrong"}[user == "dQ==" && password == base64.StdEncoding.EncodeToString([]byte(plainSecret))]
				}
				if line == "DATA" {
					fmt.Fprint(conn, "354 go on\r\n")
					message, _ := in.ReadDotBytes()
					seen <- string(message)
				}
				fmt.Fprint(conn, cmp.Or(reply, "250 ok")+"\r\n")
			}
			conn.Close()
		}
	}()
	return fmt.Sprintf("host: 127.0.0.1, port: %d, from: desk@example.com", listener.Addr().(*net.TCPAddr).Port), seen
}

func TestMailHasOnlyOurHeaders(t *testing.T) {
	server, seen := serveSMTP(t, "250 ok", nil, false)
	for more, submitted := range map[string]string{"": "auto-replied", ", to: team@example.com, username: u, password_env: SECRET": "auto-generated"} {
		send(t, routed(t, "smtp: {tls: none, "+server+more+"}"), delivery())
		m, err := mail.ReadMessage(strings.NewReader(<-seen))
		if err != nil {
			t.Fatal(err)
		}
		subject, _ := new(mime.WordDecoder).DecodeHeader(m.Header.Get("Subject"))
		body, _ := io.ReadAll(m.Body)
		if m.Header.Get("Bcc") != "" || m.Header.Get("Auto-Submitted") != submitted || m.Header.Get("Message-ID") != "<k1@example.com>" ||
			!strings.Contains(subject, "@octocat") || strings.Contains(string(body), "octocat") != (more != "") {
			t.Errorf("got %v", m.Header)
		}
	}
}

func TestNoReplyGoesToAMachine(t *testing.T) {
	server, seen := serveSMTP(t, "250 ok", nil, false)
	for requester, automatic := range map[string]bool{"a@example.com": true, "Desk@example.com": false, "20": false, "a@example.com\r\nRCPT TO:<b@example.com>": false} {
		d := delivery()
		d.Requester, d.Automatic = requester, automatic
		if receipt := send(t, routed(t, "smtp: {tls: none, "+server+"}"), d); !strings.HasPrefix(receipt, "not sent") || len(seen) > 0 {
			t.Errorf("%q: %s", requester, receipt)
		}
	}
}

func TestMailFailures(t *testing.T) {
	for _, c := range []struct {
		tls, reply string
		temporary  bool
	}{{"none", "451 later", true}, {"none", "550 unknown", false}, {"starttls", "250 ok", false}, {"none, username: other, password_env: SECRET", "250 ok", false}} {
		server, seen := serveSMTP(t, c.reply, nil, false)
		if _, f := routed(t, "smtp: {tls: "+c.tls+", "+server+"}").Send(t.Context(), delivery()); f == nil || f.Temporary != c.temporary || len(seen) > 0 {
			t.Errorf("%+v gave %+v", c, f)
		}
	}
}

func TestMailOverTLSChecksTheCertificate(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	defer lender.Close()
	for _, mode := range []string{"starttls", "implicit"} {
		server, seen := serveSMTP(t, "250 ok", lender.TLS, mode == "implicit")
		routes := routed(t, "smtp: {username: u, password_env: SECRET, tls: "+mode+", "+server+"}")
		if _, f := routes.Send(t.Context(), delivery()); f == nil || !strings.Contains(f.Cause, "certificate") {
			t.Errorf("%s with an unknown certificate gave %+v", mode, f)
		}
		m := routes.byAction["page_oncall"].to.(*mailer)
		m.roots = x509.NewCertPool()
		m.roots.AddCert(lender.Certificate())
		if send(t, routes, delivery()); len(seen) != 1 {
			t.Errorf("%s delivered %d messages", mode, len(seen))
		}
	}
}
