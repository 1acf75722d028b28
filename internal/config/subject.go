package config

import (
	"cmp"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Subject is what answers the cases. Exactly one kind is set, or none for transcripts.
type Subject struct {
	Builtin     *Builtin `yaml:"builtin"`
	Column      string   `yaml:"column"`
	Predictions Paths    `yaml:"predictions"`
	Command     []string `yaml:"command"`
	OpenAI      *Hosted  `yaml:"openai"`
	Anthropic   *Hosted  `yaml:"anthropic"`

	// Of predictions.
	Field string `yaml:"field"`

	// Of a command.
	OnBase  yamlfile.At[bool]          `yaml:"on_base"`
	Setup   []string                   `yaml:"setup"`
	Workers yamlfile.At[int]           `yaml:"workers"`
	Timeout yamlfile.At[time.Duration] `yaml:"timeout"`
	Startup yamlfile.At[time.Duration] `yaml:"startup"`
	Batch   yamlfile.At[bool]          `yaml:"batch"`

	// Of a command that runs scenarios.
	ModelCalls *modelcalls.Spec `yaml:"model_calls"`

	Place diag.Place
	Env   []string // further variables for the command, which the base's run sets
}

// Builtin is the built-in classifier, with the default of whatever is not named.
type Builtin struct {
	Rules string `yaml:"rules"`
	Model string `yaml:"model"`
	Terms string `yaml:"terms"`
	// Embeddings is the server for a model that was trained with them. The model file names the embeddings model.
	Embeddings struct {
		BaseURL     string        `yaml:"base_url"`
		APIKeyEnv   string        `yaml:"api_key_env"`
		Concurrency int           `yaml:"concurrency"`
		Timeout     time.Duration `yaml:"timeout"`
		Retries     *int          `yaml:"retries"`
		Place       diag.Place
	} `yaml:"embeddings"`
}

// Server returns Embeddings as the client's settings.
func (b *Builtin) Server() llm.Spec {
	e := b.Embeddings
	return llm.Spec{BaseURL: e.BaseURL, APIKeyEnv: e.APIKeyEnv, Concurrency: e.Concurrency, Timeout: e.Timeout, Retries: e.Retries, Place: e.Place}
}

// Hosted is a model behind a provider's API.
type Hosted = hosted.Spec

// UnmarshalNode also takes the bare word builtin.
func (s *Subject) UnmarshalNode(n yamlfile.Node) error {
	if n.Kind == yaml.ScalarNode && text.Fold(n.Value) == "builtin" {
		*s = Subject{Builtin: &Builtin{}, Place: n.Place()}
		return nil
	}
	type plain Subject
	return n.Decode((*plain)(s))
}

func (s *Subject) kinds() []string {
	return written(key{"builtin", s.Builtin != nil}, key{"column", s.Column != ""}, key{"predictions", len(s.Predictions) > 0},
		key{"command", len(s.Command) > 0}, key{"openai", s.OpenAI != nil}, key{"anthropic", s.Anthropic != nil})
}

// Kind is the key that the subject is given by.
func (s *Subject) Kind() string { return append(s.kinds(), "transcripts")[0] }

// Hosted returns the hosted model of either provider, or nil.
func (s *Subject) Hosted() *Hosted { return cmp.Or(s.OpenAI, s.Anthropic) }

func (s *Subject) validate(suite *Suite) error {
	switch kinds := s.kinds(); {
	case len(kinds) == 0:
		return s.Place.Errorf("`subject` needs one of `builtin`, `column`, `predictions`, `command`, `openai` and `anthropic`")
	case len(kinds) > 1:
		return s.Place.Errorf("a suite has one subject, and this names %s; give each its own suite with the same cases", strings.Join(kinds, " and "))
	case s.Builtin != nil && s.Builtin.Rules != "" && suite.Rules != "":
		return s.Place.Errorf("`rules` is set on both the suite and its subject; keep one")
	case s.ModelCalls != nil && !suite.RunsScenarios():
		return s.ModelCalls.Place.Errorf("`model_calls` is only valid with `scenarios`; for `cases`, set `inputs` to cache the command's answers")
	case s.Field != "" && len(s.Predictions) == 0:
		return s.Place.Errorf("`field` is only valid with `predictions`, and this subject is `%s`; remove it", kinds[0])
	case s.Hosted() != nil && s.Hosted().Model == "":
		return s.Place.Errorf("`%s` needs a `model`", kinds[0])
	case suite.Inputs != nil && len(s.Command) == 0 && s.Hosted() == nil:
		return suite.Place.Errorf("`inputs` needs a `command` or a hosted subject, and this subject is `%s`; remove it", kinds[0])
	case suite.Cache != "" && !suite.canCache() && len(suite.GradingModels()) == 0:
		return suite.Place.Errorf("`cache` needs a hosted subject, a trained `model`, or a `command` with `inputs`; add one, or remove `cache`")
	}
	return s.validateCommand()
}

func (s *Subject) validateCommand() error {
	keys := written(key{"workers", s.Workers.Set()}, key{"timeout", s.Timeout.Set()}, key{"startup", s.Startup.Set()}, key{"batch", s.Batch.Set()},
		key{"on_base", s.OnBase.Set()}, key{"setup", s.Setup != nil})
	switch {
	case len(s.Command) == 0 && keys != nil:
		return s.Place.Errorf("`%s` is only valid with `command`, and this subject is `%s`; remove it", keys[0], s.Kind())
	case s.Setup != nil && !s.OnBase.Value:
		return s.Place.Errorf("`setup` prepares the base's tree, so it needs `on_base: true`; add that, or remove `setup`")
	}
	return validateProcesses(s.Workers, s.Timeout)
}

// validateProcesses checks the settings that a subject's command and a grader's share.
func validateProcesses(workers yamlfile.At[int], timeout yamlfile.At[time.Duration]) error {
	const maxWorkers = 256
	switch {
	case workers.Set() && (workers.Value < 1 || workers.Value > maxWorkers):
		return workers.Place.Errorf("`workers` must be from 1 to %d", maxWorkers)
	case timeout.Set() && timeout.Value <= 0:
		return timeout.Place.Errorf("`timeout` must be above 0")
	}
	return nil
}
