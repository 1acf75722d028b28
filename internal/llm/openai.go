package llm

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// openAI is the Chat Completions API, which most other servers copy.
var openAI = provider{
	keyEnv: "OPENAI_API_KEY", baseEnv: "OPENAI_BASE_URL",
	base: "https://api.openai.com/v1", model: "gpt-5.6-luna", content: "choices.0",

	chat: "/chat/completions",
	root: func(base string) string { return base },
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

func openAIBody(c *Client, r Request) Object {
	// OpenAI's reasoning models refuse max_tokens, behind a proxy too; Ollama and others know no other name.
	limit := "max_tokens"
	if c.official || openAIModel.MatchString(c.Spec.Model) {
		limit = "max_completion_tokens"
	}
	if r.System != "" {
		r.Messages = append([]Message{{"system", r.System}}, r.Messages...)
	}
	body := Object{limit: c.Spec.MaxTokens, "messages": r.Messages}
	if r.Schema != nil {
		body["response_format"] = Object{"type": "json_schema", "json_schema": Object{"name": cmp.Or(r.SchemaName, "reply"), "strict": true, "schema": r.Schema}}
	}
	return body
}

func readOpenAI(c *Client, body gjson.Result) (Reply, error) {
	choice := body.Get("choices.0")
	r := Reply{Text: textOf(choice.Get("message.content"))}
	if refusal := choice.Get("message.refusal").String(); refusal != "" {
		return r, c.stopped("refusal", refusal)
	}
	return r, c.stopped(choice.Get("finish_reason").Str, "the content filter stopped the reply")
}

// textOf joins content that is a string or a list of blocks, and leaves out thinking.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var joined strings.Builder
	for _, block := range content.Array() {
		if block.Get("type").Str == "text" {
			joined.WriteString(block.Get("text").Str)
		}
	}
	return joined.String()
}
