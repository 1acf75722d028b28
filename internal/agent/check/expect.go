package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Expect names the calls that a run must make.
type Expect struct {
	Match       yamlfile.At[string]       `yaml:"match"`
	Args        yamlfile.At[string]       `yaml:"args"`
	Calls       yamlfile.Node             `yaml:"calls"`
	File        []yamlfile.At[string]     `yaml:"file"`
	Matchers    yamlfile.Entries[matcher] `yaml:"matchers"`
	Forbid      []yamlfile.At[string]     `yaml:"forbid"`
	IgnoreTools []string                  `yaml:"ignore_tools"`
	Place       diag.Place
}

// The modes of `match` and `args`.
const (
	exact    = "exact"
	inOrder  = "in_order"
	anyOrder = "any_order"
	subset   = "subset"
	ignore   = "ignore"
)

// expectation is a compiled Expect. Its calls are inline, or by task, or else each run's own.
type expectation struct {
	Expect
	match, args string
	inline      *expectedList
	byTask      map[string]*expectedList
}

func newExpectation(spec Expect, dir string) (*expectation, error) {
	var errs diag.List
	mode := func(key string, written yamlfile.At[string], modes ...string) string {
		chosen := text.Key(written.Value)
		if written.Set() && !slices.Contains(modes, chosen) {
			errs.Add(written.Place.Errorf("unknown %s mode %q%s", key, written.Value, diag.Suggest(chosen, modes)))
		}
		return cmp.Or(chosen, modes[0])
	}
	e := &expectation{Expect: spec, match: mode("match", spec.Match, inOrder, anyOrder, exact), args: mode("args", spec.Args, subset, exact, ignore)}
	e.Matchers = namedFirst(spec.Matchers)
	errs.Add(e.refuseUnusedMatchers(spec.Matchers))
	var err error
	switch {
	case spec.Calls.Node != nil && len(spec.File) > 0:
		err = spec.File[0].Place.Errorf("`expect` has both `calls` and `file`; keep one")
	case spec.Calls.Node != nil:
		e.inline, err = e.readList(spec.Calls, true)
	case len(spec.File) > 0:
		e.byTask, err = e.readFiles(dir)
	}
	errs.Add(err)
	return e, errs.Err()
}

func (e *expectation) expectedFor(r *recording) (*expectedList, error) {
	switch {
	case e.inline != nil:
		return e.inline, nil
	case e.byTask != nil:
		task := strings.TrimSpace(cmp.Or(r.Task, r.Prompt))
		if list := e.byTask[task]; list != nil {
			return list, nil
		}
		return nil, r.Place.Errorf("%s has no expected calls for the task %s; add them, or [] for none", e.File[0].Value, expression.Show(task))
	case r.Expected == nil:
		return nil, e.Place.Errorf("`expect` has no calls, and the run at %s records none; add `calls` (`[]` expects none) or `file`", r.Place)
	}
	list := &expectedList{place: e.Place}
	for _, call := range *r.Expected {
		list.add(e, expectedCall{name: call.Name, args: decode(argumentsOf(call)), place: e.Place})
	}
	return list, nil
}

func (e *expectation) grade(r *recording, v *Verdict) error {
	list, err := e.expectedFor(r)
	if err != nil {
		return err
	}
	m := &matching{recording: r, wanted: list.calls, args: e.args, skipped: map[int]bool{}}
	for _, name := range e.IgnoreTools {
		for _, call := range r.byName[name] {
			m.skipped[call] = true
		}
	}
	var c Check
	switch e.match {
	case exact:
		c = newCheck(list.place, "the run makes exactly the expected calls").failIfFound(m.exact())
	case inOrder:
		c = newCheck(list.place, "the run makes the expected calls in order").failIfFound(m.inOrder())
	default:
		c = newCheck(list.place, "the run makes the expected calls in any order").failIfFound(m.anyOrder())
	}
	if m.overLimit() {
		return r.Place.Errorf("matching the expected calls takes more than the limit of %s comparisons; give each a literal argument that tells it apart", text.Grouped(maxComparisons))
	}
	v.Checks = append(v.Checks, c)
	for _, tool := range e.Forbid {
		found := ""
		if calls := r.possibleCalls(tool.Value); len(calls) > 0 {
			found = fmt.Sprintf("%s, the first being %s", text.Count(len(calls), "call"), r.show(calls[0]))
		}
		v.Checks = append(v.Checks, newCheck(tool.Place, "%s is never called", tool.Value).failIfFound("no call of "+tool.Value, found))
	}
	return nil
}

// possibleCalls returns the calls that may be to a tool. Where a call counts against
// the run, mcp_a_b_c must count as c too, since the server may be a_b.
func (r *recording) possibleCalls(tool string) []int {
	var calls []int
	for i, call := range r.Calls {
		if r.is(i, tool) || call.Server == "" && strings.HasPrefix(call.Name, "mcp_") &&
			!strings.HasPrefix(call.Name, "mcp__") && strings.HasSuffix(call.Name, "_"+tool) {
			calls = append(calls, i)
		}
	}
	return calls
}

func (e *expectation) terms() []Term {
	settings := []string{e.match, e.args, fmt.Sprint(e.inline != nil, e.byTask != nil), describeMatchers(e.Matchers)}
	settings = append(settings, slices.Sorted(slices.Values(e.IgnoreTools))...)
	terms := []Term{term("`expect` with its modes, matchers and ignored tools", e.Place, "expect", digest(settings...))}
	for _, tool := range e.Forbid {
		terms = append(terms, term("the forbidden tool "+tool.Value, tool.Place, "forbid", tool.Value))
	}
	if e.inline != nil {
		terms = append(terms, e.inline.terms(e.match, "")...)
	}
	for _, task := range slices.Sorted(maps.Keys(e.byTask)) {
		terms = append(terms, e.byTask[task].terms(e.match, fmt.Sprintf(" of task %q", task))...)
	}
	return terms
}

func (l *expectedList) terms(match, of string) []Term {
	keys := make([]string, len(l.calls))
	for i, w := range l.calls {
		keys[i] = digest(w.key)
	}
	name := "the expected calls" + of
	if match == exact { // here an added call changes the test instead of tightening it
		return []Term{term(name, l.place, "calls", of, digest(keys...))}
	}
	terms := []Term{term(name, l.place, "calls", of)}
	keys = numbered(keys)
	for i, w := range l.calls {
		terms = append(terms, term("the expected call "+showCall(w.name, w.args)+of, w.place, "call", of, keys[i]))
	}
	if match == inOrder {
		terms = append(terms, orderTerms("the order of "+name, l.place, "calls"+of, keys)...)
	}
	return terms
}
