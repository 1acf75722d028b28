package metric

import (
	"math"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
)

// mean measures a weighted mean over tasks, or their total.
type mean struct {
	// of gives a task's sum and weight, with its trials weighed as if there were
	// counted of them. A weight of 0 leaves it out, and a sum of NaN makes the metric unknown.
	of    func(trials sample.Trials, counted float64) (sum, weight float64)
	share bool // every value is from 0 to 1
	total bool
}

// The float64 conversions here keep arm64 from fusing operations, so that every machine gives the same digits.
func (m mean) sums(set *Set) (sum, weight float64) {
	for _, t := range set.tasks {
		s, w := m.of(t.trials, float64(t.counted))
		if sum, weight = sum+float64(s*float64(t.copies)), weight+float64(w*float64(t.copies)); math.IsNaN(sum) {
			break
		}
	}
	return sum, weight
}

func (m mean) Value(set *Set) (float64, bool) {
	sum, weight := m.sums(set)
	if !m.total {
		sum /= weight
	}
	return sum, weight > 0 && !math.IsNaN(sum)
}

func (m mean) Interval(set *Set) [2]float64 {
	sum, weight := m.sums(set)
	if m.share {
		return stats.Wilson(sum, weight)
	}
	squares := 0.0
	for _, t := range set.tasks {
		s, w := m.of(t.trials, float64(t.counted))
		off := s - float64(w*sum/weight)
		squares += float64(off * off * float64(t.copies))
	}
	if m.total {
		return stats.Normal(sum, math.Sqrt(squares))
	}
	return stats.Normal(sum/weight, math.Sqrt(squares)/weight)
}

func (m mean) Changes(pairs Pairs) []float64 {
	value := func(trials sample.Trials) float64 {
		if sum, weight := m.of(trials, 1); weight > 0 && !math.IsNaN(sum) {
			return sum / weight
		}
		return 0
	}
	var changes []float64
	for base, head := range pairs {
		changes = append(changes, value(head)-value(base))
	}
	return changes
}

func perSample(of func(*sample.Sample) (value, weight float64)) func(sample.Trials, float64) (float64, float64) {
	return func(trials sample.Trials, counted float64) (sum, weight float64) {
		for _, one := range trials {
			v, w := of(one)
			sum, weight = sum+v, weight+w
		}
		if n := float64(len(trials)); n != counted {
			return sum * counted / n, weight * counted / n
		}
		return sum, weight
	}
}

// meanScore is the mean of a score, over the samples that have it.
func meanScore(name string) mean {
	return mean{share: true, of: perSample(func(s *sample.Sample) (float64, float64) {
		if score, scored := s.Score(name); scored {
			return score.Value, 1
		}
		return 0, 0
	})}
}

// given is a measure that is known only if something holds for some sample.
type given struct {
	Measure
	holds func(*sample.Sample) bool
}

func (g given) Value(set *Set) (float64, bool) {
	value, known := g.Measure.Value(set)
	return value, known && set.Count(g.holds) > 0
}

func routed(s *sample.Sample) bool { return s.Decision != nil }
func byRules(s *sample.Sample) bool {
	return routed(s) && (s.Decision.Human || len(s.Decision.Actions)+len(s.Decision.Hits) > 0)
}

// toHuman counts an errored case too, since live triage would pass it to a person.
func toHuman(s *sample.Sample) (float64, float64) {
	if !routed(s) || s.Decision.Human {
		return 1, 1
	}
	return 0, 1
}

func priced(s *sample.Sample) bool { return s.CostUSD != nil }

// required is a figure that every sample must have, unless it errored.
func required(s *sample.Sample, value *float64) (float64, float64) {
	switch {
	case value != nil:
		return *value, 1
	case s.Error != "":
		return 0, 0
	}
	return math.NaN(), 1
}

func cost(s *sample.Sample) (float64, float64) { return required(s, s.CostUSD) }

// costPer1000 counts an errored case as free.
func costPer1000(s *sample.Sample) (float64, float64) {
	value, _ := cost(s)
	return float64(value * 1000), 1
}
