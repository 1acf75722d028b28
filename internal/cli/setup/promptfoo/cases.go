package promptfoo

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/text"
)

// Case is a test as a scenario.
type Case struct {
	ID      string         `json:"id"`
	Text    string         `json:"text"`
	Input   map[string]any `json:"input,omitempty"`
	Assert  []string       `json:"assert,omitempty"`
	Require map[string]any `json:"require,omitempty"`
	Expected
}

// Checked reports whether any of the test's assertions was carried over.
func (k *Case) Checked() bool { return k.Assert != nil || k.Require != nil || k.graders("") != nil }

func (c *Config) makeCases(tests []test) {
	c.Variable = mainVariable(tests)
	taken := map[string]int{}
	for i, t := range tests {
		k := &Case{Input: maps.Clone(t.vars)}
		if k.Text, _ = t.vars[c.Variable].(string); strings.TrimSpace(k.Text) != "" {
			delete(k.Input, c.Variable)
		} else if k.Text = cmp.Or(strings.TrimSpace(t.description), fmt.Sprintf("test %d", i+1)); k.Input[c.Variable] == nil && c.Variable != "" {
			k.Input[c.Variable] = ""
		}
		k.ID = text.Excerpt(text.OneLine(cmp.Or(strings.TrimSpace(t.description), k.Text)), 60)
		for name := k.ID; taken[k.ID] > 0; k.ID = fmt.Sprintf("%s (%d)", name, taken[name]) {
			taken[name]++
		}
		taken[k.ID] = 1
		for _, a := range t.assertions {
			if err := k.convert(a, t); err != nil {
				c.lose(a.at, "%s: %v", a.describe(), err)
			} else if a.kind == "similar" {
				c.lose(a.at, "the threshold of %s: it is now a floor on the mean of all cases", a.describe())
			}
		}
		c.Cases = append(c.Cases, k)
	}
}

// mainVariable picks the text variable that tells most tests apart, and of equals the one that reads like a message.
func mainVariable(tests []test) string {
	values, length := map[string]map[string]bool{}, map[string]int{}
	for _, t := range tests {
		for name, value := range t.vars {
			if s, isText := value.(string); isText {
				if values[name] == nil {
					values[name] = map[string]bool{}
				}
				values[name][s], length[name] = true, length[name]+len(s)
			}
		}
	}
	usual := func(name string) int {
		return slices.Index([]string{"text", "input", "prompt", "message", "query", "question"}, name)
	}
	names := slices.SortedFunc(maps.Keys(values), func(a, b string) int {
		return cmp.Or(usual(b)-usual(a), len(values[b])-len(values[a]), length[b]-length[a], strings.Compare(a, b))
	})
	return cmp.Or(names...)
}

// YAML writes the cases as a file of scenarios.
func (c *Config) YAML() ([]byte, error) {
	var root yaml.Node // by way of JSON, so that numbers keep their digits
	if err := yaml.Unmarshal([]byte(expression.JSON(c.Cases)), &root); err != nil {
		return nil, err
	}
	for queue := []*yaml.Node{&root}; len(queue) > 0; queue = append(queue[1:], queue[0].Content...) {
		queue[0].Style = 0
	}
	var b bytes.Buffer
	encoder := yaml.NewEncoder(&b)
	encoder.SetIndent(2)
	err := encoder.Encode(&root)
	return b.Bytes(), err
}
