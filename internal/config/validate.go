package config

import (
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
)

// key is a key of the config, and whether it was written.
type key struct {
	name    string
	written bool
}

func written(keys ...key) []string {
	var names []string
	for _, k := range keys {
		if k.written {
			names = append(names, k.name)
		}
	}
	return names
}

// validate refuses a key that would be ignored, since its author believes that it holds.
func (s *Suite) validate() error {
	var errs diag.List
	if s.Name == "" {
		errs.Add(s.Place.Errorf("this suite has no `name`; give it one"))
	}
	errs.Add(s.validateGraders())
	if s.Format.Set() && len(s.Transcripts) == 0 {
		errs.Add(s.Format.Place.Errorf("`format` is only valid with `transcripts`; remove it"))
	}
	switch {
	case len(s.Cases) > 0 && len(s.Transcripts)+len(s.Scenarios) > 0:
		errs.Add(s.Place.Errorf("`cases` cannot be combined with `transcripts` or `scenarios`; give each its own suite"))
	case len(s.Cases)+len(s.Transcripts)+len(s.Scenarios) == 0:
		errs.Add(s.Place.Errorf("a suite needs `cases`, `scenarios` or `transcripts`; add one"))
	case s.RunsScenarios():
		errs.Add(s.validateScenarios())
	case len(s.Transcripts) > 0:
		for _, name := range written(key{"columns", s.Columns != cases.Columns{}}, key{"labelled", s.Labelled != nil}, key{"slices", s.Slices != nil},
			key{"subject", s.Subject != nil}, key{"rules", s.Rules != ""}, key{"cache", s.Cache != "" && len(s.GradingModels()) == 0}) {
			errs.Add(s.Place.Errorf("`%s` is only valid with `cases`, and this suite has `transcripts`; remove it", name))
		}
		if s.Trials.Set() && s.Trials.Value < 1 {
			errs.Add(s.Trials.Place.Errorf("`trials` must be at least 1"))
		}
		format, err := transcript.ParseFormat(s.Format.Value)
		if s.Format.Value = format; err != nil {
			errs.Add(s.Format.Place.Errorf("%w", err))
		}
		if s.Replay != nil && len(s.Replay) == 0 {
			errs.Add(s.Place.Errorf("`replay` needs the command that starts the server; write it as `replay: [node, server.js]`"))
		}
	default:
		for _, name := range written(key{"task", s.Task != ""}, key{"trials", s.Trials.Set()}, key{"replay", s.Replay != nil},
			key{"workflow", s.Checks.Workflow != nil}, key{"checks", s.Checks.Checks != nil}, key{"assert", s.Checks.Assert != nil},
			key{"expect", s.Checks.Expect != nil}, key{"require", s.Checks.Require != nil}) {
			errs.Add(s.Place.Errorf("`%s` is only valid with `transcripts` or `scenarios`, and this suite has `cases`; remove it", name))
		}
		if s.Columns.Label != "" && s.Columns.Category != "" {
			errs.Add(s.Place.Errorf("`columns` names both `label` and `category`, which mean the same; keep one"))
		}
		if s.Subject == nil {
			s.Subject = &Subject{Builtin: &Builtin{}, Place: s.Place}
		}
		errs.Add(s.Subject.validate(s))
	}
	return errs.Err()
}

const maxTrials = 100

func (s *Suite) validateScenarios() error {
	var errs diag.List
	for _, name := range written(key{"columns", s.Columns != cases.Columns{}}, key{"labelled", s.Labelled != nil}, key{"slices", s.Slices != nil}, key{"rules", s.Rules != ""},
		key{"inputs", s.Inputs != nil}, key{"cache", s.Cache != "" && len(s.GradingModels()) == 0}, key{"task", s.Task != ""}, key{"replay", s.Replay != nil},
		key{"batch", s.Subject != nil && s.Subject.Batch.Set()}) {
		errs.Add(s.Place.Errorf("`%s` is not valid in a suite that runs `scenarios`; remove it", name))
	}
	if s.Trials.Set() && (s.Trials.Value < 1 || s.Trials.Value > maxTrials) {
		errs.Add(s.Trials.Place.Errorf("`trials` must be from 1 to %d", maxTrials))
	}
	if s.Subject == nil || len(s.Subject.Command) == 0 {
		errs.Add(s.Place.Errorf("`scenarios` needs an agent to run, or `transcripts` to check; add `subject: {command: [PROGRAM]}`"))
	} else if errs.Err() == nil {
		errs.Add(s.Subject.validate(s))
	}
	return errs.Err()
}
