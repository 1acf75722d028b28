package history

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Trend is one metric of one suite, over the commits that have it.
type Trend struct {
	Suite  string
	Metric metric.Metric
	Points []Point // oldest first
	// Missing counts the later commits that have no value, and Why is the newest one's reason.
	Missing int
	Why     string
}

// Point is a suite at a commit.
type Point struct {
	*Commit
	*Suite
	Value float64
}

// Trends gives a trend for each suite of the newest commit that has any, those that moved first.
// name is a metric, or "" for each suite's main one.
func Trends(commits []*Commit, name string) ([]Trend, error) {
	var newest []*Suite
	known := map[string]float64{}
	for _, c := range commits {
		for _, s := range c.Suites {
			newest = c.Suites
			for has := range s.Metrics {
				known[has] = 0
			}
		}
	}
	if _, found := known[name]; name != "" && !found && len(known) > 0 {
		return nil, fmt.Errorf("no suite has the metric %q%s", name, diag.Suggest(name, metric.Sorted(known)))
	}
	var moved, flat []Trend
	for _, s := range newest {
		if t := trendOf(commits, s.Name, name); t.Moved() {
			moved = append(moved, t)
		} else {
			flat = append(flat, t)
		}
	}
	return append(moved, flat...), nil
}

func trendOf(commits []*Commit, suite, name string) Trend {
	t := Trend{Suite: suite}
	missing := 0
	for _, c := range slices.Backward(commits) {
		s := &Suite{NotEvaluated: cmp.Or(c.Error, "the config lacks the suite")}
		if i := slices.IndexFunc(c.Suites, func(s *Suite) bool { return s.Name == suite }); i >= 0 {
			s = c.Suites[i]
		}
		name = cmp.Or(name, s.MainMetric)
		if value, known := s.Metrics[name]; known {
			t.Points, t.Missing = append(t.Points, Point{c, s, value}), missing
			continue
		}
		if missing++; t.Why == "" {
			t.Why = c.Short() + ": " + cmp.Or(s.NotEvaluated, "it does not measure "+cmp.Or(name, "any score"))
		}
	}
	slices.Reverse(t.Points)
	t.Metric = metric.Named(name)
	return t
}

// Moved reports whether there is more to say than the value.
func (t Trend) Moved() bool {
	return slices.ContainsFunc(t.Points, func(p Point) bool { return p.Value != t.Points[0].Value }) || len(t.Drops()) > 0
}

// Drops lists the commits with an accepted drop. The first commit is where the trend starts, so it has none.
func (t Trend) Drops() []Point {
	return slices.DeleteFunc(slices.Clone(t.Points[min(1, len(t.Points)):]), func(p Point) bool { return len(p.AcceptedDrops) == 0 })
}

// Summary words the trend: "accuracy fell 5 points over 6 commits (100.0% → 95.0%); 1 accepted drop".
func (t Trend) Summary() string {
	if len(t.Points) == 0 {
		return "no results. At " + t.Why
	}
	unit, commits := t.Metric.Unit, text.Count(len(t.Points), "commit")
	first, last := t.Points[0].Value, t.Points[len(t.Points)-1].Value
	from, to := unit.FormatPair(first, last)
	var summary string
	switch {
	case first != last:
		summary = fmt.Sprintf("%s %s over %s (%s → %s)", t.Metric.Title, t.movement(last-first), commits, from, to)
	case slices.ContainsFunc(t.Points, func(p Point) bool { return p.Value != first }):
		summary = fmt.Sprintf("%s is back at %s after %s", t.Metric.Title, to, commits)
	default:
		summary = fmt.Sprintf("%s is %s in %s", t.Metric.Title, to, commits)
	}
	// New or removed cases move the figure too, and could hide a drift.
	paired, edited := 0.0, false
	for _, p := range t.Points[1:] {
		paired, edited = paired+p.Change[t.Metric.Name], edited || len(p.TestChanges) > 0
	}
	if edited && t.movement(paired) != t.movement(last-first) {
		summary += "; leaving out changes to the tests, it " + t.movement(paired)
	}
	if drops := len(t.Drops()); drops > 0 {
		summary += "; " + text.Count(drops, "accepted drop")
	}
	return summary
}

func (t Trend) movement(change float64) string {
	switch {
	case math.Abs(change) < 1e-12:
		return "did not move"
	case change < 0:
		return "fell " + t.Metric.Unit.Change(change)
	}
	return "rose " + t.Metric.Unit.Change(change)
}

func (t Trend) bounds() (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, p := range t.Points {
		low, high = min(low, p.Value), max(high, p.Value)
	}
	return low, high
}

// Sparkline draws a bar for each commit, from the lowest value to the highest.
func (t Trend) Sparkline() string {
	bars := []rune("▁▂▃▄▅▆▇█")
	low, high := t.bounds()
	var line strings.Builder
	for _, p := range t.Points {
		height := 0.5
		if high > low {
			height = (p.Value - low) / (high - low)
		}
		line.WriteRune(bars[int(math.Round(height*float64(len(bars)-1)))])
	}
	return line.String()
}
