package ingest

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"
)

const head = "From: A <a@example.com>\nDate: Thu, 5 Mar 2026 10:15:00 +0100\nMessage-ID: <m1@example.com>\n"

func body(i Item) string { return i.Body }

func TestHistoryAndSignaturesAreDropped(t *testing.T) {
	for _, rest := range []string{
		"On Thu, 5 Mar 2026 at 09:00, B <b@example.com> wrote:\n> Outage\n>\n> More",
		"On Thu, 5 Mar 2026 at 09:00, B <\nb@example.com> wrote:\n\n> Outage",
		"Am 05.03.2026 um 09:00 schrieb B <b@example.com>:\n> Outage",
		"Le 5 mars 2026 à 09:00, B a écrit :\n> Outage",
		"2026/3/5 B <b@example.com>:\n> Outage",
		"--- On Thu, 3/5/26, b@example.com wrote:\n\nOutage",
		"-----Original Message-----\nFrom: B\n\nOutage",
		"________________________________\nFrom: B\nSent: Thursday\nTo: A\nSubject: x\n\nOutage",
		"> Outage",
		"-- \nA\nOutage Response Team. We never sleep.",
		"--\nA\nSecurity Officer",
		"Sent from my iPhone",
		"This email and any files with it are confidential. Report any breach.",
	} {
		same(t, rest, read(t, "m.eml", head+"Subject: Re: x\n\nIt works now.\n\n"+rest).each(body), []string{"It works now."})
	}
}

func TestTheSendersWordsAreKept(t *testing.T) {
	const forwarded = "---------- Forwarded message ---------\nFrom: B <b@example.com>\nDate: Thu\nSubject: x\nTo: A\n\nThe site is down\n\nOn 4 March, A wrote:\n> Old"
	for mail, want := range map[string]string{
		"\nOn 5 March 2026, B wrote:\n> Which region?\nEurope\n> Since when?\nNoon":              "Europe\nNoon",
		"\nThanks!\nHello\nThanks\nThe site is still down for all of us.":                        "Thanks!\nHello\nThanks\nThe site is still down for all of us.",
		"\nA refund, please.\n\nKind regards,\nA\nHead of Security\n+1 555 0100":                 "A refund, please.\n\nKind regards,\nA",
		"\nOn 5 March the job wrote:\nout of memory":                                             "On 5 March the job wrote:\nout of memory",
		"\nFrom: the office\nwe cannot sign in":                                                  "From: the office\nwe cannot sign in",
		"\n> The site is down":                                                                   "The site is down",
		"Subject: Fwd: x\n\n" + forwarded:                                                        "The site is down",
		"Subject: Fwd: x\n\nSee below\n\n" + forwarded:                                           "See below\n\nThe site is down",
		"Subject: FW: x\n\nFYI\n\nFrom: B\nSent: Thu\nTo: A\n\nThe site is down":                 "FYI\n\nThe site is down",
		"\nBegin forwarded message:\n\n> From: B\n> Subject: x\n>\n> The site is down":           "The site is down",
		"Content-Type: text/plain; charset=windows-1252\n\n\x93caf\xe9\x94":                      "“café”",
		"Content-Type: text/plain; charset=utf-8\nContent-Transfer-Encoding: base64\n\n5pel5pys": "日本",
		"Content-Type: text/html\n\n<style>p{}</style><p>It is <b>do</b>wn&nbsp;&amp;\nout</p><div>On 5 March, B wrote:</div><blockquote><p>Old</p></blockquote>": "It is down & out",
		"Subject: Fwd: x\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: message/rfc822\n\nSubject: Alarm\n\nThe site is down\n--b--":            "Alarm\nThe site is down",
	} {
		same(t, mail, read(t, "m.eml", head+mail).each(body), []string{want})
	}
}

func TestMbox(t *testing.T) {
	const separator = "From a@example.com Thu Mar  5 09:15:00 2026\n"
	r := read(t, "in.mbox", separator+head+"\nOne\n>From here\nFrom there\n\n"+separator+"no headers\n\n"+separator+"From: =?utf-8?q?B=C3=A9?= <b@example.com>\n\nTwo\n")
	same(t, "items", r.each(func(i Item) string {
		return strings.Join([]string{i.ID, i.Requester, i.ReceivedAt.Format("15:04"), i.Body}, "|")
	}),
		[]string{"m1@example.com|a@example.com|09:15|One\nFrom here\nFrom there", "in.mbox:13|b@example.com|00:00|Two"})
	same(t, "notices", places(r.notices), []string{"in.mbox:10"})
}

