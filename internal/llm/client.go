// Package llm is the client for models behind OpenAI's or Anthropic's API, or a compatible server.
// It limits concurrency, retries, stops calling a provider that is down, and prices the usage.
package llm

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/web"
)

// Client calls one model. It is safe for concurrent use, and keeps to Spec.Concurrency however many call it.
type Client struct {
	Provider string
	Spec     Spec // with the defaults filled in

	api      *provider
	prices   *price.Table
	root     *url.URL
	official bool // root is the provider's own service
	key      string
	slots    chan struct{}
	breaker  breaker
}

// New needs no key and no network. With nil prices it uses the embedded ones.
func New(provider string, s Spec, prices *price.Table) (*Client, error) {
	d := DefaultSpec()
	s.MaxTokens, s.Concurrency = cmp.Or(s.MaxTokens, d.MaxTokens), cmp.Or(s.Concurrency, d.Concurrency)
	s.Timeout, s.Retries = cmp.Or(s.Timeout, d.Timeout), cmp.Or(s.Retries, d.Retries)
	c := &Client{Provider: provider, Spec: s, api: providers[provider], prices: cmp.Or(prices, &price.Table{}),
		breaker: breaker{refusals: map[string]int{}}}
	err := c.Spec.Validate()
	switch {
	case err != nil:
		return nil, err
	case c.api == nil:
		return nil, s.Errorf("unknown provider %q; use %s or %s", provider, OpenAI, Anthropic)
	case c.Spec.Model == "":
		return nil, s.Errorf("`%s` needs a `model`; add one, such as `model: %s`", provider, c.api.model)
	}
	c.key, c.slots = strings.TrimSpace(os.Getenv(c.keyVariable())), make(chan struct{}, s.Concurrency)
	if c.root, c.official, err = APIRoot(provider, cmp.Or(s.BaseURL, strings.TrimSpace(os.Getenv(c.api.baseEnv)))); err != nil {
		return nil, s.Errorf("%s %w", c.api.baseEnv, err) // Validate has checked base_url
	}
	return c, nil
}

// Identity hashes the settings and the part that all requests share, as the key of a cache.
// maxChars is the length to which the caller cuts its texts, or 0.
func (c *Client) Identity(shared Request, maxChars int) string {
	// A server that only the environment names is left out, so that a job without secrets finds the cached answers.
	s, server := c.Spec, ""
	if s.BaseURL != "" && !c.official {
		server = c.root.Hostname() + c.root.Path + c.api.chat
	}
	// Users' caches are named after this hash, so it must stay the same for the same settings.
	parts := []any{c.Provider, server, s.Model, shared.System, shared.Schema, s.MaxTokens, maxChars, s.Temperature, s.extra()}
	if len(shared.Messages) > 0 {
		parts = append(parts, shared.Messages)
	}
	encoded, _ := json.Marshal(parts) // Validate has encoded extra_body
	return fmt.Sprintf("%x", sha256.Sum256(encoded))
}

// Host is where requests are sent.
func (c *Client) Host() string { return c.root.Host }

// Concurrency is how many requests may be in flight.
func (c *Client) Concurrency() int { return cap(c.slots) }

func (c *Client) keyVariable() string { return cmp.Or(c.Spec.APIKeyEnv, c.api.keyEnv) }

// Ready reports a missing key. A server other than the provider's needs one only if api_key_env is set.
func (c *Client) Ready() error {
	switch {
	case c.key == "" && (c.official || c.Spec.APIKeyEnv != ""):
		return c.Spec.Errorf("%s needs a key, and %s is not set", c.Provider, c.keyVariable())
	case strings.ContainsFunc(c.key, func(r rune) bool { return r < ' ' || r > '~' }):
		return c.Spec.Errorf("%s contains a line break or another invalid character; set it to the key alone", c.keyVariable())
	}
	return nil
}

// post sends body, with extra_body merged in, and hands a 2xx response to read.
func (c *Client) post(ctx context.Context, path string, body Object, read func(response []byte, latency time.Duration) error) error {
	if err := c.Ready(); err != nil {
		return fail(fatal, "%v", err)
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	endpoint := *c.root
	endpoint.Path += path
	body["model"] = c.Spec.Model
	encoded, err := json.Marshal(patch(body, c.Spec.extra()))
	if err != nil {
		return err
	}
	permit, err := c.breaker.admit(*c.Spec.Retries)
	if err != nil {
		return err
	}
	// The clock restarts with each attempt: a wait for a rate limit is not the model's latency.
	began := time.Now()
	traced := httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { began = time.Now() }})
	response, err := web.Client{Attempts: permit.retries + 1, Timeout: c.Spec.Timeout}.Do(traced,
		web.Request{Method: http.MethodPost, URL: endpoint.String(), Header: c.api.header(c.key), Body: encoded})
	switch {
	case err == nil:
		err = read(response.Body, time.Since(began))
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		err = c.explain(err, endpoint.Path)
	}
	return c.breaker.record(permit, err)
}
