package llm

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Spec is the settings of a model, as written under `openai:` or `anthropic:`.
type Spec struct {
	Model     string `yaml:"model"`
	BaseURL   string `yaml:"base_url"`
	APIKeyEnv string `yaml:"api_key_env"`

	MaxTokens   int           `yaml:"max_tokens"`
	Temperature *float64      `yaml:"temperature"` // reasoning models refuse one, so there is no default
	ExtraBody   yamlfile.Node `yaml:"extra_body"`

	Concurrency int           `yaml:"concurrency"`
	Timeout     time.Duration `yaml:"timeout"`
	Retries     *int          `yaml:"retries"`

	Place diag.Place
}

// MaxConcurrency is the most requests that may be in flight.
const MaxConcurrency = 256

// DefaultSpec holds what New uses in place of a zero. MaxTokens leaves room for a model's thinking.
func DefaultSpec() Spec {
	return Spec{MaxTokens: 4096, Concurrency: 4, Timeout: time.Minute, Retries: new(4)}
}

// Validate reports every invalid setting, and trims the model's name.
func (s *Spec) Validate() error {
	s.Model = strings.TrimSpace(s.Model)
	var errs diag.List
	refuse := func(wrong bool, why string, args ...any) {
		if wrong {
			errs.Add(s.Errorf(why, args...))
		}
	}
	refuse(s.MaxTokens < 1, "`max_tokens` must be at least 1")
	refuse(s.Concurrency < 1 || s.Concurrency > MaxConcurrency, "`concurrency` must be from 1 to %d", MaxConcurrency)
	refuse(s.Timeout <= 0, "`timeout` must be above 0")
	refuse(s.Retries != nil && *s.Retries < 0, "`retries` must be 0 or more")
	refuse(s.Temperature != nil && (*s.Temperature < 0 || *s.Temperature > 2), "`temperature` must be from 0 to 2")
	refuse(!variableName.MatchString(s.APIKeyEnv), "`api_key_env` takes the name of a variable, such as OPENAI_API_KEY, and not its value")
	if s.BaseURL != "" {
		_, err := parseBase(s.BaseURL)
		refuse(err != nil, "`base_url` %v", err)
	}
	errs.Add(checkExtra(s.ExtraBody))
	return errs.Err()
}

var variableName = regexp.MustCompile(`^\w*$`)

// parseBase keeps the address out of its errors, since it may contain a secret.
func parseBase(address string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSpace(address))
	switch {
	case err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https":
		return nil, errors.New("must be an http or https address, such as http://localhost:11434/v1")
	case base.User != nil:
		return nil, errors.New("must not contain a user name or password; put the key in an environment variable")
	}
	base.Path, base.RawPath = strings.TrimRight(base.Path, "/"), ""
	return base, nil
}

// Errorf places an error in the config, if the spec came from one.
func (s Spec) Errorf(format string, args ...any) error {
	if s.Place.File == "" {
		return fmt.Errorf(format, args...)
	}
	return s.Place.Errorf(format, args...)
}
