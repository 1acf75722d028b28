package modelcalls

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/web"
)

// placeholder is the agent's key when none is set, and stands for the real key in recordings.
const placeholder = "evalgate-placeholder"

// provider is where unrecorded requests go. The server never adds a key: it passes on the agent's.
type provider struct {
	name     string
	suffix   string   // of the base URL that the SDKs expect
	baseVars []string // the SDK's variable, then those that LangChain and LiteLLM prefer to it
	base     string
	key      string
}

func providersFromEnv() map[string]*provider {
	all := map[string]*provider{}
	for _, p := range []*provider{
		{name: llm.OpenAI, suffix: "/v1", baseVars: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"}},
		{name: llm.Anthropic, baseVars: []string{"ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"}},
	} {
		for _, name := range p.baseVars {
			p.base = cmp.Or(p.base, strings.TrimSpace(os.Getenv(name)))
		}
		p.key, all[p.name] = strings.TrimSpace(os.Getenv(llm.KeyVariable(p.name))), p
	}
	return all
}

func (p *provider) env(address string) []string {
	env := []string{llm.KeyVariable(p.name) + "=" + cmp.Or(p.key, placeholder)}
	for _, name := range p.baseVars {
		env = append(env, name+"="+address+"/"+p.name+p.suffix)
	}
	return env
}

// incoming is a request from the agent.
type incoming struct {
	*http.Request
	provider *provider
	path     string // below the API's root, such as chat/completions
	body     []byte
}

func (in *incoming) endpoint() string { return in.Method + " " + in.provider.name + "/" + in.path }

var sharedPaths = regexp.MustCompile(`(^|/)(embeddings|moderations|count_tokens|input_tokens)$|^models(/|$)`)

func (in *incoming) isShared() bool { return sharedPaths.MatchString(in.path) }

// sentKey is the key in the request's headers, which the agent may have got from anywhere.
func (in *incoming) sentKey() string {
	return cmp.Or(in.Header.Get("X-Api-Key"), in.Header.Get("Api-Key"), strings.TrimPrefix(in.Header.Get("Authorization"), "Bearer "))
}

func (in *incoming) withoutKey(body []byte) []byte {
	const shortestKey = 12 // local servers take words such as "ollama"
	for _, key := range []string{in.provider.key, in.sentKey()} {
		if len(key) >= shortestKey && key != placeholder {
			body = bytes.ReplaceAll(body, []byte(key), []byte(placeholder))
		}
	}
	return body
}

// parse returns the request as it is stored and matched.
func (in *incoming) parse() (*call, error) {
	c := &call{Endpoint: in.endpoint()}
	if len(in.body) > 0 && decode(in.withoutKey(in.body), &c.Request) != nil || in.Header.Get("Upgrade") == "websocket" {
		return nil, fmt.Errorf("cannot record %s: only JSON over HTTP is supported, not uploads or WebSockets; stub that call in the agent", c.Endpoint)
	}
	for _, label := range []string{"user", "metadata", "safety_identifier", "prompt_cache_key"} {
		delete(c.Request, label) // the model does not see these, and frameworks fill them with random ids
	}
	scrub("", c.Request)
	return c, nil
}

// forward asks the provider, and fills in c's response.
func (in *incoming) forward(c *call) error {
	p := in.provider
	target, official, err := llm.APIRoot(p.name, p.base)
	if err != nil {
		return fmt.Errorf("%s %w", p.baseVars[0], err)
	}
	header := in.Header.Clone()
	for _, name := range []string{"Accept-Encoding", "Connection", "Content-Length", "Expect", "Upgrade"} {
		header.Del(name)
	}
	if in.sentKey() == placeholder {
		if official {
			return fmt.Errorf("recording needs a key, and %s is not set; set it, or set %s to another server", llm.KeyVariable(p.name), p.baseVars[0])
		}
		header.Del("Authorization")
		header.Del("X-Api-Key")
	}
	target.Path += "/" + in.path
	target.RawQuery = strings.Trim(target.RawQuery+"&"+in.URL.RawQuery, "&")
	began := time.Now()
	ctx := httptrace.WithClientTrace(in.Context(), &httptrace.ClientTrace{GetConn: func(string) { began = time.Now() }})
	// The turn's timeout ends the agent, and with it this request.
	response, err := web.Client{Attempts: 3, Timeout: time.Hour}.Do(ctx, web.Request{Method: in.Method, URL: target.String(), Header: header, Body: in.body})
	if refusal, ok := errors.AsType[*web.StatusError](err); ok {
		response = refusal.Response
	}
	c.LatencyMS, response.Body = max(1, time.Since(began).Milliseconds()), in.withoutKey(response.Body)
	c.Answers = c.requestHash()
	return in.accept(c, target, response, err)
}

// accept stores a response in c, unless asking again could give a better one.
func (in *incoming) accept(c *call, target *url.URL, response web.Response, err error) error {
	status := response.Status
	detail := func() string {
		return text.Excerpt(mask.Text(text.OneLine(llm.ErrorMessage(response.Body))), 300)
	}
	switch {
	case status == 0:
		return &providerError{web.Response{Status: http.StatusBadGateway}, fmt.Errorf("%s cannot be reached: %w", target.Host, err)}
	case status == http.StatusUnauthorized: // its text quotes part of the key
		return fmt.Errorf("HTTP 401: %s did not accept the key; check %s", target.Host, llm.KeyVariable(in.provider.name))
	case status/100 == 3 || llm.AccountProblem(status, response.Body):
		return fmt.Errorf("%s answered %s with HTTP %d: %s; check the account and %s", target.Host, c.Endpoint, status, detail(), in.provider.baseVars[0])
	case err != nil && status != http.StatusBadRequest && status != http.StatusUnprocessableEntity:
		return &providerError{response, fmt.Errorf("%s answered with HTTP %d: %s", target.Host, status, detail())}
	case err != nil: // the request itself is refused, which an agent may expect and handle
		c.Status = status
	}
	if strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream") {
		c.Events = parseEvents(response.Body)
	} else if json.Valid(response.Body) {
		c.Response = compact(response.Body)
	}
	if !c.isComplete() {
		return &providerError{response, fmt.Errorf("the response from %s is incomplete or an error: %s", target.Host, detail())}
	}
	return nil
}

// providerError is a failure that may pass. The agent sees the provider's response, and may retry.
type providerError struct {
	response web.Response
	cause    error
}

func (e *providerError) Error() string {
	return e.cause.Error() + "; nothing was stored, so run `--record` again"
}

func (e *providerError) write(w http.ResponseWriter) {
	if e.response.Header == nil {
		refuse(w, e.response.Status, e.cause)
		return
	}
	for _, name := range []string{"Content-Type", "Retry-After"} {
		w.Header()[name] = e.response.Header[name]
	}
	w.WriteHeader(e.response.Status)
	_, _ = w.Write(e.response.Body)
}
