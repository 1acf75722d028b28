package outline

import (
	"cmp"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

func listOf[T any](all []T, most int, entry func(T) Entry) List {
	l := List{More: max(0, len(all)-most)}
	for _, element := range first(all, most) {
		l.Entries = append(l.Entries, entry(element))
	}
	return l
}

// Place writes file:line, and nothing for an unknown place.
func Place(p diag.Place) string {
	if p.Col = 0; p.File == "" {
		return ""
	}
	return Line(p.String(), longestCell)
}

func problems(r *result.Result) Section {
	s := Section{Topic: Problems, Title: "What to fix"}
	s.list(listOf(r.Errors, mostEntries, func(p result.Problem) Entry {
		return Entry{Lead: Place(p.Place), Text: Sentence(p.Message)}
	}))
	return s
}

func note(s string) Entry { return Entry{Text: Sentence(s)} }

func notes(r *result.Result) Section {
	s := Section{Topic: Notes, Title: "Notes"}
	s.list(listOf(r.Notes, mostEntries, note))
	return s
}

func overview(suites []*result.Suite) Section {
	section := Section{Topic: Overview, Title: "Suites"}
	if len(suites) < 2 {
		return section
	}
	t := newTable(prose(""), prose("Suite"), number("Size"), prose("Result"))
	for _, s := range first(suites, mostSuites) {
		t.add(Icon(SuiteVerdict(s)), Name(s.Name), when(s.NotEvaluated == "", s.Size()), cmp.Or(s.Headline, when(s.NotEvaluated != "", "not evaluated"))).Link = LinkTo(s)
	}
	section.table(t, len(suites))
	return section
}

func sideBySide(r *result.Result, suites []*result.Suite) Section {
	section := Section{Topic: SideBySide, Title: "Subjects side by side"}
	for _, group := range first(r.SideBySide, fewRows) {
		t := newTable(prose("Suite"), prose("Subject"), number("Accuracy"), number("95% interval"), number("Macro-F1"),
			number("Errors"), number("Cost per 1,000"), number("Latency p50"), number("Latency p95"))
		for _, name := range first(group.Suites, mostRows) {
			if s := suiteNamed(suites, name); len(s.Metrics) > 0 {
				t.add(Name(name), Name(s.Subject), value(s, metric.Accuracy), interval(s, metric.Accuracy), value(s, metric.MacroF1),
					when(s.Errors > 0, text.Grouped(s.Errors)), cmp.Or(value(s, metric.CostPer1000), "unknown"),
					value(s, metric.LatencyP50), value(s, metric.LatencyP95)).Link = LinkTo(s)
			}
		}
		section.table(t, len(t.Rows)+max(0, len(group.Suites)-mostRows))
	}
	return section
}

func value(s *result.Suite, name string) string {
	v, known := s.Metrics[name]
	return when(known, metric.Named(name).Unit.Format(v))
}

func interval(s *result.Suite, name string) string {
	bounds, known := s.Intervals[name]
	unit := metric.Named(name).Unit
	return when(known && unit == metric.Share, unit.Format(bounds[0])+" – "+unit.Format(bounds[1]))
}
