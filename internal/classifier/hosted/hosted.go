// Package hosted classifies tickets with a model behind OpenAI's or Anthropic's
// API, or behind a server that copies one of them.
package hosted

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
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

// Options describe a Classifier.
type Options struct {
	Provider string // OpenAI or Anthropic
	Spec     Spec
	Dir      string       // paths are relative to it
	Labels   []string     // the vocabulary when neither Spec nor the prompt names one
	Urgency  bool         // ask for an urgency too
	Prices   *price.Table // nil for the embedded prices
}

// Classifier asks one model. It is safe for concurrent use, and holds to its concurrency however many call it.
type Classifier struct {
	name     string
	provider *provider
	spec     Spec
	prompt   prompt
	system   string
	identity string
	prices   *price.Table

	endpoint *url.URL
	own      bool // the endpoint is the provider's own service
	key      string
	slots    chan struct{}
	breaker  breaker
}

// New loads the prompt. It needs no key and no network.
func New(o Options) (*Classifier, error) {
	c := &Classifier{name: o.Provider, provider: providers[o.Provider], spec: o.Spec, prices: cmp.Or(o.Prices, &price.Table{})}
	s := &c.spec
	switch {
	case c.provider == nil:
		return nil, s.errorf("the provider is %s or %s, not %q", OpenAI, Anthropic, o.Provider)
	case s.Model == "":
		return nil, s.errorf("%s needs a model", o.Provider)
	}
	s.MaxTokens, s.MaxChars = cmp.Or(s.MaxTokens, defaultMaxTokens), cmp.Or(s.MaxChars, defaultMaxChars)
	s.Timeout, s.Retries = cmp.Or(s.Timeout, defaultTimeout), cmp.Or(s.Retries, new(defaultRetries))
	var err error
	if c.prompt, err = loadPrompt(o); err != nil {
		return nil, err
	}
	if c.endpoint, c.own, err = c.provider.endpoint(*s); err != nil {
		return nil, err
	}
	c.system, c.key = c.prompt.system(), strings.TrimSpace(os.Getenv(c.keyVariable()))
	c.slots = make(chan struct{}, cmp.Or(s.Concurrency, defaultConcurrency))

	// A server that only the environment names is left out, so that a job without secrets finds the cached answers.
	server := ""
	if s.BaseURL != "" && !c.own {
		server = c.endpoint.Hostname() + c.endpoint.Path
	}
	decisive, err := json.Marshal([]any{c.name, server, s.Model, c.system, c.prompt.schema(), s.MaxTokens, s.MaxChars, s.Temperature, extraOf(*s)})
	if err != nil {
		return nil, s.errorf("extra_body is not JSON: %w", err)
	}
	c.identity = fmt.Sprintf("%x", sha256.Sum256(decisive))
	return c, nil
}

// Identity is a hash of all that decides an answer but the text.
func (c *Classifier) Identity() string { return c.identity }

// Version names the provider, the model and the prompt, and changes whenever Identity does.
func (c *Classifier) Version() string {
	return fmt.Sprintf("%s/%s %s", c.name, c.spec.Model, strings.TrimPrefix(oneLine(c.prompt.Version)+"@"+c.identity[:8], "@"))
}

// Host is where tickets are sent.
func (c *Classifier) Host() string { return c.endpoint.Host }

// Labels lists the categories that the model may give.
func (c *Classifier) Labels() []string { return c.prompt.Labels.names() }

// AsksUrgency reports whether the model is asked for an urgency.
func (c *Classifier) AsksUrgency() bool { return c.prompt.Urgencies != nil }

// Concurrency is how many requests may be in flight.
func (c *Classifier) Concurrency() int { return cap(c.slots) }

func (c *Classifier) keyVariable() string { return cmp.Or(c.spec.APIKeyEnv, c.provider.keyEnv) }

// Ready reports a key that is needed and missing. Another server than the provider's needs one only if api_key_env names it.
func (c *Classifier) Ready() error {
	switch {
	case c.key == "" && (c.own || c.spec.APIKeyEnv != ""):
		return c.spec.errorf("%s needs a key, and %s is not set", c.name, c.keyVariable())
	case strings.ContainsFunc(c.key, func(r rune) bool { return r < ' ' || r > '~' }):
		return c.spec.errorf("%s holds a line break or another character that no key has", c.keyVariable())
	}
	return nil
}

// Classify asks about one text. Usage and LatencyMS are filled even beside an error, if a reply came.
func (c *Classifier) Classify(ctx context.Context, ticket string) (Answer, error) {
	if err := c.Ready(); err != nil {
		return Answer{}, &failure{kind: hopeless, message: err.Error()}
	}
	select {
	case c.slots <- struct{}{}:
		defer func() { <-c.slots }()
	case <-ctx.Done():
		return Answer{}, ctx.Err()
	}
	turn, err := c.breaker.admit()
	if err != nil {
		return Answer{}, err
	}
	retries := *c.spec.Retries
	if turn.probe {
		retries = 0
	}
	answer, err := c.ask(ctx, ticket, retries)
	if err != nil && ctx.Err() != nil {
		return answer, ctx.Err()
	}
	c.breaker.note(turn, err)
	return answer, err
}

func (c *Classifier) ask(ctx context.Context, ticket string, retries int) (Answer, error) {
	// Anthropic refuses a message with no text.
	body := c.provider.body(c, cmp.Or(text.Excerpt(strings.TrimSpace(ticket), c.spec.MaxChars), "(empty)"))
	if body["model"] = c.spec.Model; c.spec.Temperature != nil {
		body["temperature"] = *c.spec.Temperature
	}
	encoded, err := json.Marshal(patch(body, extraOf(c.spec)))
	if err != nil {
		return Answer{}, err
	}
	// The clock starts again with each attempt: a wait for a rate limit is not the model's latency.
	began := time.Now()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GetConn: func(string) { began = time.Now() }})
	response, err := web.Client{Attempts: retries + 1, Timeout: c.spec.Timeout}.Do(ctx,
		web.Request{Method: http.MethodPost, URL: c.endpoint.String(), Header: c.provider.header(c.key), Body: encoded})
	if err != nil {
		return Answer{}, c.undelivered(err)
	}
	latency := time.Since(began)
	answer, err := c.answerIn(response.Body)
	answer.LatencyMS = latency.Seconds() * 1000
	return answer, err
}
