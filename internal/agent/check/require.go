package check

import (
	"fmt"
	"regexp"
	"slices"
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
	value     string                  // for its Term
	violation func(*recording) string // what breaks it, or ""
}

type rules []rule

func (all *rules) add(at diag.Place, description, detail string, violation func(*recording) string) {
	*all = append(*all, rule{newCheck(at, "%s", description), digest(description, detail), violation})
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
		all.add(b.Place, description, "", b.violation)
	}
	errs.Add(all.addLimits(spec))
	if spec.NoToolErrors.Value {
		all.add(spec.NoToolErrors.Place, "no tool call fails", "", func(r *recording) string { return r.first(r.callProblem) })
	}
	for _, source := range spec.NoResultMatches {
		re, err := compilePattern(source)
		errs.Add(err)
		all.add(source.Place, "no result matches /"+source.Value+"/", "", func(r *recording) string { return r.resultMatching(re) })
	}
	if spec.ValidArguments.Value {
		all.add(spec.ValidArguments.Place, "every call's arguments meet its tool's schema", "", (&schemaCache{}).invalidArguments)
	}
	errs.Add(all.addAnswer(spec, dir))
	return all, errs.Err()
}

func (all *rules) addLimits(spec Require) error {
	var errs diag.List
	limit := func(at diag.Place, n, least int, description string, violation func(*recording) string) {
		if n < least {
			errs.Add(at.Errorf("this limit must be at least %d", least))
		}
		all.add(at, description, "", violation)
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
		limit(n.Place, n.Value, 0, "at most "+text.Count(n.Value, "call")+" of "+n.Key, func(r *recording) string { return over(n.Value, r.possibleCalls(n.Key)) })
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
		all.add(source.Place, "the answer matches /"+source.Value+"/", "", func(r *recording) string {
			if re.MatchString(r.Answer) {
				return ""
			}
			return "the answer is " + expression.Show(r.Answer)
		})
	}
	if spec.AnswerSchema.Node != nil {
		s, err := readSchema(spec.AnswerSchema, dir)
		errs.Add(err)
		all.add(spec.AnswerSchema.Place(), "the answer meets its schema", s.key, s.invalidAnswer)
	}
	return errs.Err()
}

func (all rules) grade(r *recording, v *Verdict) error {
	for _, rule := range all {
		v.Checks = append(v.Checks, rule.check.failIfFound(rule.check.Text, rule.violation(r)))
	}
	return nil
}

func (all rules) terms() []Term {
	terms := make([]Term, len(all))
	for i, rule := range all {
		terms[i] = term("the requirement "+strconv.Quote(rule.check.Text), rule.check.Place, "require", rule.value)
	}
	return terms
}

func (b before) violation(r *recording) string {
	then := r.byName[b.Then]
	if b.Optional {
		then = r.possibleCalls(b.Then)
	}
	switch {
	case len(then) == 0 && b.Optional:
		return ""
	case len(then) == 0:
		return fmt.Sprintf("%s was never called; the run called %s", b.Then, r.called(0, len(r.Calls)))
	case slices.ContainsFunc(r.between(b.First, 0, then[0]), func(call int) bool { return !r.Calls[call].Error }):
		return ""
	}
	return fmt.Sprintf("no call of %s succeeded before %s", b.First, r.show(then[0]))
}

// first returns the first finding about a call, and how many more there are.
func (r *recording) first(finding func(call int) string) string {
	first, more := "", -1
	for _, call := range r.work {
		if found := finding(call); found != "" {
			if more++; more == 0 {
				first = found
			}
		}
	}
	if more > 0 {
		return fmt.Sprintf("%s; the first: %s", text.Count(more+1, "call"), first)
	}
	return first
}

func (r *recording) resultMatching(re *regexp.Regexp) string {
	return r.first(func(call int) string {
		if r.Calls[call].Result == nil {
			return r.callProblem(call)
		}
		if result := decode(r.Calls[call].Result); re.MatchString(expression.Text(result)) {
			return fmt.Sprintf("calls[%d] %s gave %s", call, shortName(r.Calls[call].Name), expression.Show(result))
		}
		return ""
	})
}

// repeatedOver counts over the whole run, so that a loop of several calls is seen too.
func (r *recording) repeatedOver(limit int) string {
	counts := map[string]int{}
	worst, most := 0, 0
	for _, call := range r.work {
		key := expression.Key([]any{r.Calls[call].Server, r.Calls[call].Name, r.arguments(call)})
		if counts[key]++; counts[key] > most {
			worst, most = call, counts[key]
		}
	}
	if most <= limit {
		return ""
	}
	return fmt.Sprintf("%d times, the last being %s", most, r.show(worst))
}
