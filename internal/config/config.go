// Package config reads evalgate.yaml.
package config

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Version is the version of the file's format.
const Version = 1

// Config is an evalgate.yaml.
type Config struct {
	Version  yamlfile.At[int]    `yaml:"version"`
	Baseline yamlfile.At[string] `yaml:"baseline"`
	Relabel  Relabel             `yaml:"relabel"`
	Prices   *price.Spec         `yaml:"prices"`
	Suites   []*Suite            `yaml:"suites"`

	Place diag.Place
}

// Load reads a config, and reports every fault in it, with those that checks find in a suite. It opens no other file.
func Load(path string, checks ...func(*Suite) error) (*Config, error) {
	root, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	c := &Config{}
	decodeErr := root.Decode(c)
	if c.Version.Value > Version {
		return nil, c.Version.Place.Errorf("version %d needs a newer evalgate; this one reads version %d, so upgrade it", c.Version.Value, Version)
	}
	var errs diag.List
	errs.Add(decodeErr)
	// What is missing after a misspelt key is no second fault.
	if decodeErr == nil {
		errs.Add(c.complete())
	}
	names, recordings := map[string]int{}, map[string]string{}
	for _, s := range c.Suites {
		s.Name = strings.TrimSpace(s.Name)
		if line, taken := names[s.Name]; taken && s.Name != "" {
			errs.Add(s.Place.Errorf("the suite on line %d is also named %q; rename one", line, s.Name))
		}
		names[s.Name] = s.Place.Line
		s.Dir = filepath.Dir(path)
		s.placeGraders()
		s.Relabel, s.Prices = cmp.Or(s.Gate.Relabel, s.Relabel, c.Relabel), cmp.Or(s.Prices, c.Prices)
		s.Subject = cmp.Or(s.Subject, &Subject{Place: s.Place})
		if other, taken := recordings[s.RecordingsDir()]; taken && s.Subject.ModelCalls != nil {
			errs.Add(s.Subject.ModelCalls.Place.Errorf("the suite %q also records in this folder, and they would overwrite each other; give each its own", other))
		}
		recordings[s.RecordingsDir()] = s.Name
		for _, check := range checks {
			errs.Add(check(s))
		}
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Config) complete() error {
	var errs diag.List
	if c.Version.Value != Version {
		errs.Add(cmp.Or(c.Version.Place, c.Place).Errorf("the file must say `version: %d`", Version))
	}
	if len(c.Suites) == 0 {
		errs.Add(c.Place.Errorf("there are no suites, so nothing would be checked; add one under `suites`"))
	}
	for _, s := range c.Suites {
		errs.Add(s.validate())
	}
	return errs.Err()
}

// Path is the file that the config was read from.
func (c *Config) Path() string { return c.Place.File }

// BaselinePath is the path of the committed baseline, or "".
func (c *Config) BaselinePath() string { return Resolve(filepath.Dir(c.Path()), c.Baseline.Value) }

// Suite finds a suite by name.
func (c *Config) Suite(name string) (*Suite, error) {
	var names []string
	for _, s := range c.Suites {
		if s.Name == name {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return nil, diag.Place{File: c.Path()}.Errorf("no suite is named %q%s", name, diag.Suggest(name, names))
}
