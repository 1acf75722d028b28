package hosted

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

// anthropic is the Messages API.
var anthropic = provider{
	keyEnv: "ANTHROPIC_API_KEY", baseEnv: "ANTHROPIC_BASE_URL",
	base: "https://api.anthropic.com", model: "claude-haiku-4-5",

	path: func(base string) string {
		return strings.TrimSuffix(strings.TrimSuffix(base, "/messages"), "/v1") + "/v1/messages"
	},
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

func anthropicBody(c *Classifier, ticket string) object {
	return object{
		"max_tokens": c.spec.MaxTokens,
		// Every ticket shares the instructions, so long ones are read from the provider's cache.
		"system":        []object{{"type": "text", "text": c.system, "cache_control": object{"type": "ephemeral"}}},
		"messages":      []object{{"role": "user", "content": ticket}},
		"output_config": object{"format": object{"type": "json_schema", "schema": c.prompt.schema()}},
	}
}

func readAnthropic(body gjson.Result) (reply, bool) {
	content, usage := body.Get("content"), body.Get("usage")
	r := reply{text: textOf(content), stopped: body.Get("stop_reason").String(), usage: Usage{
		Output:       usage.Get("output_tokens").Int(),
		CacheRead:    usage.Get("cache_read_input_tokens").Int(),
		CacheWrite:   usage.Get("cache_creation_input_tokens").Int(),
		CacheWrite1h: usage.Get("cache_creation.ephemeral_1h_input_tokens").Int(),
	}}
	r.usage.Input = usage.Get("input_tokens").Int() + r.usage.CacheRead + r.usage.CacheWrite
	switch r.stopped {
	case "refusal":
		r.ending, r.text = refused, cmp.Or(body.Get("stop_details.explanation").Str, r.text)
	case "max_tokens", "model_context_window_exceeded":
		r.ending = cutOff
	case "pause_turn":
		r.ending = brokeOff
	}
	return r, content.IsArray()
}
