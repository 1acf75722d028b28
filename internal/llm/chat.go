package llm

import (
	"context"
	"strings"
	"time"

	"github.com/tidwall/gjson"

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
		reply.Usage, reply.LatencyMS = readUsage(response, parsed.Get("model").Str), latency.Seconds()*1000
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
	return text.Unfenced(s)
}
