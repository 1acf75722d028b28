package hosted

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// example is one entry of a prompt's few_shot.
type example struct {
	Text   string        `yaml:"text"`
	Answer exampleAnswer `yaml:"answer"`
	Place  diag.Place
}

// exampleAnswer has the fields of the model's reply.
type exampleAnswer struct {
	Category   string   `json:"category"`
	Urgency    string   `json:"urgency,omitempty"`
	Confidence *float64 `json:"confidence,omitempty"`
	Reason     string   `json:"reason,omitempty"`
	whole      string   // as written, for a model that answers with a text
}

// UnmarshalNode takes a label, or a reply as YAML or as JSON text. Fields that the model is not asked for are dropped.
func (a *exampleAnswer) UnmarshalNode(n yamlfile.Node) error {
	encoded, _ := json.Marshal(n.JSON()) // what JSON cannot hold gives no category, which is reported
	v := gjson.ParseBytes(encoded)
	if inner := gjson.Parse(v.Str); inner.IsObject() {
		v = inner
	}
	if a.Category = n.Value; v.IsObject() {
		*a = exampleAnswer{cmp.Or(v.Get("category").String(), v.Get("label").String()), v.Get("urgency").String(),
			probability(v.Get("confidence")), v.Get("reason").String(), ""}
	}
	a.whole = cmp.Or(n.Value, string(encoded))
	return nil
}

// messages gives each example as a ticket and the model's reply to it.
func (p prompt) messages() (messages []llm.Message, err error) {
	var errs diag.List
	for _, e := range p.Examples {
		a := e.Answer
		if len(p.Labels) == 0 && strings.TrimSpace(e.Text) != "" && strings.TrimSpace(a.whole) != "" {
			messages = append(messages, llm.Message{Role: "user", Content: strings.TrimSpace(e.Text)}, llm.Message{Role: "assistant", Content: a.whole})
			continue
		}
		label, known := p.Labels.find(a.Category)
		urgency, knownUrgency := p.Urgencies.find(a.Urgency)
		switch {
		case strings.TrimSpace(e.Text) == "" || strings.TrimSpace(a.Category) == "":
			errs.Add(e.Place.Errorf("an example needs `text` and `answer`; the answer is a label, or has a `category`"))
		case !known:
			errs.Add(e.Place.Errorf("this example has the unknown label %q%s", a.Category, diag.Suggest(a.Category, p.Labels.names())))
		case !knownUrgency && a.Urgency != "" && p.Urgencies != nil:
			errs.Add(e.Place.Errorf("this example has the unknown urgency %q%s", a.Urgency, diag.Suggest(a.Urgency, p.Urgencies.names())))
		}
		a.Category, a.Urgency = label.Name, urgency.Name
		reply, _ := json.Marshal(a) // strings and a finite number
		messages = append(messages, llm.Message{Role: "user", Content: strings.TrimSpace(e.Text)}, llm.Message{Role: "assistant", Content: string(reply)})
	}
	return messages, errs.Err()
}

// Shows returns a test of whether a ticket is one of the prompt's examples, or is quoted in its instructions.
func (c *Classifier) Shows() func(ticket string) bool {
	const fewestWords = 4 // fewer may be there by chance
	examples := map[uint64]bool{}
	for _, e := range c.prompt.Examples {
		_, core := weights.Fingerprints(e.Text)
		examples[core] = true
	}
	instructions := strings.ToLower(text.OneLine(c.request.System))
	return func(ticket string) bool {
		_, core := weights.Fingerprints(ticket)
		quote := strings.ToLower(text.OneLine(ticket))
		return examples[core] || strings.Count(quote, " ")+1 >= fewestWords && strings.Contains(instructions, quote)
	}
}
