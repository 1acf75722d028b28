package hosted

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/text"
)

// Answer is a model's view of one text. Its labels are spelt as in the vocabulary.
type Answer struct {
	Category   string   `json:"category,omitempty"`
	Urgency    string   `json:"urgency,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"` // the model's own estimate, from 0 to 1
	Usage      Usage    `json:"usage,omitzero"`
	LatencyMS  float64  `json:"latency_ms,omitempty"` // of the attempt that was answered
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

// Cost is in US dollars. It is nil where the price or the count of tokens is unknown.
func (c *Classifier) Cost(u Usage) *float64 {
	if u.Input <= 0 || min(u.Output, u.CacheRead, u.CacheWrite, u.CacheWrite1h) < 0 {
		return nil
	}
	// A gateway's alias or an Azure deployment has no price of its own, and the reply names the model behind it.
	for _, model := range []string{c.spec.Model, u.Model} {
		usd, unknown := c.prices.Cost([]transcript.Usage{{
			Model: model, Input: u.Input, Output: u.Output, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, CacheWrite1h: u.CacheWrite1h,
		}})
		if unknown == nil {
			return &usd
		}
	}
	return nil
}

func (c *Classifier) answerIn(body []byte) (Answer, error) {
	parsed := gjson.ParseBytes(body)
	r, ok := c.provider.read(parsed)
	if !ok || !gjson.ValidBytes(body) {
		return Answer{}, fail(unavailable, "the reply is not one of the %s API: %s", c.name, c.quote(messageIn(body)))
	}
	r.usage.Model = text.Excerpt(parsed.Get("model").Str, 200)
	var answer Answer
	var err error
	switch r.ending {
	case refused:
		err = fail(rejected, "%s", strings.TrimSuffix("the model refused: "+c.quote(r.text), ": "))
	case cutOff:
		err = fail(rejected, "the reply was cut off (%s); max_tokens is %d, and thinking counts towards it", r.stopped, c.spec.MaxTokens)
	case brokeOff:
		err = fail(failed, "the server broke off the reply (%s)", r.stopped)
	default:
		answer, err = c.parse(r.text)
	}
	answer.Usage = r.usage
	return answer, err
}

// parse trusts no schema, since some servers take one and do not enforce it.
func (c *Classifier) parse(said string) (Answer, error) {
	raw := unwrap(said)
	fields := gjson.Parse(raw)
	if !gjson.Valid(raw) || !fields.IsObject() {
		return Answer{}, fail(rejected, "the reply is not a JSON object: %q", c.quote(said))
	}
	category, urgency := cmp.Or(fields.Get("category").String(), fields.Get("label").String()), fields.Get("urgency").String()
	label, known := c.prompt.Labels.find(category)
	switch {
	case category == "":
		return Answer{}, fail(rejected, "the reply names no category: %s", c.quote(said))
	case !known:
		return Answer{}, fail(rejected, "the model gave the unknown label %q", c.quote(category))
	}
	answer := Answer{Category: label.Name, Reason: c.quote(fields.Get("reason").String()), Confidence: probability(fields.Get("confidence"))}
	if c.prompt.Urgencies != nil && urgency != "" {
		if label, known = c.prompt.Urgencies.find(urgency); !known {
			return Answer{}, fail(rejected, "the model gave the unknown urgency %q", c.quote(urgency))
		}
		answer.Urgency = label.Name
	}
	return answer, nil
}

// unwrap drops the thinking and the code fence that local models put around their JSON.
func unwrap(said string) string {
	said = strings.TrimSpace(said)
	if _, after, found := strings.Cut(said, "</think>"); found && !gjson.Valid(said) {
		said = strings.TrimSpace(after)
	}
	if inside, fenced := strings.CutPrefix(said, "```"); fenced {
		said = strings.TrimSuffix(strings.TrimPrefix(inside, "json"), "```")
	}
	return said
}

// probability reads 0.85 or 85: the schema cannot bound a number.
func probability(v gjson.Result) *float64 {
	p, err := v.Num, error(nil)
	if v.Type != gjson.Number {
		p, err = text.Number(v.Str)
	}
	if err != nil || p < 0 || p > 100 {
		return nil
	}
	if p > 1 {
		p /= 100
	}
	return &p
}
