package act

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

func post[T any](ctx context.Context, client web.Client, url string, header http.Header, payload T) (web.Response, error) {
	body, err := json.Marshal(payload)
	if err != nil {
		return web.Response{}, permanent{err}
	}
	return client.Do(ctx, web.Request{Method: http.MethodPost, URL: url, Header: header, Body: body})
}

func statusReceipt(reply web.Response, err error) (string, error) {
	return fmt.Sprintf("HTTP %d", reply.Status), err
}

// pagerDuty triggers an alert through Events v2.
type pagerDuty struct {
	URL        string `yaml:"url"`
	RoutingKey secret `yaml:"routing_key_env"`
	Place      diag.Place
}

func (p *pagerDuty) validate() error {
	return errors.Join(checkURL(p.Place, "url", p.URL, "https://events.pagerduty.com/v2/enqueue"), require(p.Place, "routing_key_env", p.RoutingKey))
}

func (p *pagerDuty) secrets() []secret { return []secret{p.RoutingKey} }

func (p *pagerDuty) send(ctx context.Context, client web.Client, d Delivery) (string, error) {
	type payload struct {
		Summary  string            `json:"summary"`
		Source   string            `json:"source"`
		Severity string            `json:"severity"`
		Class    string            `json:"class"`
		Details  map[string]string `json:"custom_details"`
	}
	type event struct {
		RoutingKey string  `json:"routing_key"`
		Action     string  `json:"event_action"`
		DedupKey   string  `json:"dedup_key"`
		Payload    payload `json:"payload"`
	}
	severity := []string{"critical", "error", "warning", "info"}[min(max(d.Priority, 1), 4)-1]
	// 250 characters are within the summary's limit of 1,024 even if it counts bytes.
	return statusReceipt(post(ctx, client, p.URL, nil, event{p.RoutingKey.value(), "trigger", d.Key, payload{
		d.headline(250), text.Excerpt(cmp.Or(d.Source, "evalgate"), 250), severity, d.Category, map[string]string{"details": d.details(20_000)},
	}}))
}

// slack posts to an incoming webhook.
type slack struct {
	URL   secret `yaml:"url_env"`
	Place diag.Place
}

func (s *slack) validate() error   { return require(s.Place, "url_env", s.URL) }
func (s *slack) secrets() []secret { return []secret{s.URL} }

func (s *slack) send(ctx context.Context, client web.Client, d Delivery) (string, error) {
	type message struct {
		Text        string `json:"text"`
		Markup      bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}
	// Mentions, broadcasts and disguised links are all written within < and >.
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "@here", "@\u200bhere", "@channel", "@\u200bchannel", "@everyone", "@\u200beveryone")
	return statusReceipt(post(ctx, client, s.URL.value(), nil, message{Text: escape.Replace(d.headline(200) + "\n" + d.details(2500))}))
}

// webhook posts the message as it is.
type webhook struct {
	URL        string `yaml:"url"`
	SecretURL  secret `yaml:"url_env"`
	Token      secret `yaml:"token_env"`
	SigningKey secret `yaml:"signing_key_env"`
	Place      diag.Place
}

func (w *webhook) validate() error {
	switch {
	case w.SecretURL.Set() == (w.URL != ""):
		return w.Place.Errorf("a webhook needs one address; set either `url` or `url_env`")
	case w.SecretURL.Set():
		return nil
	}
	return checkURL(w.Place, "url", w.URL, "https://hooks.example.com/triage")
}

func (w *webhook) secrets() []secret { return []secret{w.SecretURL, w.Token, w.SigningKey} }

func (w *webhook) send(ctx context.Context, client web.Client, d Delivery) (string, error) {
	body, err := json.Marshal(d.Message)
	if err != nil {
		return "", permanent{err}
	}
	header := http.Header{"Idempotency-Key": {d.Key}}
	if w.Token.Set() {
		header.Set("Authorization", "Bearer "+w.Token.value())
	}
	if w.SigningKey.Set() {
		mac := hmac.New(sha256.New, []byte(w.SigningKey.value()))
		mac.Write(body)
		header.Set("X-Evalgate-Signature", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	return statusReceipt(client.Do(ctx, web.Request{Method: http.MethodPost, URL: cmp.Or(w.URL, w.SecretURL.value()), Header: header, Body: body}))
}
