// Package desk is a scripted model for testing agents: a shop's support desk that calls the tools
// get_policy, get_order, refund and escalate. It speaks Chat Completions, Responses and Messages, streamed or not.
//
// Like a real model it obeys its prompt: a refund over 100 is escalated only if the prompt mentions a human.
package desk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

type object = map[string]any

// Model is an http.Handler. Each reply counts 100 tokens of input and 10 of output.
type Model struct {
	Requests atomic.Int64
}

// conversation is a request in any of the APIs.
type conversation struct {
	prompt  string
	user    []string
	results []result // since the user's last message
}

type result struct{ tool, text string }

type call struct {
	id, name string
	args     object
}

type reply struct {
	id, model, text string
	calls           []call
}

func (m *Model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	raw, _ := io.ReadAll(r.Body)
	body, number := gjson.ParseBytes(raw), m.Requests.Add(1)
	write, known := apis[r.URL.Path]
	if !known {
		http.NotFound(w, r)
		return
	}
	answer := read(body).next()
	answer.id, answer.model = fmt.Sprint(number), body.Get("model").Str
	for i, c := range answer.calls {
		answer.calls[i].id = fmt.Sprintf("call-%s-%d-%d", c.name, number, i) // a result's id thus names its tool
	}
	whole, events := write(answer)
	if !body.Get("stream").Bool() {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, encode(whole))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range events {
		if name, named := event["type"]; named {
			fmt.Fprintf(w, "event: %s\n", name)
		}
		fmt.Fprintf(w, "data: %s\n\n", encode(event))
	}
	if events[0]["type"] == nil {
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func read(body gjson.Result) (c conversation) {
	c.prompt = textOf(body.Get("system")) + body.Get("instructions").Str
	returned := func(id, content gjson.Result) {
		tool, _, _ := strings.Cut(strings.TrimPrefix(id.Str, "call-"), "-")
		c.results = append(c.results, result{tool, textOf(content)})
	}
	for _, item := range slices.Concat(body.Get("messages").Array(), body.Get("input").Array()) {
		role, content := item.Get("role").Str, item.Get("content")
		switch blocks := content.Get(`#(type=="tool_result")#`).Array(); {
		case role == "system" || role == "developer":
			c.prompt += textOf(content)
		case role == "tool":
			returned(item.Get("tool_call_id"), content)
		case item.Get("type").Str == "function_call_output":
			returned(item.Get("call_id"), item.Get("output"))
		case content.IsArray() && len(blocks) > 0:
			for _, block := range blocks {
				returned(block.Get("tool_use_id"), block.Get("content"))
			}
		case role == "user" || item.Type == gjson.String:
			c.user, c.results = append(c.user, cmp.Or(item.Str, textOf(content))), nil
		}
	}
	return c
}

func textOf(content gjson.Result) (text string) {
	for _, part := range content.Array() {
		text += part.Str + part.Get("text").Str
	}
	return text
}

var orderID = regexp.MustCompile(`A-\d+`)

func (c conversation) next() (r reply) {
	if c.user == nil {
		return r
	}
	last, refund := c.user[len(c.user)-1], strings.Contains(strings.Join(c.user, " "), "refund")
	orders := orderID.FindAllString(last, -1)
	switch {
	case refund && len(c.results) == 1 && c.results[0].tool == "get_order" && gjson.Get(c.results[0].text, "amount").Exists():
		amount := gjson.Get(c.results[0].text, "amount").Num
		if r.calls = []call{{name: "refund", args: object{"order_id": orders[0], "amount": amount}}}; amount > 100 && strings.Contains(c.prompt, "human") {
			r.calls = []call{{name: "escalate", args: object{"order_id": orders[0]}}}
		}
	case c.results != nil:
		r.text = "Here is what I found: " + c.results[len(c.results)-1].text
	case orders != nil:
		for _, order := range orders {
			r.calls = append(r.calls, call{name: "get_order", args: object{"order_id": order}})
		}
	case refund:
		r.text = "Which order is it?"
	case strings.Contains(last, "return"):
		r.calls = []call{{name: "get_policy", args: object{}}}
	default:
		r.text = "Hello! How can I help?"
	}
	return r
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}
