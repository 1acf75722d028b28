package outline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/text"
)

// figures opens a suite: what was evaluated, its quality, and every metric that has a limit.
func figures(s *result.Suite) Section {
	section := Section{Topic: Figures, Title: Name(s.Name)}
	if s.NotEvaluated != "" {
		section.say(because("Not evaluated", s.NotEvaluated))
		return section
	}
	section.say(join(" · ", s.Size()+when(s.TaskCount > 0 && s.TaskCount != s.Cases, " of "+text.Count(s.TaskCount, "task")),
		Name(s.Subject), when(s.Varies, "varies from run to run")))
	section.metrics(s, where(rowsOf(s), func(r *result.Row) bool {
		m := metric.Named(r.Metric)
		if !r.Failed && r.Value == 0 && !moved(r) && m.Unit == metric.Number && !m.HigherIsBetter {
			return false // no errors, no false claims: nothing to read
		}
		return r.Failed || len(r.Limits) > 0 || m.K() == 0 && !isCost(m)
	}))
	if s.Comparison != nil {
		section.say(comparison(s))
	}
	if s.NotCompared != "" {
		section.say(because("Not compared", s.NotCompared))
	}
	section.list(listOf(s.Notes, mostRows, note))
	return section
}

func costs(s *result.Suite) Section {
	section := Section{Topic: Costs, Title: "Latency and cost"}
	section.metrics(s, where(rowsOf(s), func(r *result.Row) bool { return isCost(metric.Named(r.Metric)) }))
	return section
}

func isCost(m metric.Metric) bool {
	return m.Unit == metric.Milliseconds || m.Unit == metric.Dollars || m.Name == metric.TokensPerRun || m.Name == metric.CallsPerRun
}

// rowsOf falls back on the bare metrics of a suite that was not gated.
func rowsOf(s *result.Suite) []result.Row {
	if len(s.Rows) > 0 {
		return s.Rows
	}
	var rows []result.Row
	for _, name := range metric.Sorted(s.Metrics) {
		rows = append(rows, result.Row{Metric: name, Value: s.Metrics[name]})
	}
	return rows
}

func compared(r result.Row) bool { return r.Before != nil && r.After != nil }
func moved(r *result.Row) bool   { return compared(*r) && *r.Before != *r.After }

func (s *Section) metrics(suite *result.Suite, rows []result.Row) {
	c, head := suite.Comparison, "Value"
	if slices.ContainsFunc(rows, compared) {
		head = "Head"
	}
	// A case that was added, relabelled or reworded counts in the suite's own figure alone.
	edited := c != nil && c.Relabelled+c.Reworded > 0 && c.Shared+c.Added < suite.Cases
	more := edited || c != nil && c.Added > 0
	apart := head == "Head" && c != nil && (more || c.Removed > 0)
	t := newTable(prose("Metric"), number("Base"), number(head), number("Change"), number("All "+suite.Terms().Task+"s"), number("95% interval"), prose("Limit"))
	noise := false
	for _, r := range first(rows, mostEntries) {
		m := metric.Named(r.Metric)
		before, after, all, change := "", m.Unit.Format(r.Value), "", ""
		if apart {
			after, all = "", when(more || !compared(r), after)
		}
		if compared(r) {
			before, after = m.Unit.FormatPair(*r.Before, *r.After)
			change = when(r.Noise && moved(&r), "~ ") + signed(m.Unit, *r.After-*r.Before)
			if m.Unit == metric.Milliseconds && suite.OwnTimings && len(r.Limits) == 0 {
				// Timings differ on every run, and a column of such changes reads like news.
				before, after, change = m.Unit.Format(*r.Before), m.Unit.Format(*r.After), ""
			}
			noise = noise || r.Noise && moved(&r)
		}
		limits := when(r.Failed, "❌ ") + strings.Join(first(r.Limits, mostItems), ", ")
		t.add(Name(m.Title), before, after, change, all, interval(suite, r.Metric), limits).Failed = r.Failed
	}
	s.table(t, len(rows))
	if s.Topic == Figures || noise {
		s.say(join(" ", when(apart, "Base and Head cover the "+text.Count(shared(c), suite.Terms().Task)+" that both have"+when(edited, " unchanged")+"."),
			when(noise, "A change marked ~ is within noise.")))
	}
}

func shared(c *result.Comparison) int {
	if c == nil {
		return 0
	}
	return c.Shared
}

// signed writes a change, and nothing for none.
func signed(u metric.Unit, difference float64) string {
	switch {
	case difference > 0:
		return "+" + u.Change(difference)
	case difference < 0:
		return "−" + u.Change(difference)
	}
	return ""
}

func comparison(s *result.Suite) string {
	c := s.Comparison
	flips := "no " + s.Terms().Task + " broke and none was fixed"
	if c.Broke != 0 || c.Fixed != 0 {
		flips = text.Count(c.Broke, s.Terms().Task) + " broke, " + text.Grouped(c.Fixed) + " fixed (McNemar " + pValue(c.McNemarP) + ")"
	}
	if s.MainMetric != "" && c.Broke+c.Fixed > 0 {
		flips = text.Count(c.Broke, s.Terms().Task) + " scored lower, " + text.Grouped(c.Fixed) + " higher (sign test " + pValue(c.McNemarP) + ")"
	}
	main, other := "label", "priority"
	if s.TaskCount > 0 {
		main, other = "pass rate", "another check or score"
	} else if len(s.Graders) > 0 || slices.ContainsFunc(s.Examples, func(e result.Example) bool {
		return e.Change == result.Broke && e.MaxPriority == 0 && e.Expected == e.Got
	}) {
		other = "another score"
	}
	main = cmp.Or(Name(s.MainMetric), main)
	if late := Changes(s).Broke - c.Broke; late > 0 && c.Broke == 0 && c.Fixed == 0 {
		flips = text.Count(late, s.Terms().Task) + " broke by " + other + ", and none by " + main
	} else if late > 0 {
		flips += " by " + main + "; " + text.Grouped(late) + " more broke by " + other
	}
	edits := join(", ", tally(c.CallsChanged, "passed with other calls"), tally(c.Added, "added"), tally(c.Removed, "removed"), tally(c.Relabelled, "relabelled"), tally(c.Reworded, "reworded"))
	return "Against " + Line(c.Source, longestCell) + ": " + join("; ", flips, edits) + "."
}

func pValue(p float64) string {
	if p < 0.001 {
		return "p < 0.001"
	}
	return "p = " + strconv.FormatFloat(p, 'g', 2, 64)
}