func TestMailFromMachinesIsMarked(t *testing.T) {
	for header, want := range map[string]bool{
		head + "Auto-Submitted: auto-replied": true, head + "Precedence: bulk": true, head + "List-Id: <x>": true, head + "Return-Path: <>": true,
		"From: MAILER-DAEMON@example.com": true, "From: no-reply@example.com": true, head + "Auto-Submitted: no": false,
	} {
		same(t, header, read(t, "m.eml", header+"\n\nText").items[0].Automatic, want)
	}
}

// A bounce or a receipt quotes the subject of an outage, and must not page as an alert does.
func TestAnswersOfMachinesAreNoAlerts(t *testing.T) {
	const report = "Content-Type: multipart/report; boundary=b; report-type=%s\n\n--b\n\nThe site is down\n--b--"
	for mail, want := range map[string]bool{
		head + "Auto-Submitted: auto-generated (failure)\n" + fmt.Sprintf(report, "delivery-status"):      true,
		head + fmt.Sprintf(report, "disposition-notification"):                                            true,
		"From: MAILER-DAEMON@example.com\n\nThe site is down":                                             true,
		"From: no-reply@example.com\nAuto-Submitted: auto-generated\nReturn-Path: <>\n\nThe site is down": false,
	} {
		same(t, mail, read(t, "m.eml", mail).items[0].AutoReply, want)
	}
}

func TestMailOfTooManyPartsIsSkipped(t *testing.T) {
	for _, boundary := range []string{"boundary=\"b 1\"", "boundary*0=b; boundary*1=\" 1\"", "x=" + strings.Repeat("y", 2000) + "; boundary=\"b 1\""} {
		for parts, items := range map[int]int{maxParts: 1, maxParts + 1: 0} {
			r := read(t, "m.eml", head+"Content-Type: multipart/mixed;\r\n "+boundary+"\r\n\r\n"+strings.Repeat("--b 1 \r\n\r\nText\r\n", parts)+"--b 1--")
			same(t, "items and notices", []int{len(r.items), len(r.notices)}, []int{items, 1 - items})
		}
	}
	for depth, items := range map[int]int{maxNesting: 1, maxNesting + 1: 0} {
		mail := head
		for i := range depth {
			mail += fmt.Sprintf("Content-Type: multipart/mixed; boundary=b%03d\n\n--b%03[1]d\n", i)
		}
		same(t, "nested", len(read(t, "m.eml", mail+"\nText").items), items)
	}
}

func TestMailEncodings(t *testing.T) {
	const english = "The payment page has been down since this morning and none of our customers can check out of the shop, nor of the "
	for mail, want := range map[string]struct {
		body    string
		notices int
	}{
		"Content-Type: text/plain; charset=us-ascii\n\ncafé":                            {"café", 0},
		"Content-Type: text/plain; charset=ISO-8859-1\n\ncafé":                          {"café", 0},
		"Content-Type: text/html\n\n<p>" + english + "café":                             {english + "café", 0},
		"Content-Transfer-Encoding: quoted-printable\n\ncaf=C3=A9":                      {"café", 0},
		"Content-Type: multipart/mixed; boundary=b\n\n--b\n\ncafé\n--b--":               {"café", 0},
		"Content-Type: text/html\n\n<meta charset=koi8-r>\xc4\xc1":                      {"да", 0},
		"Content-Type: text/plain; charset=utf-7\n\ncaf+AOk-":                           {"café", 0},
		"Content-Type: text/plain; charset=utf-16\n\n\xfe\xff\x00\xe9":                  {"é", 0},
		"Content-Type: text; charset=latin1\nContent-Transfer-Encoding: 8bits\n\n\xe9a": {"éa", 0},
		"Content-Type: text/plain; charset=us-ascii\n\ncaf\xe9s":                        {"cafés", 1},
		"\n\x1b$B@A5a=q\x1b(B":                              {"請求書", 0},
		"Content-Type: text/plain; charset=utf-8\n\n\ufffd": {"\ufffd", 0},
		"\nIt shows \ufffd":                                 {"It shows \ufffd", 0},
		"\ncaf\xe9s":                                        {"cafés", 1},
	} {
		r := read(t, "m.eml", head+mail)
		same(t, mail, r.each(body), []string{want.body})
		same(t, mail, len(r.notices), want.notices)
	}
}

