package metric

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/text"
)

// oneLabel measures recall.LABEL, precision.LABEL or f1.LABEL.
type oneLabel struct {
	label string
	title string
	of    func(margin) float64
	// expected and answered say which cases can move it: those with the label, and those that are given it.
	expected, answered bool
}

var labelMeasures = map[string]oneLabel{
	"recall":    {title: "recall", of: func(g margin) float64 { return ratio(g.right, g.expected) }, expected: true},
	"precision": {title: "precision", of: func(g margin) float64 { return ratio(g.right, g.predicted) }, answered: true},
	"f1":        {title: "F1", of: margin.f1, expected: true, answered: true},
}

// ofLabel makes the metric with a name such as recall.security.
func ofLabel(name string) (Metric, bool) {
	kind, label, _ := strings.Cut(name, ".")
	m, known := labelMeasures[kind]
	m.label = label
	return Metric{Name: name, Title: m.title + " of " + label, HigherIsBetter: true, Score: sample.Label, Needs: "a case with that label", Measure: m,
		Concerns: func(s *sample.Sample) bool { return m.concerns(s, s) }}, known && label != ""
}

func (m oneLabel) concerns(was, now *sample.Sample) bool {
	return m.expected && m.isIn(now.Label, "") || m.answered && (m.isIn(was.Got, now.Label) || m.isIn(now.Got, now.Label))
}

func (m oneLabel) isIn(written, caseLabel string) bool {
	return slices.ContainsFunc(sample.Members(written, caseLabel), func(label string) bool { return text.Fold(label) == text.Fold(m.label) })
}

func (m oneLabel) at(matrix *Matrix, counts []int) margin {
	i := slices.IndexFunc(matrix.Labels, func(label string) bool { return text.Fold(label) == text.Fold(m.label) })
	if i < 0 {
		return margin{}
	}
	return matrix.margins(counts, make([]margin, len(matrix.Labels)))[i]
}

func (m oneLabel) Value(set *Set) (float64, bool) {
	g := m.at(set.Confusion(), set.Confusion().counts())
	return m.of(g), g.expected > 0
}

func (m oneLabel) Interval(set *Set) [2]float64 {
	matrix := set.Confusion()
	switch g := m.at(matrix, matrix.counts()); {
	case !m.answered:
		return stats.Wilson(float64(g.right), float64(g.expected))
	case !m.expected:
		return stats.Wilson(float64(g.right), float64(max(1, g.predicted)))
	}
	return stats.Bootstrap(matrix.counts(), func(counts []int) float64 {
		g := m.at(matrix, counts)
		return m.of(g)
	})
}

func (m oneLabel) Changes(pairs Pairs) []float64 { return correctness(pairs, m.concerns) }

// correctness gives the change in the label's score, for the cases that something holds for.
func correctness(pairs Pairs, holds func(was, now *sample.Sample) bool) []float64 {
	return meanScore(sample.Label).Changes(func(yield func(was, now sample.Trials) bool) {
		for was, now := range pairs {
			if holds(was[0], now[0]) && !yield(was, now) {
				return
			}
		}
	})
}
