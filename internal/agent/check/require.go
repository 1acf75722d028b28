package check

import (
	"strconv"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Require holds the ready-made checks of a whole run.
type Require struct {
	Before            []before              `yaml:"before"`
	MaxCalls          yamlfile.At[int]      `yaml:"max_calls"`
	MaxCallsOf        yamlfile.Entries[int] `yaml:"max_calls_of"`
	MaxIdenticalCalls yamlfile.At[int]      `yaml:"max_identical_calls"`
	NoToolErrors      yamlfile.At[bool]     `yaml:"no_tool_errors"`
	NoResultMatches   []yamlfile.At[string] `yaml:"no_result_matches"`
	ValidArguments    yamlfile.At[bool]     `yaml:"valid_arguments"`
	AnswerMatches     []yamlfile.At[string] `yaml:"answer_matches"`
	AnswerSchema      yamlfile.Node         `yaml:"answer_schema"`
}

type before struct {
	First    string `yaml:"first"`
	Then     string `yaml:"then"`
	Optional bool   `yaml:"optional"` // a run may leave out Then
	Place    diag.Place
}

// rule is one item of a Require.
type rule struct {
	check     Check
	written   string                  // for its Term
	guards    string                  // a tool without whose calls the rule has nothing to test
	violation func(*recording) string // what breaks it, or ""
}

type rules []*rule

func (all *rules) add(at diag.Place, description string, violation func(*recording) string) *rule {
	added := &rule{check: newCheck(at, "%s", description), written: description, violation: violation}
	added.check.ID = digest(description)
	*all = append(*all, added)
	return added
}

func newRules(spec Require, dir string) (rules, error) {
	var all rules
	var errs diag.List
	for _, b := range spec.Before {
		description := b.First + " comes before " + b.Then
		if b.Optional {
			description = b.First + " comes before any call of " + b.Then
		}
		if b.First == "" || b.Then == "" || b.First == b.Then {
			errs.Add(b.Place.Errorf("`before` needs two different tools; write {first: get_order, then: refund_order}"))
		}
		all.add(b.Place, description, b.violation).guards = b.Then
	}
	errs.Add(all.addLimits(spec))
	if spec.NoToolErrors.Value {
		all.add(spec.NoToolErrors.Place, "no tool call fails", func(r *recording) string { return r.first(r.callProblem) })
	}
	for _, source := range spec.NoResultMatches {
		re, err := compilePattern(source)
		errs.Add(err)
		all.add(source.Place, "no result matches /"+source.Value+"/", func(r *recording) string { return r.resultMatching(re) })
	}
	if spec.ValidArguments.Value {
		all.add(spec.ValidArguments.Place, "every call's arguments meet its tool's schema", (&schemaCache{}).invalidArguments)
	}
	errs.Add(all.addAnswer(spec, dir))
	return all, errs.Err()
}

func (all *rules) addLimits(spec Require) error {
	var errs diag.List
	limit := func(at diag.Place, n, least int, description string, violation func(*recording) string) *rule {
		if n < least {
			errs.Add(at.Errorf("this limit must be at least %d; raise it, or remove the key", least))
		}
		return all.add(at, description, violation)
	}
	over := func(n int, calls []int) string {
		if len(calls) <= n {
			return ""
		}
		return text.Count(len(calls), "call")
	}
	if n := spec.MaxCalls; n.Set() {
		limit(n.Place, n.Value, 0, "at most "+text.Count(n.Value, "call"), func(r *recording) string { return over(n.Value, r.work) })
	}
	for _, n := range spec.MaxCallsOf {
		limit(n.Place, n.Value, 0, "at most "+text.Count(n.Value, "call")+" of "+n.Key, func(r *recording) string { return over(n.Value, r.possibleCalls(n.Key)) }).guards = n.Key
	}
	if n := spec.MaxIdenticalCalls; n.Set() {
		limit(n.Place, n.Value, 1, "no identical call is made more than "+text.Count(n.Value, "time"), func(r *recording) string { return r.repeatedOver(n.Value) })
	}
	return errs.Err()
}

func (all *rules) addAnswer(spec Require, dir string) error {
	var errs diag.List
	for _, source := range spec.AnswerMatches {
		re, err := compilePattern(source)
		errs.Add(err)
		all.add(source.Place, "the answer matches /"+source.Value+"/", func(r *recording) string {
			if re.MatchString(r.Answer) {
				return ""
			}
			return "the answer is " + expression.Show(r.Answer)
		})
	}
	if spec.AnswerSchema.Node != nil {
		s, err := readSchema(spec.AnswerSchema, dir)
		errs.Add(err)
		added := all.add(spec.AnswerSchema.Place(), "the answer meets its schema", s.invalidAnswer)
		added.written, added.check.ID = s.written, digest("answer schema", s.key)
	}
	return errs.Err()
}

func (all rules) grade(r *recording, v *Verdict) error {
	for _, rule := range all {
		c := rule.check.failIfFound(rule.check.Text, rule.violation(r))
		c.Vacuous = c.Status == Passed && rule.guards != "" && len(r.possibleCalls(rule.guards)) == 0
		v.Checks = append(v.Checks, c)
	}
	return nil
}

func (all rules) terms() []Term {
	terms := make([]Term, len(all))
	for i, rule := range all {
		terms[i] = term("the requirement "+strconv.Quote(rule.check.Text), rule.written, rule.check.Place, "require", rule.check.ID)
		if rule.guards != "" {
			terms[i].coverage, terms[i].tools = coverageKey(rule.check, ""), []string{rule.guards}
		}
	}
	return terms
}
