package hosted

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Spec is the keys under `openai:` or `anthropic:`.
type Spec struct {
	Model     string `yaml:"model"`
	BaseURL   string `yaml:"base_url"`
	APIKeyEnv string `yaml:"api_key_env"`

	Prompt      string        `yaml:"prompt"`
	Labels      Vocabulary    `yaml:"labels"`
	MaxTokens   int           `yaml:"max_tokens"`
	MaxChars    int           `yaml:"max_chars"`
	Temperature *float64      `yaml:"temperature"` // reasoning models refuse one, so there is no default
	ExtraBody   yamlfile.Node `yaml:"extra_body"`

	Concurrency int           `yaml:"concurrency"`
	Timeout     time.Duration `yaml:"timeout"`
	Retries     *int          `yaml:"retries"`

	Place diag.Place
}

const (
	defaultMaxTokens   = 4096 // a model's thinking counts too
	defaultMaxChars    = 20_000
	defaultConcurrency = 4
	defaultTimeout     = time.Minute
	defaultRetries     = 4

	// MaxConcurrency is the most requests that may be in flight.
	MaxConcurrency = 256
)

// UnmarshalNode implements yamlfile.Unmarshaler.
func (s *Spec) UnmarshalNode(n yamlfile.Node) error {
	type plain Spec
	// A limit that is not written keeps its default, so a 0 found here was written.
	*s = Spec{MaxTokens: defaultMaxTokens, MaxChars: defaultMaxChars, Concurrency: defaultConcurrency, Timeout: defaultTimeout}
	if err := n.Decode((*plain)(s)); err != nil {
		return err
	}
	s.Model = strings.TrimSpace(s.Model)
	var errs diag.List
	refuse := func(wrong bool, why string, args ...any) {
		if wrong {
			errs.Add(s.Place.Errorf(why, args...))
		}
	}
	refuse(s.MaxTokens < 1, "max_tokens must be at least 1")
	refuse(s.MaxChars < 1, "max_chars must be at least 1")
	refuse(s.Concurrency < 1 || s.Concurrency > MaxConcurrency, "concurrency must be from 1 to %d", MaxConcurrency)
	refuse(s.Timeout <= 0, "timeout must be above 0")
	refuse(s.Retries != nil && *s.Retries < 0, "retries must be 0 or more")
	refuse(s.Temperature != nil && (*s.Temperature < 0 || *s.Temperature > 2), "temperature must be from 0 to 2")
	refuse(strings.ContainsFunc(s.APIKeyEnv, notInName), "api_key_env takes the name of a variable, such as OPENAI_API_KEY, and not its value")
	if s.BaseURL != "" {
		_, err := parseBase(s.BaseURL)
		refuse(err != nil, "base_url %v", err)
	}
	errs.Add(checkExtra(s.ExtraBody))
	return errs.Err()
}

func notInName(r rune) bool {
	return r != '_' && (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}

// parseBase words its errors without the address, which may hold a secret.
func parseBase(address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("must be an http or https address, such as http://localhost:11434/v1")
	case base.User != nil:
		return nil, errors.New("must hold no name or password; a key comes from the environment")
	}
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), ""
	return base, nil
}

// errorf places an error in the config, if the spec came from one.
func (s Spec) errorf(format string, args ...any) error {
	if s.Place.File == "" {
		return fmt.Errorf(format, args...)
	}
	return s.Place.Errorf(format, args...)
}
