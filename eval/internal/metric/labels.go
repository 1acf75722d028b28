package metric

import (
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/text"
)

// byLabel measures a function of each label's totals.
type byLabel struct {
	of      func([]margin) float64
	changes func(Pairs) []float64
}

func (b byLabel) Value(set *Set) (float64, bool) {
	m := set.Confusion()
	if len(m.Labels) == 0 {
		return 0, false
	}
	return b.of(m.margins(m.counts(), make([]margin, len(m.Labels)))), true
}

func (b byLabel) Interval(set *Set) [2]float64 {
	m := set.Confusion()
	scratch := make([]margin, len(m.Labels))
	return stats.Bootstrap(m.counts(), func(counts []int) float64 { return b.of(m.margins(counts, scratch)) })
}

func (b byLabel) Changes(pairs Pairs) []float64 { return b.changes(pairs) }

func macroF1(margins []margin) float64 {
	sum, labels := 0.0, 0
	for _, g := range margins {
		if g.expected+g.predicted > 0 {
			sum, labels = sum+g.f1(), labels+1
		}
	}
	return sum / float64(max(1, labels))
}

func weightedF1(margins []margin) float64 {
	sum, cases := 0.0, 0
	for _, g := range margins {
		sum, cases = sum+float64(g.f1()*float64(g.expected)), cases+g.expected
	}
	return sum / float64(max(1, cases))
}

// rareLabelsCountMore weighs a case as macro-F1 does, in which every label weighs the same.
func rareLabelsCountMore(pairs Pairs) []float64 {
	support := map[string]float64{}
	for _, head := range pairs {
		support[text.Fold(head[0].Label)]++
	}
	changes, i := meanScore(sample.Label).Changes(pairs), 0
	for _, head := range pairs {
		changes[i] /= support[text.Fold(head[0].Label)]
		i++
	}
	return changes
}
