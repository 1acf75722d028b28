package llm

import (
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/text"
)

// Request is one call of a chat model.
type Request struct {
	System     string
	Messages   []Message
	Schema     Object // if set, the reply must be a JSON object. Some servers ignore the schema, so check its fields
	SchemaName string
}

// Message is from the "user" or the "assistant".
type Message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Reply is the model's answer.
type Reply struct {
	Text      string
	Usage     Usage
	LatencyMS float64 // of the attempt that was answered
}

// Usage counts a reply's tokens. Input includes the cached ones, and Output the thinking.
type Usage struct {
	Model        string `json:"model,omitempty"` // as the reply named it
	Input        int64  `json:"input,omitempty"`
	Output       int64  `json:"output,omitempty"`
	CacheRead    int64  `json:"cache_read,omitempty"`
	CacheWrite   int64  `json:"cache_write,omitempty"`
	CacheWrite1h int64  `json:"cache_write_1h,omitempty"` // the part of CacheWrite kept for an hour
}

// Cost is in US dollars, or nil if the price or the number of tokens is unknown.
func (c *Client) Cost(u Usage) *float64 {
	if u.Input <= 0 || min(u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h) < 0 {
		return nil
	}
	// A gateway's alias or an Azure deployment has no price of its own, and the reply names the model behind it.
	for _, model := range []string{c.Spec.Model, u.Model} {
		usd, unknown := c.prices.Cost([]transcript.Usage{{
			Model: model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, CacheWrite1h: u.CacheWrite1h,
		}})
		if unknown == nil {
			return &usd
		}
	}
	return nil
}

// Chat sends one request. If a reply came, its Usage and LatencyMS are set even when there is an error.
func (c *Client) Chat(ctx context.Context, request Request) (reply Reply, err error) {
	body := c.api.body(c, request)
	if c.Spec.Temperature != nil {
		body["temperature"] = *c.Spec.Temperature
	}
	err = c.post(ctx, c.api.chat, body, func(response []byte, latency time.Duration) (err error) {
		parsed := gjson.ParseBytes(response)
		if parsed.Get(c.api.content).Type != gjson.JSON || !gjson.ValidBytes(response) {
			return c.unreadable(response)
		}
		reply, err = c.api.read(c, parsed)
		reply.Usage.Model, reply.LatencyMS = text.Excerpt(parsed.Get("model").Str, 200), latency.Seconds()*1000
		return err
	})
	if err == nil && request.Schema != nil {
		if reply.Text = unwrap(reply.Text); !gjson.Valid(reply.Text) || !gjson.Parse(reply.Text).IsObject() {
			err = Reject("the reply is not a JSON object: %q", c.Quote(reply.Text))
		}
	}
	return reply, err
}

// unwrap drops the thinking and the code fence that local models put around their JSON.
func unwrap(s string) string {
	if _, after, found := strings.Cut(s, "</think>"); found && !gjson.Valid(s) {
		s = after
	}
	if inside, fenced := strings.CutPrefix(strings.TrimSpace(s), "```"); fenced {
		s = strings.TrimSuffix(strings.TrimPrefix(inside, "json"), "```")
	}
	return strings.TrimSpace(s)
}
