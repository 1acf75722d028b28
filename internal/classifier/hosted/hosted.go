// Package hosted classifies tickets with a language model.
package hosted

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const defaultMaxChars = 20_000

// Spec is the keys under a subject's `openai:` or `anthropic:`.
type Spec struct {
	llm.Spec `yaml:",inline"`
	Prompt   string     `yaml:"prompt"`
	Labels   Vocabulary `yaml:"labels"`
	MaxChars int        `yaml:"max_chars"`
}

// UnmarshalNode starts from the defaults, so that a 0 is one that the user wrote.
func (s *Spec) UnmarshalNode(n yamlfile.Node) (err error) {
	type plain Spec
	*s = Spec{Spec: llm.DefaultSpec(), MaxChars: defaultMaxChars}
	if err := n.Decode((*plain)(s)); err != nil {
		return err
	}
	if s.MaxChars < 1 {
		err = s.Errorf("`max_chars` must be at least 1")
	}
	return errors.Join(s.Validate(), err)
}

// Options describe a Classifier.
type Options struct {
	Provider string // llm.OpenAI or llm.Anthropic
	Spec     Spec
	Dir      string       // paths are relative to it
	Labels   []string     // used if neither Spec nor the prompt lists any
	Urgency  bool         // ask for an urgency too
	FreeText bool         // with a prompt and no labels, ask for a text in place of a label
	Prices   *price.Table // nil for the embedded prices
}

// Classifier is a model with a prompt. It is safe for concurrent use.
type Classifier struct {
	*llm.Client
	prompt   prompt
	request  llm.Request // without the ticket
	maxChars int
	identity string
}

// New loads the prompt. It needs no key and no network.
func New(o Options) (*Classifier, error) {
	client, err := llm.New(o.Provider, o.Spec.Spec, o.Prices)
	if err != nil {
		return nil, err
	}
	p, err := loadPrompt(o)
	if err != nil {
		return nil, err
	}
	examples, err := p.messages()
	if err != nil {
		return nil, err
	}
	request, maxChars := llm.Request{System: p.system(), Messages: examples, Schema: p.schema(), SchemaName: "classification"}, cmp.Or(o.Spec.MaxChars, defaultMaxChars)
	if len(p.Labels) == 0 {
		request = llm.Request{System: p.Instructions, Messages: examples}
	}
	return &Classifier{client, p, request, maxChars, client.Identity(request, maxChars)}, nil
}

// Identity is a hash of everything that decides an answer except the ticket.
func (c *Classifier) Identity() string { return c.identity }

// Version names the provider, the model and the prompt, and changes whenever Identity does.
func (c *Classifier) Version() string {
	return fmt.Sprintf("%s/%s %s", c.Provider, c.Spec.Model, strings.TrimPrefix(text.OneLine(c.prompt.Version)+"@"+c.identity[:8], "@"))
}

// Labels lists the categories that the model may give.
func (c *Classifier) Labels() []string { return c.prompt.Labels.names() }

// AsksUrgency reports whether the model is asked for an urgency.
func (c *Classifier) AsksUrgency() bool { return c.prompt.Urgencies != nil }

// Classify labels one ticket. If a reply came, Usage and LatencyMS are set even when there is an error.
func (c *Classifier) Classify(ctx context.Context, ticket string) (answer Answer, err error) {
	request := c.request
	// Anthropic refuses a message with no text.
	ticket = cmp.Or(text.Excerpt(strings.TrimSpace(ticket), c.maxChars), "(empty)")
	request.Messages = append(slices.Clip(request.Messages), llm.Message{Role: "user", Content: ticket})
	reply, err := c.Chat(ctx, request)
	if err == nil && request.Schema == nil {
		answer.Category = strings.TrimSpace(reply.Text)
	} else if err == nil {
		answer, err = c.parse(reply.Text)
	}
	answer.Usage, answer.LatencyMS = reply.Usage, reply.LatencyMS
	return answer, err
}
