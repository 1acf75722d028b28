// Package metric aggregates scores into metrics. Each metric says how its value,
// its interval and its paired test are computed; there is no default for any of them.
package metric

import (
	"cmp"
	"iter"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
)

// Unit says how a value is written.
type Unit int

// The units.
const (
	Share Unit = iota
	Number
	Milliseconds
	Dollars
)

// Metric is one figure of a suite.
type Metric struct {
	Name, Title    string
	Unit           Unit
	HigherIsBetter bool
	// Score names the score that a suite must grade to have this metric; empty if every suite has it.
	Score string
	// ByScore means that the metric follows from that score alone, so the tasks in which it fell explain a drop.
	ByScore bool
	// Concerns, if set, says which cases the metric is about.
	Concerns func(*sample.Sample) bool
	// Needs says what it takes to know the metric, for an error message.
	Needs string
	// Measure is nil for an exact count that the job supplies. Such a metric
	// is not compared with the baseline, and takes only a floor or a ceiling.
	Measure Measure

	k int
}

// Measure computes a metric.
type Measure interface {
	// Value is false if the set lacks what the metric needs.
	Value(*Set) (float64, bool)
	// Interval is the 95% interval of a value that is known.
	Interval(*Set) [2]float64
	// Changes says how much each task moved the metric from base to head, for a paired test.
	Changes(Pairs) []float64
}

// Pairs yields each task's trials on the base and on head.
type Pairs = iter.Seq2[sample.Trials, sample.Trials]

// Chance is the one-sided p-value of the metric's change for the worse.
func (m Metric) Chance(pairs Pairs) float64 { return stats.SignFlip(m.losses(pairs)) }

// TasksNeeded is about how many tasks it would take for a change like this one to be significant at a level.
func (m Metric) TasksNeeded(pairs Pairs, level float64) int {
	tasks := 0
	for range pairs {
		tasks++
	}
	return int(math.Ceil(float64(tasks) * stats.TimesAsMany(m.losses(pairs), level)))
}

func (m Metric) losses(pairs Pairs) []float64 {
	losses := m.Measure.Changes(pairs)
	if m.HigherIsBetter {
		for i := range losses {
			losses[i] = -losses[i]
		}
	}
	return losses
}

// K is the k of pass^k or pass@k, else 0.
func (m Metric) K() int { return m.k }

// Values computes those of the metrics that can be known. The others are absent, never 0.
func Values(metrics []Metric, set *Set) map[string]float64 {
	values := map[string]float64{}
	for _, m := range metrics {
		if m.Measure == nil {
			continue
		}
		if value, known := m.Measure.Value(set); known {
			values[m.Name] = value
		}
	}
	return values
}

// For lists the metrics of a suite whose graders give these scores.
func For(scores []string) []Metric {
	return slices.DeleteFunc(slices.Clone(catalogue), func(m Metric) bool { return m.Score != "" && !slices.Contains(scores, m.Score) })
}

var positions = sync.OnceValue(func() map[string]int {
	byName := map[string]int{}
	for i, m := range catalogue {
		byName[m.Name] = i + 1
	}
	return byName
})

// Find looks a metric up by name.
func Find(name string) (Metric, bool) {
	if i := positions()[name]; i > 0 {
		return catalogue[i-1], true
	}
	if m, found := ofLabel(name); found {
		return m, true
	}
	if m, found := ofJudge(name); found {
		return m, true
	}
	return OfGrader(name), false
}

// Named is Find for a name that a suite has: one that is not built in is a grader's.
func Named(name string) Metric {
	m, _ := Find(name)
	return m
}

// Names lists metrics for a message, with pass^k and pass@k once each.
func Names(metrics []Metric) []string {
	var names []string
	for _, m := range metrics {
		if m.k <= 1 {
			names = append(names, m.Name)
		}
	}
	return names
}

// Sorted returns the names in the order of the reports.
func Sorted(values map[string]float64) []string {
	return slices.SortedFunc(maps.Keys(values), Compare)
}

// Compare orders two names as the reports do.
func Compare(a, b string) int {
	rank := func(name string) int {
		if _, found := ofLabel(name); found {
			return 3 * positions()[WorstSlice]
		}
		if strings.HasPrefix(name, Kappa) {
			return 3*positions()[PassRate] + 2
		}
		return cmp.Or(3*positions()[name], 3*positions()[PassRate]+1) // a grader's follows the pass rate
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
}
