package metric

import (
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/text"
)

// The averages of the labels' F1.
const (
	macro = iota
	weighted
)

var averages = [...]func([]margin) float64{macro: macroF1, weighted: weightedF1}

// byLabel measures one of the averages.
type byLabel struct {
	average int
	changes func(Pairs) []float64
}

func (b byLabel) Value(set *Set) (float64, bool) {
	m := set.Confusion()
	if len(m.Labels) == 0 {
		return 0, false
	}
	return averages[b.average](m.margins(m.counts(), make([]margin, len(m.Labels)))), true
}

// Interval draws once for all the averages, since the draws take a tenth of a small suite's time.
func (b byLabel) Interval(set *Set) [2]float64 {
	if m := set.Confusion(); set.redrawn[b.average] == nil {
		scratch := make([]margin, len(m.Labels))
		stats.Redraw(m.counts(), func(counts []int) {
			margins := m.margins(counts, scratch)
			for i, of := range averages {
				set.redrawn[i] = append(set.redrawn[i], of(margins))
			}
		})
	}
	return stats.Middle(set.redrawn[b.average])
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
