package config

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Grader is one entry of a suite's `graders`. Exactly one kind is set.
type Grader struct {
	// These kinds name the case's field that holds what is expected.
	SetF1    string `yaml:"set_f1"`
	Fields   string `yaml:"fields"`
	Recall   string `yaml:"recall"`
	Contains string `yaml:"contains"`
	Equals   string `yaml:"equals"`
	Regex    string `yaml:"regex"`
	Similar  string `yaml:"similar"`

	Command  []string `yaml:"command"`
	Recorded string   `yaml:"recorded"`
	Judge    string   `yaml:"judge"` // the rubric, its file, or {{field}}

	Of         string                     `yaml:"of"`
	K          yamlfile.At[int]           `yaml:"k"`
	IgnoreCase bool                       `yaml:"ignore_case"`
	With       []string                   `yaml:"with"`
	Human      string                     `yaml:"human"`
	Inputs     Paths                      `yaml:"inputs"`
	Workers    yamlfile.At[int]           `yaml:"workers"`
	Timeout    yamlfile.At[time.Duration] `yaml:"timeout"`
	Model      Model                      `yaml:",inline"`

	Place diag.Place
	Name  string
	Dir   string // of its config, which need not be the suite's: head's graders also grade the base
}

func (g *Grader) kinds() []string {
	return written(key{"set_f1", g.SetF1 != ""}, key{"fields", g.Fields != ""}, key{"recall", g.Recall != ""}, key{"contains", g.Contains != ""},
		key{"equals", g.Equals != ""}, key{"regex", g.Regex != ""}, key{"similar", g.Similar != ""},
		key{"command", len(g.Command) > 0}, key{"recorded", g.Recorded != ""}, key{"judge", g.Judge != ""})
}

// Kind is the key that the grader is given by.
func (g *Grader) Kind() string { return append(g.kinds(), "")[0] }

// Field is the case's field that the answer is compared with, or "" for a kind that has none.
// A judge has one if its rubric is the case's own, written {{field}}.
func (g *Grader) Field() string {
	if field, opens := strings.CutPrefix(strings.TrimSpace(g.Judge), "{{"); opens && strings.HasSuffix(field, "}}") {
		return strings.TrimSpace(strings.TrimSuffix(field, "}}"))
	}
	return cmp.Or(g.SetF1, g.Fields, g.Recall, g.Contains, g.Equals, g.Regex, g.Similar)
}

// Scripts is Suite.Scripts for the grader's command.
func (g *Grader) Scripts() []string { return scripts(g.Command, g.Dir) }

// Graders is a suite's graders, in the order written.
type Graders []*Grader

// UnmarshalNode implements yamlfile.Unmarshaler.
func (all *Graders) UnmarshalNode(n yamlfile.Node) error {
	var entries yamlfile.Entries[Grader]
	err := n.Decode(&entries)
	for _, e := range entries {
		e.Value.Name, e.Value.Place = strings.TrimSpace(e.Key), e.Place
		*all = append(*all, &e.Value)
	}
	return err
}

// Find looks a grader up by any spelling of its name, and returns nil if there is none.
func (all Graders) Find(name string) *Grader {
	if i := slices.IndexFunc(all, func(g *Grader) bool { return text.Key(g.Name) == text.Key(name) }); i >= 0 {
		return all[i]
	}
	return nil
}

// GradingModels lists the models that grade the suite.
func (s *Suite) GradingModels() []*Model {
	models := []*Model{s.Judge}
	for _, g := range s.Graders {
		models = append(models, &g.Model)
	}
	return slices.DeleteFunc(models, func(m *Model) bool { return !m.named() })
}

// placeGraders tells each grader where its files are. Verdicts are cached even with
// `cache: false`, or the same answer could score differently on the base and on head.
func (s *Suite) placeGraders() {
	cache := DefaultCacheDir
	if _, notBool := text.Bool(s.Cache); notBool != nil {
		cache = s.Cache
	}
	for _, m := range s.GradingModels() {
		m.CacheDir = Resolve(s.Dir, cache)
	}
	for _, g := range s.Graders {
		g.Dir = s.Dir
	}
}

