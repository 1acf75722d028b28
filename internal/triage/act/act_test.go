package act

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/tidwall/gjson"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/evalgate/evalgate/internal/filetest"
)

const (
	unruly      = "<!channel> @here @octocat #12 ```\n````\n![x](https://example.com/x.png) <https://example.com|a&b>\r\nBcc: x@example.com =?utf-8?q?x?="
	plainSecret = "an-ordinary-looking-value"
)

func delivery() Delivery {
	return Delivery{Recorded: time.Now(), Message: Message{
		Key: "k1", Action: "page_oncall", ID: "m1@example.com", Kind: "mail", Subject: unruly + strings.Repeat("é", 2000), Body: unruly + strings.Repeat("`", 90_000),
		Requester: "a@example.com", Category: "outage", Priority: 1,
	}}
}

func load(t *testing.T, content string) (*Destinations, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "destinations.yaml")
	filetest.Write(t, path, content)
	return Load(path, filepath.Join(dir, "outbox.jsonl"))
}

func routed(t *testing.T, target string) *Destinations {
	t.Helper()
	t.Setenv("SECRET", plainSecret)
	routes, err := load(t, "actions:\n  page_oncall: {pace: 0s, "+target+"}")
	if err != nil {
		t.Fatal(err)
	}
	return routes
}

type request struct {
	*http.Request
	body string
}

func (r request) get(path string) string { return gjson.Get(r.body, path).String() }

// serve starts a server that passes on each request it has answered.
func serve(t *testing.T, answer func(http.ResponseWriter, request)) (string, chan request) {
	t.Helper()
	seen := make(chan request, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		answer(w, request{r, string(body)})
		seen <- request{r, string(body)}
	}))
	t.Cleanup(server.Close)
	t.Setenv("HOOK", server.URL+"/services/"+plainSecret)
	return server.URL, seen
}

func status(code int) func(http.ResponseWriter, request) {
	return func(w http.ResponseWriter, _ request) { w.WriteHeader(code) }
}

func send(t *testing.T, routes *Destinations, d Delivery) string {
	t.Helper()
	receipt, failure := routes.Send(t.Context(), d)
	if failure != nil {
		t.Fatal(failure.Cause)
	}
	return receipt
}

func TestPagerDuty(t *testing.T) {
	url, seen := serve(t, status(202))
	send(t, routed(t, "pagerduty: {routing_key_env: SECRET, url: '"+url+"'}"), delivery())
	r := <-seen
	got := []string{r.get("routing_key"), r.get("event_action"), r.get("dedup_key"), r.get("payload.severity"), r.get("payload.source")}
	if summary := r.get("payload.summary"); strings.Join(got, " ") != plainSecret+" trigger k1 critical evalgate" || summary == "" || len(summary) > 1024 {
		t.Errorf("got %q and a summary of %d bytes", got, len(summary))
	}
}

func TestSlackGetsNoMarkup(t *testing.T) {
	_, seen := serve(t, status(200))
	send(t, routed(t, "slack: {url_env: HOOK}"), delivery())
	r := <-seen
	if said := r.get("text"); strings.ContainsAny(said, "<>") || strings.Contains(said, "@here") || !strings.Contains(said, "&lt;!channel&gt;") || r.get("mrkdwn") != "false" {
		t.Errorf("got %.300s", r.body)
	}
}

func TestWebhookIsKeyedAndSigned(t *testing.T) {
	url, seen := serve(t, status(204))
	send(t, routed(t, "webhook: {token_env: SECRET, signing_key_env: SECRET, url: '"+url+"'}"), delivery())
	r := <-seen
	mac := hmac.New(sha256.New, []byte(plainSecret))
	mac.Write([]byte(r.body))
	if r.Header.Get("Idempotency-Key") != "k1" || r.Header.Get("Authorization") != "Bearer "+plainSecret ||
		r.Header.Get("X-Evalgate-Signature") != fmt.Sprintf("sha256=%x", mac.Sum(nil)) || r.get("body") != delivery().Body {
		t.Errorf("got %v", r.Header)
	}
}

