// Package load opens what a suite names: its rules, model and prices. The gate
// and live triage both load through it, so the engine that is graded is the one that runs.
package load

import (
	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/llm/price"
)

// Rules loads the suite's rules, or gives the default ones.
func Rules(s *config.Suite) (*policy.Rules, error) {
	if path := s.RulesPath(); path != "" {
		return policy.Load(path)
	}
	return policy.Default(), nil
}

// Model loads the suite's built-in classifier, or gives the default one.
func Model(s *config.Suite) (*classify.Model, error) {
	var builtin config.Builtin
	if s.Subject.Builtin != nil {
		builtin = *s.Subject.Builtin
	}
	var model *classify.Model
	var err error
	if builtin.Model == "" {
		model = classify.Default()
	} else {
		model, err = classify.Load(config.Resolve(s.Dir, builtin.Model))
	}
	if err != nil || builtin.Terms == "" {
		return model, err
	}
	return model.WithTerms(config.Resolve(s.Dir, builtin.Terms))
}

// Prices loads the suite's prices over the embedded ones.
func Prices(s *config.Suite) (*price.Table, error) {
	if s.Prices == nil {
		return price.Load()
	}
	return s.Prices.Load(s.Dir)
}

// Hosted loads the suite's hosted model.
// caseLabels, sorted, are its vocabulary unless the subject or its prompt names one.
func Hosted(s *config.Suite, caseLabels []string) (*hosted.Classifier, error) {
	prices, err := Prices(s)
	if err != nil {
		return nil, err
	}
	return hosted.New(hosted.Options{
		Provider: s.Subject.Kind(), Spec: *s.Subject.Hosted(), Dir: s.Dir, Labels: caseLabels, Urgency: s.RulesPath() != "", Prices: prices,
		FreeText: s.Graders != nil,
	})
}
