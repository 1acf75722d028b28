package gate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/text"
)

// Decide orders the findings, accepts those that accepts says to and that may
// be, and sets the verdicts and headlines. accepts may be nil.
func Decide(r *result.Result, accepts func(result.Finding) bool) {
	for i := range r.Findings {
		f := &r.Findings[i]
		f.Accepted = f.Kind.Acceptable() && accepts != nil && accepts(*f)
	}
	rank := func(f result.Finding) int {
		i := slices.Index([]result.Kind{result.Errored, result.Regression, result.Limit, result.TestChange, result.NoBase}, f.Kind)
		if f.Critical {
			i = -1
		} else if f.Accepted {
			i += 100
		}
		return i
	}
	slices.SortStableFunc(r.Findings, func(a, b result.Finding) int { return rank(a) - rank(b) })
	open := slices.DeleteFunc(slices.Clone(r.Findings), func(f result.Finding) bool { return f.Accepted })

	for _, s := range r.Suites {
		if i := slices.IndexFunc(open, func(f result.Finding) bool { return f.Suite == s.Name }); i >= 0 && s.Verdict != result.Error {
			s.Verdict, s.Caveat, s.Headline = result.Failed, "", open[i].Message
		} else if s.Verdict = cmp.Or(s.Verdict, result.Passed); s.Caveat != result.WithinNoise {
			if s.Headline = Standing(s); s.Comparison == nil && s.Verdict == result.Passed {
				s.Caveat = result.NotCompared
			}
		}
	}
	switch r.Caveat = ""; {
	case len(r.Errors) > 0:
		r.Verdict, r.Headline = result.Error, r.Errors[0].Message+more(len(r.Errors)-1, "error")
		if at := r.Errors[0].Place; at.File != "" {
			r.Headline = at.String() + ": " + r.Headline
		}
	case len(open) > 0:
		r.Verdict, r.Headline = result.Failed, open[0].Message
		if open[0].Suite != "" {
			r.Headline = open[0].Suite + ": " + r.Headline
		}
		r.Headline += failedSuites(r.Suites)
	default:
		r.Verdict, r.Headline = result.Passed, passing(r)
		for _, s := range r.Suites {
			if s.Caveat == result.WithinNoise && r.Caveat != s.Caveat && len(r.Suites) > 1 {
				r.Headline = s.Name + ": " + s.Headline + "; " + r.Headline
			}
			if r.Caveat != result.WithinNoise {
				r.Caveat = cmp.Or(s.Caveat, r.Caveat)
			}
		}
	}
	r.Passed = r.Verdict == result.Passed
}

func failedSuites(suites []*result.Suite) string {
	failed := slices.DeleteFunc(slices.Clone(suites), func(s *result.Suite) bool { return s.Verdict != result.Failed })
	if len(suites) < 2 || len(failed) == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d of %d suites failed)", len(failed), len(suites))
}

// behaviour words what a suite does differently without failing for it, or "".
func behaviour(s *result.Suite) string {
	switch {
	case s.Impact != nil && len(s.Impact.Summary) > 0:
		return s.Impact.Summary[0]
	case s.Comparison != nil && s.Comparison.CallsChanged > 0:
		return "the calls changed in " + text.Count(s.Comparison.CallsChanged, "passing task")
	}
	return ""
}

func more(n int, noun string) string {
	if n == 0 {
		return ""
	}
	return " (and " + text.Count(n, "more "+noun) + ")"
}

// Figure words a suite's main metric: "accuracy 91.2% on 3,080 cases".
func Figure(s *result.Suite) string {
	m := metric.Named(s.Terms().Main)
	if value, known := s.Metrics[m.Name]; known {
		return fmt.Sprintf("%s %s on %s", m.Title, m.Unit.Format(value), s.Size())
	}
	return text.Count(s.Cases, "unlabelled ticket")
}

// Standing sums up a suite, findings aside.
func Standing(s *result.Suite) string {
	if s.NotEvaluated != "" {
		return "not evaluated"
	}
	summary := Figure(s)
	_, measured := s.Metrics[s.Terms().Main]
	var parts []string
	if changed := behaviour(s); changed != "" {
		parts = append(parts, changed)
	}
	switch {
	case s.Comparison == nil:
		parts = append(parts, summary, "not compared until it has a baseline")
	case !measured && parts == nil:
		parts = append(parts, summary, "no decision changed")
	case !measured:
		parts = append(parts, summary)
	default:
		parts = append(parts, summary, flips(s))
	}
	return strings.Join(parts, "; ")
}

// passing words a pass, and never hides what was accepted or left unchecked.
func passing(r *result.Result) string {
	var parts []string
	if len(r.Suites) == 1 {
		parts = append(parts, r.Suites[0].Name+": "+r.Suites[0].Headline)
	} else {
		var evaluated, uncompared int
		noise := slices.ContainsFunc(r.Suites, func(s *result.Suite) bool { return s.Caveat == result.WithinNoise })
		for _, s := range r.Suites {
			if s.NotEvaluated != "" {
				continue
			}
			if evaluated++; s.Comparison == nil {
				uncompared++
			}
			if changed := behaviour(s); changed != "" && parts == nil {
				parts = append(parts, s.Name+": "+changed)
			}
		}
		switch {
		case uncompared == 0 && !noise && len(r.Findings) == 0 && evaluated > 0:
			parts = append(parts, "no regression in "+text.Count(evaluated, "suite"))
		case evaluated > 0:
			parts = append(parts, text.Count(evaluated, "suite")+" within limits")
		}
		if uncompared == 1 {
			parts = append(parts, "1 not compared until it has a baseline")
		} else if uncompared > 1 {
			parts = append(parts, fmt.Sprintf("%d not compared until they have a baseline", uncompared))
		}
		if skipped := len(r.Suites) - evaluated; skipped > 0 {
			parts = append(parts, text.Count(skipped, "suite")+" not evaluated")
		}
	}
	if len(r.Findings) > 0 {
		parts = append(parts, text.Count(len(r.Findings), "change")+" accepted")
	}
	return strings.Join(parts, "; ")
}
