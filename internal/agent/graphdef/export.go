package graphdef

import (
	"bytes"
	"cmp"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/workflow"
)

// Outline lints the graph and lists what was read. A step's inputs are the
// variables in its instructions, and its outputs the fields of its schema.
func (g *Graph) Outline(templates map[*Step]Template) workflow.Outline {
	outline := workflow.NewOutline(g.Lint(templates))
	for _, step := range g.Steps {
		var inputs []string
		for _, use := range templates[step].Reads {
			if !slices.Contains(inputs, use.Name) {
				inputs = append(inputs, use.Name)
			}
		}
		outline.AddStep(step.Name, step.Tools, inputs, step.Output.Fields(), step.Assertions)
	}
	return outline
}

// YAML writes the graph as Load reads it. What Go code decides is only marked as such.
func (g *Graph) YAML() ([]byte, error) {
	type route struct {
		To   string `yaml:"to"`
		When string `yaml:"when,omitempty"`
		Code bool   `yaml:"code,omitempty"`
	}
	type step struct {
		Name         string   `yaml:"name"`
		Instructions string   `yaml:"instructions"`
		Tools        []string `yaml:"tools,omitempty,flow"`
		Output       any      `yaml:"output,omitempty"`
		Assert       []string `yaml:"assert,omitempty"`
		Retries      int      `yaml:"retries,omitempty"`
		Next         []route  `yaml:"next"`
	}
	file := struct {
		Version     int    `yaml:"version"`
		Name        string `yaml:"name"`
		Description string `yaml:"description,omitempty"`
		Input       any    `yaml:"input,omitempty"`
		Steps       []step `yaml:"steps"`
	}{version, g.Name, g.Description, g.Input.plain(), nil}
	for _, s := range g.Steps {
		entry := step{Name: s.Name, Instructions: cmp.Or(s.Instructions, "Given by Go code."), Tools: s.Tools, Output: s.Output.plain(), Retries: s.Retries}
		for _, a := range s.Assertions {
			entry.Assert = append(entry.Assert, a.Text)
		}
		for _, r := range s.Routes {
			entry.Next = append(entry.Next, route{r.To, r.When, r.Code})
		}
		file.Steps = append(file.Steps, entry)
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := cmp.Or(encoder.Encode(file), encoder.Close())
	return out.Bytes(), err
}

func (s Shape) plain() (value any) {
	_ = yaml.Unmarshal(s.JSON, &value) // JSON is YAML
	return value
}
