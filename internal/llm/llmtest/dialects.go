package llmtest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// dialect reads a request, with the fault for which the provider would refuse it, and writes a reply.
type dialect struct {
	read  func(http.Header, []byte) (r Request, fault string)
	write func(Request, Reply) object
}

var (
	openAI    = dialect{readOpenAI, writeOpenAI}
	anthropic = dialect{readAnthropic, writeAnthropic}
)

func readOpenAI(header http.Header, raw []byte) (Request, string) {
	body := gjson.ParseBytes(raw)
	format := body.Get("response_format")
	r := Request{
		Provider: "openai", Key: strings.TrimPrefix(header.Get("Authorization"), "Bearer "), Model: body.Get("model").Str,
		System: body.Get(`messages.#(role=="system").content`).Str, Text: body.Get(`messages.#(role=="user").content`).Str,
	}
	switch {
	case r.Model == "" || r.Text == "":
		return r, "model and messages are required"
	case strings.HasPrefix(r.Model, "gpt-5") && body.Get("max_tokens").Exists():
		return r, "this model takes max_completion_tokens, not max_tokens"
	case !format.Exists(), format.Get("type").Str == "json_object" && !format.Get("json_schema").Exists() && strings.Contains(r.System, "JSON"):
		return r, ""
	case format.Get("type").Str != "json_schema" || !format.Get("json_schema.strict").Bool() || format.Get("json_schema.name").Str == "":
		return r, "response_format needs a named, strict json_schema"
	}
	fault := r.readSchema(format.Get("json_schema.schema"))
	if len(r.Labels)+len(r.Urgencies) > 1000 || len(r.Labels) > 250 && len(strings.Join(r.Labels, "")) > 15_000 {
		fault = "Invalid schema: the enum is too large"
	}
	return r, fault
}

func readAnthropic(header http.Header, raw []byte) (Request, string) {
	body := gjson.ParseBytes(raw)
	r := Request{
		Provider: "anthropic", Key: header.Get("X-Api-Key"), Model: body.Get("model").Str,
		System: cmp.Or(body.Get("system").Str, body.Get("system.0.text").Str), Text: body.Get("messages.0.content").Str,
	}
	switch {
	case header.Get("Anthropic-Version") != "2023-06-01":
		return r, "the anthropic-version header is required"
	case r.Model == "" || body.Get("max_tokens").Int() < 1:
		return r, "model and max_tokens are required"
	case body.Get("messages.0.role").Str != "user" || strings.TrimSpace(r.Text) == "":
		return r, "the first message must be the user's, and hold text"
	case !body.Get("output_config").Exists():
		return r, ""
	case body.Get("output_config.format.type").Str != "json_schema":
		return r, "output_config.format.type must be json_schema"
	}
	fault := r.readSchema(body.Get("output_config.format.schema"))
	return r, fault
}

func (r *Request) readSchema(schema gjson.Result) (fault string) {
	r.Labels, r.Urgencies = stringsIn(schema.Get("properties.category.enum")), stringsIn(schema.Get("properties.urgency.enum"))
	if schema.Get("type").Str != "object" || schema.Get("additionalProperties").Type != gjson.False {
		return "Invalid schema: an object with additionalProperties false is required"
	}
	for name, property := range schema.Get("properties").Map() {
		if !slices.Contains(stringsIn(schema.Get("required")), name) || property.Get("minimum").Exists() || property.Get("maximum").Exists() {
			return "Invalid schema: " + name + " must be required, and have no bounds"
		}
	}
	return ""
}

func stringsIn(list gjson.Result) (all []string) {
	for _, item := range list.Array() {
		all = append(all, item.Str)
	}
	return all
}

func (reply Reply) content(r Request) string {
	if reply.Content != "" {
		return reply.Content
	}
	fields := object{"category": reply.Category, "confidence": cmp.Or(reply.Confidence, 0.9), "reason": "it speaks of " + reply.Category}
	if r.Urgencies != nil {
		fields["urgency"] = cmp.Or(reply.Urgency, "normal")
	}
	encoded, _ := json.Marshal(fields)
	return string(encoded)
}

func writeOpenAI(r Request, reply Reply) object {
	if reply.Status != 0 {
		return object{"error": object{"message": reply.Message, "type": "invalid_request_error", "param": nil, "code": reply.Code}}
	}
	message, finish := object{"role": "assistant", "content": reply.content(r), "refusal": nil}, "stop"
	if reply.Refuse {
		message["content"], message["refusal"] = nil, "I cannot help with that."
	} else if reply.CutOff {
		finish = "length"
	}
	body := object{"id": "chatcmpl-1", "object": "chat.completion", "model": r.Model, "choices": []object{{"index": 0, "message": message, "finish_reason": finish}}}
	if !reply.NoUsage {
		body["usage"] = object{"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050, "prompt_tokens_details": object{"cached_tokens": 400}}
	}
	return body
}

func writeAnthropic(r Request, reply Reply) object {
	if reply.Status != 0 {
		kinds := map[int]string{400: "invalid_request", 401: "authentication", 402: "billing", 403: "permission", 404: "not_found", 429: "rate_limit", 529: "overloaded"}
		return object{"type": "error", "error": object{
			"type": cmp.Or(kinds[reply.Status], "api") + "_error", "message": reply.Message, "details": object{"error_code": reply.Code},
		}}
	}
	said, stop := reply.content(r), "end_turn"
	if reply.Refuse {
		said, stop = "I cannot help with that.", "refusal"
	} else if reply.CutOff {
		stop = "max_tokens"
	}
	body := object{"id": "msg_1", "type": "message", "role": "assistant", "model": r.Model, "stop_reason": stop,
		"content": []object{{"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"}, {"type": "text", "text": said}}}
	if !reply.NoUsage {
		body["usage"] = object{"input_tokens": 600, "cache_read_input_tokens": 400, "cache_creation_input_tokens": 0, "output_tokens": 50}
	}
	return body
}
