package config

import (
	"cmp"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Suite is labelled cases with a subject, or transcripts with checks.
type Suite struct {
	Name        string      `yaml:"name"`
	Gate        Gate        `yaml:"gate"`
	Varies      *bool       `yaml:"varies"`
	Relabel     Relabel     `yaml:"relabel"` // after Load, whichever of the gate, the suite and the file says
	Prices      *price.Spec `yaml:"prices"`  // after Load, the file's if the suite has none
	RequiresEnv []string    `yaml:"requires_env"`

	Cases    Paths         `yaml:"cases"`
	Columns  cases.Columns `yaml:"columns"`
	Labelled *bool         `yaml:"labelled"`
	Subject  *Subject      `yaml:"subject"` // after Load, never nil for cases
	Rules    string        `yaml:"rules"`
	Inputs   Paths         `yaml:"inputs"`
	Cache    string        `yaml:"cache"`

	Transcripts Paths            `yaml:"transcripts"`
	Task        string           `yaml:"task"`
	Trials      yamlfile.At[int] `yaml:"trials"`
	Replay      []string         `yaml:"replay"`
	Checks      check.Spec       `yaml:",inline"`

	Place diag.Place
	Dir   string // of the config: paths are relative to it
}

// OfTranscripts tells the two kinds of suite apart.
func (s *Suite) OfTranscripts() bool { return len(s.Transcripts) > 0 }

// IsVarying reports whether the same code may give other answers next time.
func (s *Suite) IsVarying() bool {
	if s.Varies != nil {
		return *s.Varies
	}
	return s.Trials.Value > 1 || s.Subject != nil && s.Subject.Hosted() != nil
}

// RulesPath is the path of the suite's own rules, or "".
func (s *Suite) RulesPath() string {
	if s.Subject != nil && s.Subject.Builtin != nil {
		return Resolve(s.Dir, cmp.Or(s.Subject.Builtin.Rules, s.Rules))
	}
	return Resolve(s.Dir, s.Rules)
}

// DefaultCacheDir holds cached answers and vectors.
const DefaultCacheDir = ".evalgate/cache"

// CacheDir is the folder of the subject's cached answers, or "" if it has none.
// A command has one only with inputs, since nothing else says when it changed.
func (s *Suite) CacheDir() string {
	switch on, notBool := text.Bool(cmp.Or(s.Cache, "true")); {
	case s.Subject.Hosted() == nil && s.Inputs == nil:
		return ""
	case notBool != nil:
		return Resolve(s.Dir, s.Cache)
	case on:
		return Resolve(s.Dir, DefaultCacheDir)
	}
	return ""
}

// Policy loads the suite's rules, or gives the default ones.
func (s *Suite) Policy() (*policy.Rules, error) {
	if path := s.RulesPath(); path != "" {
		return policy.Load(path)
	}
	return policy.Default(), nil
}

// Model loads the suite's built-in classifier, or gives the default one.
func (s *Suite) Model() (*classify.Model, error) {
	var builtin Builtin
	if s.Subject != nil && s.Subject.Builtin != nil {
		builtin = *s.Subject.Builtin
	}
	var model *classify.Model
	var err error
	if builtin.Model == "" {
		model = classify.Default()
	} else {
		model, err = classify.Load(Resolve(s.Dir, builtin.Model))
	}
	if err != nil || builtin.Terms == "" {
		return model, err
	}
	return model.WithTerms(Resolve(s.Dir, builtin.Terms))
}

// PriceTable loads the suite's prices over the embedded ones.
func (s *Suite) PriceTable() (*price.Table, error) {
	if s.Prices == nil {
		return price.Load()
	}
	return s.Prices.Load(s.Dir)
}
