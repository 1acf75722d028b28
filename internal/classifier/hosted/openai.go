package hosted

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// openAI is the Chat Completions API, which most other servers copy.
var openAI = provider{
	keyEnv: "OPENAI_API_KEY", baseEnv: "OPENAI_BASE_URL",
	base: "https://api.openai.com/v1", model: "gpt-5.6-luna",

	path: func(base string) string { return strings.TrimSuffix(base, "/chat/completions") + "/chat/completions" },
	header: func(key string) http.Header {
		if key == "" {
			return nil
		}
		return http.Header{"Authorization": {"Bearer " + key}}
	},
	body: openAIBody,
	read: readOpenAI,
}

var openAIModel = regexp.MustCompile(`^(ft:)?(gpt-|o)\d`)

func openAIBody(c *Classifier, ticket string) object {
	// OpenAI's reasoning models refuse max_tokens, behind a proxy too; Ollama and others know no other name.
	limit := "max_tokens"
	if c.own || openAIModel.MatchString(c.spec.Model) {
		limit = "max_completion_tokens"
	}
	return object{
		limit:      c.spec.MaxTokens,
		"messages": []object{{"role": "system", "content": c.system}, {"role": "user", "content": ticket}},
		"response_format": object{
			"type":        "json_schema",
			"json_schema": object{"name": "classification", "strict": true, "schema": c.prompt.schema()},
		},
	}
}

func readOpenAI(body gjson.Result) (reply, bool) {
	choice, usage := body.Get("choices.0"), body.Get("usage")
	r := reply{text: textOf(choice.Get("message.content")), stopped: choice.Get("finish_reason").String(), usage: Usage{
		Input:      usage.Get("prompt_tokens").Int(),
		Output:     usage.Get("completion_tokens").Int(),
		CacheRead:  usage.Get("prompt_tokens_details.cached_tokens").Int(),
		CacheWrite: usage.Get("prompt_tokens_details.cache_write_tokens").Int(),
	}}
	switch refusal := choice.Get("message.refusal").String(); {
	case refusal != "":
		r.ending, r.text = refused, refusal
	case r.stopped == "content_filter":
		r.ending, r.text = refused, "the content filter stopped the reply"
	case r.stopped == "length":
		r.ending = cutOff
	case r.stopped == "error" || r.stopped == "abort":
		r.ending = brokeOff
	}
	return r, choice.IsObject()
}

// textOf joins content that is a string or a list of blocks, and leaves out thinking.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var said strings.Builder
	for _, block := range content.Array() {
		if block.Get("type").Str == "text" {
			said.WriteString(block.Get("text").Str)
		}
	}
	return said.String()
}
