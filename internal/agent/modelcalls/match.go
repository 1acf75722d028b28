package modelcalls

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/evalgate/evalgate/internal/mask"
)

// key is equal for requests that may share an answer.
type key [sha256.Size]byte

// matcher compares requests apart from the text that the suite ignores. It is not safe for concurrent use.
type matcher struct {
	ignore []*regexp.Regexp
	seen   map[string]string // every request repeats the prompt, and regular expressions are slow
}

const (
	ignored = "<ignored>"
	maxSeen = 4096
)

func (m *matcher) key(c *call) key {
	return sha256.Sum256(append([]byte(c.Endpoint), encode(m.normal(c.Request))...))
}

func (c *call) requestHash() string { return fmt.Sprintf("%.6x", (&matcher{}).key(c)) }

// edited reports whether the request is no longer the one that was answered, as after a search and replace across the repository.
func (c *call) edited() bool { return c.Answers != "" && c.Answers != c.requestHash() }

// normal copies a value without its ignored text.
func (m *matcher) normal(value any) any {
	switch value := value.(type) {
	case object:
		out := make(object, len(value))
		for name, v := range value {
			out[name] = m.normal(v)
		}
		return out
	case []any:
		out := make([]any, len(value))
		for i, v := range value {
			out[i] = m.normal(v)
		}
		return out
	case string:
		return m.text(value)
	case json.Number: // a formatter may rewrite 1.0 as 1
		if number, err := value.Float64(); err == nil && strings.ContainsAny(string(value), ".eE") {
			return json.Number(encode(number))
		}
	}
	return value
}

func (m *matcher) text(s string) string {
	s = strings.ReplaceAll(s, "\r\n", "\n") // git may check a prompt out with either line end
	if len(m.ignore) == 0 {
		return s
	}
	out, known := m.seen[s]
	if !known {
		out = s
		for _, pattern := range m.ignore {
			out = pattern.ReplaceAllLiteralString(out, ignored)
		}
		if m.seen == nil || len(m.seen) == maxSeen {
			m.seen = map[string]string{}
		}
		m.seen[s] = out
	}
	return out
}

// scrub masks, in place, the credentials that a request's body passes on to a remote tool server, and the
// environment's secrets. What only looks like a secret is kept: masking it would hide an edit to a prompt.
func scrub(name string, value any) any {
	switch value := value.(type) {
	case object:
		for field, v := range value {
			if _, isText := v.(string); isText && name == "headers" && value["type"] == nil {
				value[field] = mask.Masked
			} else {
				value[field] = scrub(field, v)
			}
		}
	case []any:
		for i, v := range value {
			value[i] = scrub("", v)
		}
	case string:
		if name == "authorization" || name == "authorization_token" || name == "api_key" {
			return mask.Masked
		}
		return mask.Known(value)
	}
	return value
}
