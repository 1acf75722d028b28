package train

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// A threshold lies between these scores, where -One is clearly outside a label and One clearly inside.
const minThreshold, maxThreshold = -weights.One * 3 / 4, weights.One / 2

// priorCases is how many cases a label needs before its own threshold counts as much as the one of all labels.
const priorCases = 10

// f1Curve is what decides the F1 of a label at each threshold.
type f1Curve struct {
	positives    int
	right, given int // answers that no threshold changes: those with the highest score
	candidates   []candidate
}

type candidate struct {
	score int64
	right bool
}

func (c *f1Curve) add(score int64, right, highest bool) {
	switch {
	case highest && right:
		c.right, c.given = c.right+1, c.given+1
	case highest:
		c.given++
	case score >= minThreshold:
		c.candidates = append(c.candidates, candidate{score, right})
	}
}

// best returns the threshold with the highest F1, midway between two scores.
func (c *f1Curve) best() int64 {
	slices.SortFunc(c.candidates, func(a, b candidate) int { return cmp.Compare(b.score, a.score) })
	right, given, above := c.right, c.given, int64(maxThreshold)
	best, bestF1 := above, -1.0
	for _, next := range append(c.candidates, candidate{score: minThreshold}) {
		if f1 := float64(2*right) / float64(max(1, given+c.positives)); f1 > bestF1 && next.score < above {
			best, bestF1 = (above+next.score+1)>>1, f1
		}
		if given, above = given+1, min(above, next.score); next.right {
			right++
		}
	}
	return best
}

// labelThresholds chooses each label's threshold from held-out predictions, leaving out one fold if it is not -1.
func (t *trainer) labelThresholds(predictions []prediction, withoutFold int) []int64 {
	curves, c := make([]f1Curve, len(t.labels)), weights.Calibration{None: t.none}
	var all f1Curve
	for _, p := range predictions {
		if p.fold == withoutFold || p.scores == nil || c.NoneWins(p.scores, p.gotLabel) {
			continue
		}
		for label, score := range p.scores {
			if t.isNone(label) {
				continue
			}
			right := slices.Contains(p.labels, label)
			for _, curve := range [2]*f1Curve{&curves[label], &all} {
				if curve.add(score, right, label == p.gotLabel); right {
					curve.positives++
				}
			}
		}
	}
	common, thresholds := all.best(), make([]int64, len(curves))
	for label := range curves {
		n := int64(curves[label].positives)
		thresholds[label] = (n*curves[label].best() + priorCases*common) / (n + priorCases)
	}
	return thresholds
}

// labelSets returns each prediction's labels, under thresholds that were chosen without its fold.
func (t *trainer) labelSets(predictions []prediction) [][]int {
	sets := make([][]int, len(predictions))
	oneFold := !slices.ContainsFunc(predictions, func(p prediction) bool { return p.fold != predictions[0].fold })
	for fold := range folds {
		c := weights.Calibration{None: t.none}
		if oneFold { // only styles are compared on one fold, and none of that is reported
			c.Thresholds = t.labelThresholds(predictions, -1)
		} else {
			c.Thresholds = t.labelThresholds(predictions, fold)
		}
		for i, p := range predictions {
			if p.fold == fold && p.scores != nil {
				sets[i] = c.LabelSet(p.scores, p.gotLabel)
			}
		}
	}
	return sets
}

// meanF1 is the mean over the cases of the F1 of two sets. Two empty sets score 1.
func (t *trainer) meanF1(predictions []prediction, sets [][]int) (mean float64) {
	for i, p := range predictions {
		mean += t.setF1(p, sets[i]) / float64(len(predictions))
	}
	return mean
}

func (t *trainer) setF1(p prediction, given []int) float64 {
	if t.isNone(p.label) && len(given) == 0 {
		return 1
	}
	shared := 0
	for _, label := range given {
		if slices.Contains(p.labels, label) {
			shared++
		}
	}
	return float64(2*shared) / float64(len(given)+len(p.labels))
}

// SetReport is how well the whole sets of a multi-label model match the cases'.
type SetReport struct {
	F1    float64 `json:"f1"` // the mean over the cases
	Exact float64 `json:"exact"`
}

// reportSets adds the figures of the sets, and makes each label's about them too.
func (t *trainer) reportSets(r *Report, predictions []prediction, thresholds []int64) {
	sets := t.labelSets(predictions)
	var exact tally
	recall, precision := make([]tally, len(t.labels)), make([]tally, len(t.labels))
	for i, p := range predictions {
		exact.add(t.setF1(p, sets[i]) == 1)
		for _, label := range p.labels {
			recall[label].add(slices.Contains(sets[i], label))
		}
		for _, label := range sets[i] {
			precision[label].add(slices.Contains(p.labels, label))
		}
	}
	r.Sets = &SetReport{t.meanF1(predictions, sets), *exact.share()}
	for i := range r.Labels {
		l := &r.Labels[i]
		label := slices.Index(t.labels, l.Name)
		l.Recall, l.Precision, l.Threshold = *recall[label].share(), precision[label].share(), new(float64(thresholds[label])/weights.One)
	}
}
