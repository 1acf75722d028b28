package llm

import (
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

// The providers.
const (
	OpenAI    = "openai"
	Anthropic = "anthropic"
)

// provider is one API's dialect.
type provider struct {
	keyEnv, baseEnv string
	base, model     string // the defaults
	content         string // the path at which every chat response has its content

	path   func(base string) string
	header func(key string) http.Header
	body   func(*Client, Request) Object
	read   func(*Client, gjson.Result) (Reply, error)
}

var providers = map[string]*provider{OpenAI: &openAI, Anthropic: &anthropic}

// DefaultModel is a provider's cheap model for classification, whose price is known.
func DefaultModel(name string) string { return providers[name].model }

// KeyVariable names the variable that holds a provider's key unless api_key_env names another.
func KeyVariable(name string) string { return providers[name].keyEnv }

// endpoint returns where requests go, and whether that is the provider's own service.
func (p *provider) endpoint(s Spec) (endpoint *url.URL, official bool, err error) {
	address, source := s.BaseURL, "the base URL"
	if address == "" {
		address, source = strings.TrimSpace(os.Getenv(p.baseEnv)), p.baseEnv
	}
	if address == "" {
		address = p.base
	}
	if endpoint, err = parseBase(address); err != nil {
		return nil, false, s.Errorf("%s %w", source, err)
	}
	endpoint.Path = p.path(endpoint.Path)
	usual, _ := url.Parse(p.base)
	return endpoint, strings.EqualFold(endpoint.Hostname(), usual.Hostname()), nil
}
