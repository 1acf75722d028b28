package check

import (
	"cmp"
	"fmt"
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

	Strict bool // match and args default to exact, as in an ADK eval set
}

// withDefaults fills in a scenario's expect from the suite's, if that names no calls of its own.
func (e Expect) withDefaults(suite *Expect) *Expect {
	if suite != nil && suite.Calls.Node == nil && suite.File == nil {
		e.Match, e.Args = cmp.Or(e.Match, suite.Match), cmp.Or(e.Args, suite.Args)
		e.IgnoreTools = slices.Concat(e.IgnoreTools, suite.IgnoreTools)
		if e.Matchers == nil && text.Key(e.Args.Value) != ignore {
			e.Matchers = suite.Matchers
		}
	}
	return &e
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
	match, args   string
	inline        *expectedList
	byTask        map[string]*expectedList
	callsOptional bool // a run that brings no expected calls is checked for forbidden tools only
}

func newExpectation(spec Expect, dir string, callsOptional bool) (*expectation, error) {
	var errs diag.List
	mode := func(key string, written yamlfile.At[string], modes ...string) string {
		chosen := text.Key(written.Value)
		if written.Set() && !slices.Contains(modes, chosen) {
			errs.Add(written.Place.Errorf("unknown %s mode %q%s", key, written.Value, diag.Suggest(chosen, modes)))
		}
		if spec.Strict {
			return cmp.Or(chosen, exact)
		}
		return cmp.Or(chosen, modes[0])
	}
	e := &expectation{Expect: spec, callsOptional: callsOptional, match: mode("match", spec.Match, inOrder, anyOrder, exact), args: mode("args", spec.Args, subset, exact, ignore)}
	e.Matchers = namedFirst(spec.Matchers)
	errs.Add(e.refuseUnusedMatchers(spec.Matchers))
	var err error
	switch {
	case spec.Calls.Node != nil && len(spec.File) > 0:
		err = spec.File[0].Place.Errorf("`expect` has both `calls` and `file`; keep one")
	case spec.Calls.Node != nil:
		e.inline, err = e.readList(spec.Calls, !spec.Strict)
	case len(spec.File) > 0:
		e.byTask, err = e.readFiles(dir)
	}
	errs.Add(err)
	return e, errs.Err()
}

// describesCalls reports whether any key is set that only expected calls have a use for.
func (e *expectation) describesCalls() bool {
	return e.inline != nil || e.byTask != nil || e.Match.Set() || e.Args.Set() || e.IgnoreTools != nil || e.Matchers != nil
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
	case r.Expected == nil && (e.callsOptional || len(e.Forbid) > 0 && !e.describesCalls()):
		return nil, nil //nolint:nilnil // nothing is expected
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
	if list != nil {
		err = e.gradeCalls(r, list, v)
	}
	for _, tool := range e.Forbid {
		found, calls := "", r.possibleCalls(tool.Value)
		if len(calls) > 0 {
			found = fmt.Sprintf("%s, the first being %s", text.Count(len(calls), "call"), r.show(calls[0]))
		}
		v.Checks = append(v.Checks, newCheck(tool.Place, "%s is never called", tool.Value).failIfFound("no call of "+tool.Value, found, calls...))
	}
	return err
}

func (e *expectation) gradeCalls(r *recording, list *expectedList, v *Verdict) error {
	m := &matching{recording: r, wanted: list.calls, args: e.args, skipped: map[int]bool{}, owner: make([]*expectedCall, len(r.Calls))}
	for _, name := range e.IgnoreTools {
		for _, call := range r.byName[name] {
			m.skipped[call] = true
		}
	}
	description, match := "the expected calls in any order", m.anyOrder
	switch e.match {
	case exact:
		description, match = "exactly the expected calls", m.exact
	case inOrder:
		description, match = "the expected calls in order", m.inOrder
	}
	expected, found := match()
	if m.overLimit() {
		return r.Place.Errorf("matching the expected calls takes more than the limit of %s comparisons; give each a literal argument that tells it apart", text.Grouped(maxComparisons))
	}
	made := newCheck(list.place, "the run makes %s", description)
	made.wanted = list
	v.Checks = append(v.Checks, made.failIfFound(expected, found, m.wrong...))
	if found != "" && e.match != anyOrder {
		m.comparisons = 0
		m.missing, _ = assign(m)
	}
	v.Calls = &CallCounts{Expected: len(m.wanted), Made: len(r.work) - len(m.skipped), Matched: len(m.wanted) - len(m.missing)}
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
