package metric

import (
	"math"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
)

// OfGrader makes the metric that is the mean of a grader's scores.
func OfGrader(name string) Metric {
	return Metric{Name: name, Title: name, HigherIsBetter: true, Score: name, ByScore: true, Needs: "a case that the grader scores", Measure: graderMean{meanScore(name), name}}
}

// graderMean measures the mean of a score that may be a fraction.
type graderMean struct {
	mean
	name string
}

func (g graderMean) Interval(set *Set) [2]float64 {
	sum, size := g.sums(set)
	squares, _ := mean{of: perSample(func(s *sample.Sample) (float64, float64) {
		score, _ := s.Score(g.name)
		return float64(score.Value * score.Value), 1
	})}.sums(set)
	return stats.Fractions(sum, squares, size)
}

// ofJudge makes the metric with a name such as kappa.tone.
func ofJudge(name string) (Metric, bool) {
	grader, is := strings.CutPrefix(name, Kappa)
	return Metric{Name: name, Title: "kappa of " + grader, Unit: Number, HigherIsBetter: true, Score: grader, Measure: agreement(grader),
		Needs: "some cases that people passed, and some that they failed"}, is && grader != ""
}

// agreement measures Cohen's kappa between the judge of this name and people.
type agreement string

// cell places a sample in the table of both verdicts: 2 if people passed it, plus 1 if the judge did.
func (a agreement) cell(s *sample.Sample) (cell int, rated bool) {
	human := s.Expected.Get(string(a) + "." + sample.HumanVerdict)
	score, scored := s.Score(string(a))
	if human == sample.Pass {
		cell = 2
	}
	return cell + int(score.Value), scored && human != "" && s.Error == ""
}

func (a agreement) table(set *Set) []int {
	counts := make([]int, 4)
	for _, t := range set.tasks {
		for _, s := range t.trials {
			if cell, rated := a.cell(s); rated && 0 <= cell && cell < len(counts) {
				counts[cell] += int(t.copies)
			}
		}
	}
	return counts
}

func kappa(n []int) float64 {
	return ratio(2*(n[0]*n[3]-n[1]*n[2]), (n[0]+n[1])*(n[1]+n[3])+(n[2]+n[3])*(n[0]+n[2]))
}

func (a agreement) Value(set *Set) (float64, bool) {
	n := a.table(set)
	return kappa(n), n[0]+n[1] > 0 && n[2]+n[3] > 0
}

func (a agreement) Interval(set *Set) [2]float64 { return stats.Bootstrap(a.table(set), kappa) }

func (a agreement) Changes(pairs Pairs) []float64 {
	return mean{of: perSample(func(s *sample.Sample) (float64, float64) {
		switch cell, rated := a.cell(s); {
		case !rated:
			return 0, 0
		case cell == 0 || cell == 3:
			return 1, 1
		}
		return 0, 1
	})}.Changes(pairs)
}

func graderFailed(s *sample.Sample) (float64, float64) {
	if s.GraderError() != "" {
		return 1, 1
	}
	return 0, 1
}

func judgeCost(s *sample.Sample) (float64, float64) {
	switch {
	case s.Grading == nil:
		return 0, 1
	case s.Grading.Unpriced:
		return math.NaN(), 1
	}
	return s.Grading.CostUSD, 1
}
