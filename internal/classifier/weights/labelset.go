package weights

import (
	"cmp"
	"slices"
)

// LabelSet returns the labels that a multi-label model gives, highest score first: the
// best one, and those that reach their thresholds. It is empty if None has the highest score.
func (c *Calibration) LabelSet(scores []int64, best int) []int {
	if c.NoneWins(scores, best) {
		return nil
	}
	set := []int{best}
	for label, score := range scores {
		if label != best && c.alsoGiven(label, score) {
			set = append(set, label)
		}
	}
	slices.SortStableFunc(set[1:], func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	return set
}

// OthersRight returns the probability that all the labels after the first of a set are right.
func (c *Calibration) OthersRight(scores []int64, set []int) float64 {
	probability := 1.0
	for _, label := range set[min(1, len(set)):] {
		// At its threshold, a label is about as likely to be wrong as right.
		lead := float64(float64(max(0, scores[label]-c.Thresholds[label])) * (c.Sharpness / One))
		probability /= 1 + decay(min(lead, 16))
	}
	return probability
}

// NoneWins reports whether None scores higher than the best label.
func (c *Calibration) NoneWins(scores []int64, best int) bool {
	return c.None != nil && scores[*c.None] > scores[best]
}

func (c *Calibration) alsoGiven(label int, score int64) bool {
	return c.Thresholds != nil && score >= c.Thresholds[label] && (c.None == nil || label != *c.None)
}
