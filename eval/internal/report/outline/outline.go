// Package outline decides what a report says, in what order and at what length.
// Markdown, the terminal and HTML lay out the same outline.
//
// The result may be malformed or hostile. Every text of an outline is one masked
// line of bounded length, and is plain: the layout escapes it.
package outline

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/flowchart"
)

// Topic is what a section is about.
type Topic int

// The topics, most important first. Those from Routing on are the details of a suite.
const (
	Verdict Topic = iota
	Problems
	Reasons
	Accepted
	Notes
	Overview
	SideBySide
	Figures
	Routing
	ChangedCalls
	Broke
	FailedChecks
	Errored
	Tasks
	Unverified
	Graph
	Trials
	Failing
	Slices
	Labels
	Matrix
	Costs
	Tools
	Fixed
)

// Section is a titled part of a report.
type Section struct {
	Topic  Topic
	Title  string        // of a detail, it holds no text of a user's
	Suite  *result.Suite // nil if it is about the whole run
	Blocks []Block
}

// Block holds one of these.
type Block struct {
	Text  string
	List  *List
	Table *Table
	Chart *flowchart.Chart
}

// List is a list of entries.
type List struct {
	Entries []Entry
	More    int // left out
	// In the page, Link leads to those left out, or else Rest has the first of them.
	Link Link
	Rest []Entry
}

// Entry is an element of a List.
type Entry struct {
	Lead  string // what it is about
	Link  Link
	Text  string
	Place string
	Facts []Fact
	Items List
	Hint  string
}

// The most that a report shows of each thing.
const (
	mostSuites  = 100
	mostEntries = 50
	mostItems   = 5
	mostRows    = 25
	fewRows     = 10
)

// Of outlines a result. The first section is the verdict.
func Of(r *result.Result) []Section {
	verdict := VerdictOf(r)
	top := Section{Topic: Verdict, Title: Sentence(cmp.Or(r.Headline, Word(verdict)))}
	suites := Suites(r)
	shown := first(suites, mostSuites)
	sections := []Section{problems(r), findings(r, shown, false), findings(r, shown, true), notes(r), overview(suites), sideBySide(r, shown)}
	for _, s := range shown {
		sections = append(sections, suiteSections(s)...)
	}
	sections = slices.DeleteFunc(sections, func(s Section) bool { return len(s.Blocks) == 0 })
	return slices.Insert(sections, 0, top)
}

func suiteSections(s *result.Suite) []Section {
	sections := []Section{figures(s)}
	if s.NotEvaluated == "" { // a section with nothing to show is dropped
		sections = append(sections, routing(s), changedTasks(s), brokenCases(s), brokenTasks(s), failedChecks(s), erroredCases(s), failingCases(s), failingTasks(s),
			fixedCases(s), fixedTasks(s), unverified(s), graph(s), trials(s), slicesOf(s), matrix(s), labels(s), tools(s), costs(s))
	}
	for i := range sections {
		sections[i].Suite = s
	}
	return sections
}

// Suites lists a result's suites, those that did not pass first.
func Suites(r *result.Result) []*result.Suite {
	return slices.Concat(
		where(r.Suites, func(s **result.Suite) bool { return *s != nil && bad((*s).Verdict) }),
		where(r.Suites, func(s **result.Suite) bool { return *s != nil && !bad((*s).Verdict) }))
}

func bad(v result.Verdict) bool { return v == result.Failed || v == result.Error }

// caveat is how a pass is marked.
func caveat(v result.Verdict) result.Verdict {
	if v == result.NotCompared || v == result.WithinNoise {
		return v
	}
	return result.Passed
}

// VerdictOf is a verdict or the caveat of a pass, and Passed only if all of the result says so.
func VerdictOf(r *result.Result) result.Verdict {
	switch {
	case r.Verdict == result.Error, r.Verdict == result.Partial:
		return r.Verdict
	case r.Passed && (r.Verdict == result.Passed || r.Verdict == ""):
		return caveat(r.Caveat)
	}
	return result.Failed
}

// Word names a verdict.
func Word(v result.Verdict) string {
	switch v {
	case result.Passed:
		return "Passed"
	case result.Failed:
		return "Failed"
	case result.Error:
		return "Could not evaluate"
	case result.NotCompared:
		return "Within limits"
	case result.WithinNoise:
		return "Inconclusive"
	}
	return "Not gated"
}

// Icon stands for a verdict.
func Icon(v result.Verdict) string {
	switch v {
	case result.Passed:
		return "✅"
	case result.Failed:
		return "❌"
	case result.Error:
		return "⚠️"
	case result.WithinNoise:
		return "🟡"
	}
	return "⚪"
}

// SuiteVerdict is a suite's verdict, or Partial if it was not judged.
func SuiteVerdict(s *result.Suite) result.Verdict {
	if bad(s.Verdict) {
		return s.Verdict
	}
	if s.Verdict == result.Passed && s.NotEvaluated == "" {
		return caveat(s.Caveat)
	}
	return result.Partial
}

func (s *Section) say(sentence string) {
	if sentence = Sentence(sentence); sentence != "" {
		s.Blocks = append(s.Blocks, Block{Text: sentence})
	}
}

func (s *Section) list(l List) {
	if len(l.Entries) > 0 {
		s.Blocks = append(s.Blocks, Block{List: &l})
	}
}

// Shortened returns the section with at most n rows in each table and list.
func (s Section) Shortened(n int) Section {
	s.Blocks = slices.Clone(s.Blocks)
	for i, b := range s.Blocks {
		if b.List != nil {
			s.Blocks[i].List = new(b.List.shortened(n))
		}
		if b.Table != nil && len(b.Table.Rows) > n {
			t := *b.Table
			t.Rows, t.More = t.Rows[:n], t.More+len(t.Rows)-n
			s.Blocks[i].Table = &t
		}
	}
	return s
}

func (l List) shortened(n int) List {
	l.Entries, l.More = first(l.Entries, n), l.More+max(0, len(l.Entries)-n)
	return l
}

func first[T any](all []T, n int) []T { return all[:min(len(all), n)] }

func where[T any](all []T, holds func(*T) bool) []T {
	var kept []T
	for i := range all {
		if holds(&all[i]) {
			kept = append(kept, all[i])
		}
	}
	return kept
}
