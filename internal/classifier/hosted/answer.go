package hosted

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/text"
)

// Answer is a model's classification of one ticket. Its labels are spelt as in the vocabulary.
type Answer struct {
	Category   string    `json:"category,omitempty"`
	Urgency    string    `json:"urgency,omitempty"`
	Reason     string    `json:"reason,omitempty"`
	Confidence *float64  `json:"confidence,omitempty"` // the model's own estimate, from 0 to 1
	Usage      llm.Usage `json:"usage,omitzero"`
	LatencyMS  float64   `json:"latency_ms,omitempty"` // of the attempt that was answered
}

// parse checks the reply itself, since some servers accept a schema and do not enforce it.
func (c *Classifier) parse(reply string) (Answer, error) {
	fields := gjson.Parse(reply)
	category, urgency := cmp.Or(fields.Get("category").String(), fields.Get("label").String()), fields.Get("urgency").String()
	label, known := c.prompt.Labels.find(category)
	switch {
	case category == "":
		return Answer{}, llm.Reject("the reply names no category: %s", c.Quote(reply))
	case !known:
		return Answer{}, llm.Reject("the model gave the unknown label %q", c.Quote(category))
	}
	answer := Answer{Category: label.Name, Reason: c.Quote(fields.Get("reason").String()), Confidence: probability(fields.Get("confidence"))}
	if c.prompt.Urgencies != nil && urgency != "" {
		if label, known = c.prompt.Urgencies.find(urgency); !known {
			return Answer{}, llm.Reject("the model gave the unknown urgency %q", c.Quote(urgency))
		}
		answer.Urgency = label.Name
	}
	return answer, nil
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
