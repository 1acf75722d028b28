package hosted

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/llm/llmtest"
)

func TestFaultsInTheSpecAndPrompt(t *testing.T) {
	serve(t, nil)
	files := []string{"empty.md", "\n", "template.txt", "Sort this: {{ text }}", "typo.yaml", "version: 1\ninstruction: Sort.",
		"both.yaml", "{system: a, instructions: b}", "bare.yaml", "{system: a, few_shot: [{text: b}]}",
		"label.yaml", "system: a\nlabels: [bug]\nfew_shot:\n- {text: b, answer: bugs}"}
	for spec, want := range map[string]string{
		"concurrency: 0":          "`concurrency` must be from 1",
		"timeout: 0s":             "`timeout` must be above 0",
		"retries: -1":             "`retries` must be",
		"temperature: 7":          "`temperature` must be",
		"api_key_env: " + testKey: "the name of a variable",
		"base_url: 'http://a:" + testKey + "@127.0.0.1'": "user name or password",
		"labels: [a, A]":             "evalgate.yaml:2:13: the label \"A\" is listed twice",
		"labels: []":                 "no label is listed",
		"extra_body: {stream: true}": "cannot set `stream`",
		"extra_body: low":            "takes keys and values",
		"prompt: empty.md":           "empty.md:1: the prompt has no instructions",
		"prompt: both.yaml":          "keep one of them",
		"prompt: bare.yaml":          "needs `text` and `answer`",
		"prompt: label.yaml":         `label.yaml:4:3: this example has the unknown label "bugs"; did you mean "bug"?`,
		"prompt: template.txt":       "not a template",
		"prompt: typo.yaml":          `typo.yaml:2:1: unknown key "instruction"; did you mean`,
	} {
		if _, err := load(t, llm.OpenAI, "model: m\n"+spec, files...); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testKey) {
			t.Errorf("%s: %v", spec, err)
		}
	}
}

func TestIdentityHoldsWhatDecidesAnAnswer(t *testing.T) {
	serve(t, nil)
	files := []string{"a.yaml", "instructions: Sort.", "b.yaml", "\ufeff# same\r\nversion: 2\r\ninstructions: |\r\n  Sort.\r\n", "c.md", "Sort well."}
	seen := map[string]string{must(t, llm.Anthropic, "model: m").Identity(): "anthropic"}
	for _, same := range [][]string{
		{"model: m", "{model: m, concurrency: 9, timeout: 1s, retries: 0, api_key_env: K, labels: [billing, bug]}"},
		{"model: n"},
		{"{model: m, base_url: 'http://127.0.0.1:1/v1'}", "{model: m, base_url: 'http://127.0.0.1:2/v1/'}"},
		{"{model: m, prompt: a.yaml}", "{model: m, prompt: b.yaml}"},
		{"{model: m, prompt: c.md}"},
		{"{model: m, labels: [billing, spam]}"},
		{"{model: m, labels: {billing: money, bug: }}"},
		{"{model: m, temperature: 0}"},
		{"{model: m, max_tokens: 9}"},
		{"{model: m, max_chars: 9}"},
		{"{model: m, extra_body: {seed: 1}}"},
	} {
		identity := must(t, llm.OpenAI, same[0], files...).Identity()
		if seen[identity] != "" || must(t, llm.OpenAI, same[len(same)-1], files...).Identity() != identity {
			t.Errorf("%q should be alike, and unlike %q", same, seen[identity])
		}
		seen[identity] = same[0]
	}
}

func TestSettingsReachTheRequest(t *testing.T) {
	server := serve(t, always(llmtest.Reply{Content: "<think>{hm}</think>\n```json\n{\"category\": \"Bug\", \"confidence\": 85}\n```"}))
	many := "bug"
	for i := range 1000 {
		many += fmt.Sprint(", l", i)
	}
	for i, tt := range []struct{ provider, spec, path, want string }{
		{llm.OpenAI, "model: llama3, max_tokens: 99", "[max_tokens,max_completion_tokens]", "[99]"},
		{llm.OpenAI, "model: gpt-5.4, temperature: 0", "[temperature,max_completion_tokens]", "[0,4096]"},
		{llm.OpenAI, "model: m, max_chars: 5", "messages.1.content", `"éééé…"`},
		{llm.OpenAI, "model: m, extra_body: {response_format: {type: json_object, json_schema: null}}", "response_format", `{"type":"json_object"}`},
		{llm.OpenAI, "model: m, labels: [" + many + "]", "response_format.json_schema.schema.properties.category", `{"type":"string"}`},
		{llm.Anthropic, "model: m, extra_body: {output_config: {effort: low}}", "output_config.[effort,format.type]", `["low","json_schema"]`},
	} {
		a, err := must(t, tt.provider, "{"+tt.spec+"}").Classify(t.Context(), "éééééééé")
		if err != nil || a.Category != "bug" || *a.Confidence != 0.85 {
			t.Fatalf("%s: %+v, %v", tt.path, a, err)
		}
		if got := gjson.GetBytes(server.Requests()[i].Body, tt.path).Raw; got != tt.want {
			t.Errorf("%s is %s", tt.path, got)
		}
	}
}

// The digests name users' cache files, and are those of the first release.
func TestIdentityIsStable(t *testing.T) {
	serve(t, nil)
	for spec, want := range map[string]string{
		"model: m": "153f6166ea670821",
		"{model: m, base_url: 'http://127.0.0.1:1/v1', temperature: 0.5, max_chars: 9, max_tokens: 7, extra_body: {seed: 1}}": "1dd092cf18b8ba51",
	} {
		if got := must(t, llm.OpenAI, spec).Identity()[:16]; got != want {
			t.Errorf("%s: %s", spec, got)
		}
	}
}

func TestExamplesComeBeforeTheTicket(t *testing.T) {
	const prompt = `version: 2
changed: 2026-03-01
notes: [tighter]
system: Sort.
few_shot:
  - {text: Charged twice, answer: Billing}
  - {text: It crashes, answer: {category: bug, urgency: HIGH, confidence: 0.8, summary: a crash}}
  - {text: Buy now, answer: '{"category": "spam", "reason": "an advert"}'}
`
	want := []string{"Charged twice", `{"category":"billing"}`, "It crashes", `{"category":"bug","urgency":"high","confidence":0.8}`,
		"Buy now", `{"category":"spam","reason":"an advert"}`, "the ticket"}
	eachProvider(t, func(t *testing.T, provider string) {
		server := serve(t, always(llmtest.Reply{Category: "spam"}))
		c := must(t, provider, "{model: m, prompt: p.yaml}", "p.yaml", prompt)
		if a, err := c.Classify(t.Context(), "the ticket"); err != nil || a.Category != "spam" {
			t.Fatalf("%+v, %v", a, err)
		}
		var got []string
		for _, content := range gjson.GetBytes(server.Requests()[0].Body, `messages.#(role!="system")#.content`).Array() {
			got = append(got, content.Str)
		}
		if !slices.Equal(got, want) || strings.Contains(server.Requests()[0].System, "tighter") {
			t.Errorf("sent %s", server.Requests()[0].Body)
		}
		if must(t, provider, "{model: m, prompt: p.yaml}", "p.yaml", strings.Replace(prompt, "twice", "thrice", 1)).Identity() == c.Identity() {
			t.Error("an edited example would be answered from the old cache")
		}
	})
}
