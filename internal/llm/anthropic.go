package llm

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// anthropic is the Messages API.
var anthropic = provider{
	keyEnv: "ANTHROPIC_API_KEY", baseEnv: "ANTHROPIC_BASE_URL",
	base: "https://api.anthropic.com", model: "claude-haiku-4-5", content: "content",

	chat: "/messages",
	root: func(base string) string { return strings.TrimSuffix(base, "/v1") + "/v1" },
	header: func(key string) http.Header {
		header := http.Header{"Anthropic-Version": {"2023-06-01"}}
		if key != "" {
			header.Set("X-Api-Key", key)
		}
		return header
	},
	body: anthropicBody,
	read: readAnthropic,
}

func anthropicBody(c *Client, r Request) Object {
	body := Object{"max_tokens": c.Spec.MaxTokens, "messages": r.Messages}
	if r.System != "" { // requests share it, so the provider is asked to cache it
		body["system"] = []Object{{"type": "text", "text": r.System, "cache_control": Object{"type": "ephemeral"}}}
	}
	if r.Schema != nil {
		body["output_config"] = Object{"format": Object{"type": "json_schema", "schema": r.Schema}}
	}
	return body
}

func readAnthropic(c *Client, body gjson.Result) (Reply, error) {
	r := Reply{Text: textOf(body.Get("content"))}
	return r, c.stopped(body.Get("stop_reason").Str, cmp.Or(body.Get("stop_details.explanation").Str, r.Text))
}
