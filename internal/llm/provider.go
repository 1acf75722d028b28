package llm

import (
	"cmp"
	"net/http"
	"net/url"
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
	chat            string // the path of chat requests
	content         string // the path at which every chat response has its content

	root   func(basePath string) string
	header func(key string) http.Header
	body   func(*Client, Request) Object
	read   func(*Client, gjson.Result) (Reply, error)
}

var providers = map[string]*provider{OpenAI: &openAI, Anthropic: &anthropic}

// DefaultModel is a provider's cheap model for classification, whose price is known.
func DefaultModel(name string) string { return providers[name].model }

// KeyVariable names the variable that holds a provider's key unless api_key_env names another.
func KeyVariable(name string) string { return providers[name].keyEnv }

// APIRoot is the address below which a provider's paths lie, given a base URL or "" for the provider's own service.
// official reports that it is that service. An error starts with "must", after the setting's name.
func APIRoot(provider, base string) (root *url.URL, official bool, err error) {
	p := providers[provider]
	if root, err = parseBase(cmp.Or(base, p.base)); err != nil {
		return nil, false, err
	}
	root.Path = p.root(strings.TrimSuffix(root.Path, p.chat))
	usual, _ := url.Parse(p.base)
	return root, strings.EqualFold(root.Hostname(), usual.Hostname()), nil
}