func TestGitHubGetsOneInertIssue(t *testing.T) {
	issues := "[]"
	url, seen := serve(t, func(w http.ResponseWriter, r request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, issues)
			return
		}
		issues = `[{"html_url":"issue-1",` + r.body[1:] + "]"
		w.WriteHeader(http.StatusBadGateway) // though the issue was made
	})
	routes, d := routed(t, "github: {repo: acme/shop, token_env: SECRET, url: '"+url+"'}"), delivery()
	if _, failure := routes.Send(t.Context(), d); failure == nil || !failure.Temporary {
		t.Fatalf("a 502 gave %+v", failure)
	}
	r := <-seen
	title, body := r.get("title"), []byte(r.get("body"))
	if r.URL.Path != "/repos/acme/shop/issues" || utf8.RuneCountInString(title) > 256 || utf8.RuneCount(body) > 65_536 || strings.Contains(title, "@o") || strings.Contains(title, "#1") {
		t.Errorf("%s got the title %q", r.URL.Path, title)
	}
	doc := goldmark.DefaultParser().Parse(text.NewReader(body))
	if doc.ChildCount() != 2 || doc.FirstChild().Kind() != ast.KindHTMLBlock || doc.LastChild().Kind() != ast.KindFencedCodeBlock {
		t.Errorf("the text left its code block: %.400s", body)
	}
	d.Repeat = true
	if receipt := send(t, routes, d); receipt != "issue-1" || (<-seen).Method != http.MethodGet {
		t.Errorf("the repeat gave %q", receipt)
	}
}

func TestGitHubFillsInTheLabels(t *testing.T) {
	url, seen := serve(t, status(201))
	d := delivery()
	d.ID, d.URL = "7", "https://github.com/acme/other/issues/7"
	send(t, routed(t, "github: {repo: acme/shop, token_env: SECRET, labels: [outage, '{{category}}', 'P{{ priority }}'], url: '"+url+"'}"), d)
	if r := <-seen; r.URL.Path != "/repos/acme/shop/issues" || r.get("labels") != `["outage","P1"]` {
		t.Errorf("%s got the labels %s", r.URL.Path, r.get("labels"))
	}
}

func TestFailuresAreSortedAndHoldNoSecret(t *testing.T) {
	for code, temporary := range map[int]bool{400: false, 404: false, 410: false, 429: true, 500: true} {
		url, _ := serve(t, func(w http.ResponseWriter, r request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(code)
			fmt.Fprint(w, strings.Repeat("x", 280), r.get("routing_key"), r.URL.Path, r.Header.Get("Authorization"))
		})
		for _, target := range []string{
			"slack: {url_env: HOOK}", "pagerduty: {routing_key_env: SECRET, url: '" + url + "'}", "github: {repo: a/b, token_env: SECRET, url: '" + url + "'}",
		} {
			_, f := routed(t, target).Send(t.Context(), delivery())
			if f == nil || f.Temporary != temporary || temporary && f.Wait != 7*time.Second || strings.Contains(f.Cause, plainSecret[:6]) || !strings.Contains(f.Cause, fmt.Sprint(code)) {
				t.Errorf("%d from %s: %+v", code, target, f)
			}
		}
	}
}

func TestFaultsInTheFile(t *testing.T) {
	for content, want := range map[string]string{
		"actions: {page_oncal: {outbox: {}}}":                             `:1:11: unknown action "page_oncal"; did you mean "page_oncall"?`,
		"actions: {archive: {}}":                                          "exactly one of",
		"actions: {archive: {outbox: {}, slack: {url_env: A}}}":           "exactly one of",
		"actions: {archive: {pagerduty: {routing_key_env: A}}}":           "`url` must be",
		"actions: {archive: {slack: {url_env: " + plainSecret + "}}}":     ":1: this key takes the name of an environment variable",
		"actions: {archive: {github: {repo: a/b/../c}}}":                  "owner/name",
		"actions: {archive: {smtp: {host: h, from: nobody, tls: plain}}}": "`from` must be",
		"actions: {archive: {github: {labels: ['{{categroy}}']}}}":        "unknown placeholder",
		"retry: {attempts: 0}":                                            "from 1 to 1000",
		"version: 2\nnew: key":                                            "upgrade",
	} {
		if _, err := load(t, content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), plainSecret) {
			t.Errorf("%s: %v", content, err)
		}
	}
}

func TestATornOutboxLineDoesNotSwallowTheNext(t *testing.T) {
	path := filetest.Temp(t, "outbox.jsonl", `{"format":1,"idempo`)
	routes := routed(t, "outbox: {path: '"+path+"'}")
	send(t, routes, delivery())
	send(t, routes, delivery())
	data, _ := os.ReadFile(path)
	if lines := strings.Split(string(data), "\n"); len(lines) != 4 || !gjson.Valid(lines[1]) || lines[2] != lines[1] {
		t.Errorf("got %d lines: %.200s", len(lines), data)
	}
}