func (s *Suite) validateGraders() error {
	var errs diag.List
	used := s.Checks.Workflow != nil
	for _, g := range s.Graders {
		if g.Judge != "" && !g.Model.named() && s.Judge != nil {
			g.Model, used = *s.Judge, true
		}
		errs.Add(g.validate(s))
	}
	switch {
	case s.Judge != nil && !used:
		errs.Add(s.Place.Errorf("the suite's `judge` has nothing to decide; add a `workflow`, or a grader such as `tone: {judge: The answer is polite}`"))
	case s.Judge != nil:
		errs.Add(s.Judge.validate(s.Place, "the suite's `judge`"))
	}
	return errs.Err()
}

var graderName = regexp.MustCompile(`^\pL[\pL\pN_@ -]*$`) // a counted repeat would take milliseconds to compile, at every start

func (g *Grader) validate(s *Suite) error {
	kind := g.Kind()
	switch kinds := g.kinds(); {
	case !graderName.MatchString(g.Name) || utf8.RuneCountInString(g.Name) > 60:
		return g.Place.Errorf("%q cannot name a metric; start with a letter, and use up to 60 letters, digits, `_` and `-`", text.Excerpt(g.Name, 80))
	case s.Graders.Find(g.Name) != g:
		return g.Place.Errorf("another grader is also named %q; rename one", g.Name)
	case len(kinds) == 0:
		return g.Place.Errorf("the grader %q needs one of `set_f1`, `fields`, `recall`, `contains`, `equals`, `regex`, `similar`, `command`, `recorded` and `judge`", g.Name)
	case len(kinds) > 1:
		return g.Place.Errorf("a grader has one kind, and %q names %s; make a grader of each", g.Name, strings.Join(kinds, " and "))
	}
	except := func(kinds ...string) bool { return !slices.Contains(kinds, kind) }
	idle := written(key{"of", g.Of != "" && kind == "recorded"}, key{"k", g.K.Set() && except("recall")},
		key{"ignore_case", g.IgnoreCase && except("fields", "recall", "contains", "equals", "regex")},
		key{"with", g.With != nil && except("command", "judge")}, key{"human", g.Human != "" && except("judge")},
		key{"inputs", g.Inputs != nil && except("command")}, key{"workers", g.Workers.Set() && except("command")}, key{"timeout", g.Timeout.Set() && except("command")},
		key{"openai", g.Model.OpenAI != nil && except("judge", "similar")}, key{"anthropic", g.Model.Anthropic != nil && except("judge")})
	switch field := cmp.Or(g.Field(), g.Human); {
	case idle != nil:
		return g.Place.Errorf("`%s` is not valid in a `%s` grader; remove it", idle[0], kind)
	case strings.Contains(g.Judge, "{{") && (g.Field() == "" || strings.Contains(g.Field(), "{{")):
		return g.Place.Errorf("a rubric is not a template: name the fields to show the judge under `with`, or write only '{{FIELD}}' to take each case's own rubric")
	case g.K.Set() && g.K.Value < 1:
		return g.K.Place.Errorf("`k` must be at least 1")
	case field != "" && len(s.Cases)+len(s.Scenarios) == 0:
		return g.Place.Errorf("a transcript has no field %q; add `scenarios` to the suite, with each task's `id` and that field", field)
	case field != "" && s.Subject != nil && text.Key(field) == text.Key(s.Subject.Column):
		return g.Place.Errorf("%q is the column of the answers, so each would be compared with itself; name the field that holds what is expected", field)
	case g.Human != "" && slices.ContainsFunc(g.With, func(name string) bool { return text.Key(name) == text.Key(g.Human) }):
		return g.Place.Errorf("`with` would show the judge the verdicts that it is checked against; remove %q from it", g.Human)
	case kind == "judge" || g.Model.named():
		return g.Model.validate(g.Place, "the grader "+g.Name)
	}
	return validateProcesses(g.Workers, g.Timeout)
}
