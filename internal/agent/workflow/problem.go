package workflow

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Severity says how much a problem matters.
type Severity string

// The severities. Only an Error fails a lint.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// Problem is one lint finding.
type Problem struct {
	diag.Place
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
}

func (p Problem) String() string { return fmt.Sprintf("%s: %s: %s", p.Place, p.Severity, p.Message) }

// Problems collects the lint findings of a Markdown workflow or a graph.
type Problems []Problem

// Addf adds a finding.
func (all *Problems) Addf(severity Severity, at diag.Place, format string, args ...any) {
	*all = append(*all, Problem{at, severity, fmt.Sprintf(format, args...)})
}

// AddUncompiled reports an assertion that did not compile, either as a typo or as prose.
func (all *Problems) AddUncompiled(a Assertion, isTypo bool, cause error) {
	if shown := text.Excerpt(a.Text, 120); isTypo {
		all.Addf(Error, a.Place, "the assertion `%s` does not compile: %v", shown, cause)
	} else {
		all.Addf(Note, a.Place, "`%s` is prose and stays unverified; to check it, map it to an expression under the suite's `checks`", shown)
	}
}

// Suggest is diag.Suggest, which is slow, until the file has too many findings to read.
func (all Problems) Suggest(word string, valid []string) string {
	if len(all) > 100 {
		return ""
	}
	return diag.Suggest(word, valid)
}

// Sorted returns the findings in the order of the file, without repeats. It is never nil.
func (all Problems) Sorted() Problems {
	sorted := append(Problems{}, all...)
	slices.SortStableFunc(sorted, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return slices.Compact(sorted)
}

// Only returns the findings of one severity.
func (all Problems) Only(severity Severity) Problems {
	return slices.DeleteFunc(slices.Clone(all), func(p Problem) bool { return p.Severity != severity })
}

// Err joins the findings that are errors.
func (all Problems) Err() error {
	var errs diag.List
	for _, p := range all.Only(Error) {
		errs.Add(p.Errorf("%s", p.Message))
	}
	return errs.Err()
}
