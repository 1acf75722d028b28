package config

import (
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Model is a model that grades, at either provider.
type Model struct {
	OpenAI    *ModelSpec `yaml:"openai"`
	Anthropic *ModelSpec `yaml:"anthropic"`
	CacheDir  string
}

// ModelSpec is a model's settings.
type ModelSpec llm.Spec

// UnmarshalNode starts from the defaults, so that a 0 is one that the user wrote.
func (m *ModelSpec) UnmarshalNode(n yamlfile.Node) error {
	spec := (*llm.Spec)(m)
	*spec = llm.DefaultSpec()
	if err := n.Decode(spec); err != nil {
		return err
	}
	return spec.Validate()
}

// Spec gives the provider and the settings, which are nil if no model is named.
func (m *Model) Spec() (provider string, spec *llm.Spec) {
	switch {
	case m == nil:
		return "", nil
	case m.Anthropic != nil:
		return llm.Anthropic, (*llm.Spec)(m.Anthropic)
	}
	return llm.OpenAI, (*llm.Spec)(m.OpenAI)
}

func (m *Model) named() bool {
	_, spec := m.Spec()
	return spec != nil
}

func (m *Model) validate(at diag.Place, what string) error {
	switch provider, spec := m.Spec(); {
	case spec == nil:
		return at.Errorf("%s needs a model; add `openai: {model: NAME}` or `anthropic: {model: NAME}`", what)
	case m.OpenAI != nil && m.Anthropic != nil:
		return at.Errorf("%s names both `openai` and `anthropic`; keep one", what)
	case spec.Model == "":
		return at.Errorf("`%s` needs a `model`", provider)
	}
	return nil
}