func TestEveryShownPartIsRead(t *testing.T) {
	multi := func(kind string, parts ...string) string {
		return "Content-Type: multipart/" + kind + "; boundary=" + kind + "\n\n--" + kind + "\n" + strings.Join(parts, "\n--"+kind+"\n") + "\n--" + kind + "--"
	}
	const plain, page = "Content-Type: text/plain\n\n", "Content-Type: text/html\n\n<p>"
	for mail, want := range map[string]string{
		multi("mixed", page+"Down", plain+"List footer"):                             "Down\n\nList footer",
		multi("mixed", plain+"See", "Content-Type: image/png\n\nx", plain+"Error 5"): "See\n\nError 5",
		multi("mixed", plain+"Down", "Content-Disposition: attachment\n\nx"):         "Down",
		multi("mixed", multi("alternative", page+"Rich", plain+"Plain")):             "Plain",
		multi("alternative", plain, multi("related", page+"Rich")):                   "Rich",
		"Content-Type: multipart/mixed; boundary=gone\n\nDown":                       "Down",
	} {
		same(t, mail, read(t, "m.eml", head+mail).each(body), []string{want})
	}
}

func TestCommentsInAnAddress(t *testing.T) {
	same(t, "sender", read(t, "m.eml", "From: A(the \\) one) <a(at work)@example.com(here)>\n\nText").items[0].Requester, "a@example.com")
}

func TestMailOfOlderPrograms(t *testing.T) {
	r := read(t, "m.eml", "Subject: \xd1\xe1\xee\xe9\nContent-Type: text/plain; charset=windows-1251; format=flowed; delsp=yes\n\nThe data \nbase is  \ndown")
	same(t, "text", r.each(Item.Text), []string{"Сбой\nThe database is down"})
	same(t, "notices", r.notices, nil)
	r = read(t, "m.eml", head+"Content-Type: text/plain; charset=utf-8\n\ncaf\xe9")
	same(t, "notices", places(r.notices), []string{"m.eml:1"})
}

func TestATransferEncodingOnAContainer(t *testing.T) {
	const parts = "--b\nContent-Type: text/plain\n\nCheckout is down, status=50\n--b--\n"
	container := func(encoding, content string) string {
		return "Content-Type: multipart/mixed; boundary=b\nContent-Transfer-Encoding: " + encoding + "\n\n" + content
	}
	for _, mail := range []string{
		container("base64", parts),
		container("BASE64", "A preamble.\n"+parts),
		container("quoted-printable", parts),
		container("base64", base64.StdEncoding.EncodeToString([]byte(parts))),
		"Content-Type: multipart/mixed; boundary=outer\n\n--outer\n" + container("base64", parts) + "--outer--\n",
	} {
		r := read(t, "m.eml", head+mail)
		same(t, mail, r.each(func(i Item) string { return i.Body + i.Unreadable }), []string{"Checkout is down, status=50"})
		same(t, mail, r.notices, nil)
	}
}

func TestUnreadableMailIsMarked(t *testing.T) {
	const unread = "(The text could not be read.)"
	fingerprints := map[string]bool{}
	for mail, want := range map[string]string{
		"\n\xf3\xc1\xca\xd4 \xce\xc5 \xd2\xc1\xc2\xcf\xd4\xc1\xc5\xd4": unread,
		"Content-Type: text/plain; charset=utf-8\n\n\xd1\xe1\xee\xe9":  unread,
		"\n\x1b$)C\x0e0a&\x0f": unread,
		"Content-Type: text/plain; charset=iso-2022-kr\n\n\x1b$)C\x0e0a&\x0f":                      unread,
		"Content-Transfer-Encoding: base64\n\nCheckout is down, for all of us!":                    unread,
		"Content-Transfer-Encoding: base64\n\nCheckout is down for all customers":                  unread,
		"Content-Transfer-Encoding: x-uuencode\n\nbegin 644 a\n#0V%T\nend":                         unread,
		"Content-Type: multipart/mixed; boundary=gone\nContent-Transfer-Encoding: base64\n\nDown!": unread,
		"Content-Type: application/pkcs7-mime; name=smime.p7m\n\nMIAGCSqG":                         "Attached: smime.p7m",
	} {
		item := read(t, "m.eml", head+mail).items[0]
		if item.Body != want || item.Unreadable == "" || fingerprints[item.Fingerprint()] {
			t.Errorf("%q gives %+v", mail, item)
		}
		fingerprints[item.Fingerprint()] = true
	}
}
