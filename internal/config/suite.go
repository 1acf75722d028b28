package config

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Suite is labelled cases with a subject, or an agent's transcripts or scenarios with checks.
type Suite struct {
	Name        string      `yaml:"name"`
	Gate        Gate        `yaml:"gate"`
	Varies      *bool       `yaml:"varies"`
	Relabel     Relabel     `yaml:"relabel"` // after Load, whichever of the gate, the suite and the file says
	Prices      *price.Spec `yaml:"prices"`  // after Load, the file's if the suite has none
	RequiresEnv []string    `yaml:"requires_env"`
	Graders     Graders     `yaml:"graders"`
	Judge       *Model      `yaml:"judge"` // decides a workflow's prose assertions, and is the default model of `judge` graders

	Cases    Paths         `yaml:"cases"`
	Columns  cases.Columns `yaml:"columns"`
	Slices   []string      `yaml:"slices"`
	Labelled *bool         `yaml:"labelled"`
	Subject  *Subject      `yaml:"subject"` // after Load, never nil
	Rules    string        `yaml:"rules"`
	Inputs   Paths         `yaml:"inputs"`
	Cache    string        `yaml:"cache"`

	Scenarios   Paths               `yaml:"scenarios"`
	Transcripts Paths               `yaml:"transcripts"`
	Format      yamlfile.At[string] `yaml:"format"` // after Load, one of transcript.Formats, or empty
	Task        string              `yaml:"task"`
	Trials      yamlfile.At[int]    `yaml:"trials"`
	Replay      []string            `yaml:"replay"`
	Checks      check.Spec          `yaml:",inline"`

	Place diag.Place
	Dir   string // of the config: paths are relative to it
}

// RunsScenarios reports whether the subject is an agent that evalgate runs. Beside transcripts, scenarios only hold checks.
func (s *Suite) RunsScenarios() bool { return len(s.Scenarios) > 0 && len(s.Transcripts) == 0 }

// RecordingsDir is the folder of the agent's recorded model calls, or "".
func (s *Suite) RecordingsDir() string {
	if s.Subject.ModelCalls == nil {
		return ""
	}
	return Resolve(s.Dir, s.Subject.ModelCalls.Dir)
}

// IsVarying reports whether the same code may give other answers next time.
func (s *Suite) IsVarying() bool {
	if s.Varies != nil {
		return *s.Varies
	}
	return s.Trials.Value > 1 || s.Subject.Hosted() != nil
}

// RulesName is the suite's own rules file as written, or "".
func (s *Suite) RulesName() string {
	if s.Subject.Builtin != nil {
		return cmp.Or(s.Subject.Builtin.Rules, s.Rules)
	}
	return s.Rules
}

// RulesPath is the path of the suite's own rules, or "".
func (s *Suite) RulesPath() string { return Resolve(s.Dir, s.RulesName()) }

// NeedsLabels reports whether every case must have a label. It keeps a misnamed
// label column from passing as unlabelled tickets, whose routing only a comparison checks.
func (s *Suite) NeedsLabels(compared bool) bool {
	if s.Labelled != nil {
		return *s.Labelled
	}
	return len(s.Cases) > 0 && s.Graders == nil && (!compared || s.RulesName() == "")
}

// DefaultCacheDir holds cached answers and vectors.
const DefaultCacheDir = ".evalgate/cache"

// canCache is true of any trained model, which may need vectors.
func (s *Suite) canCache() bool {
	return s.Subject != nil && (s.Subject.Hosted() != nil || s.Inputs != nil || s.Subject.Builtin != nil && s.Subject.Builtin.Model != "")
}

// CacheDir is the folder of the subject's cached answers, or "" if it has none.
// A command has one only with inputs, since nothing else says when it changed.
func (s *Suite) CacheDir() string {
	switch on, notBool := text.Bool(cmp.Or(s.Cache, "true")); {
	case !s.canCache():
		return ""
	case notBool != nil:
		return Resolve(s.Dir, s.Cache)
	case on:
		return Resolve(s.Dir, DefaultCacheDir)
	}
	return ""
}

// SecretVariables names the environment variables whose values must stay out of the reports.
func (s *Suite) SecretVariables() []string {
	names := slices.Clone(s.RequiresEnv)
	if hosted := s.Subject.Hosted(); hosted != nil {
		names = append(names, hosted.APIKeyEnv)
	}
	if s.Subject.Builtin != nil {
		names = append(names, s.Subject.Builtin.Embeddings.APIKeyEnv)
	}
	for _, m := range s.GradingModels() {
		_, spec := m.Spec()
		names = append(names, spec.APIKeyEnv)
	}
	return names
}

// Scripts lists the words of the command that are files, as its script is.
// A program that is named by an absolute path is left out, since an interpreter differs between machines.
func (s *Suite) Scripts() []string { return scripts(s.Subject.Command, s.Dir) }
