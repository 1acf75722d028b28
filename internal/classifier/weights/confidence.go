package weights

import (
	"math"
	"slices"
)

// None is the label of training cases that fit no category. It has a column like
// any other label, but is never given as an answer.
const None = "(none)"

// Familiarity is how much of a text training saw.
type Familiarity struct {
	Coverage float64 // the share of the sender's words, counting those that have a family
	Phrasing float64 // the share of its pairs of neighbouring words
}

// Familiar returns the Familiarity that lowers no confidence.
func Familiar() Familiarity { return Familiarity{1, 1} }

// Calibration turns scores into a confidence. Format 1 has only a Sharpness.
type Calibration struct {
	Sharpness float64 `json:"sharpness"` // the inverse temperature of the softmax
	// None is the column of the label None, if there is one.
	None *int `json:"none,omitempty"`
	// Floor is a score that nearly all texts like the training cases reach with
	// some label. It competes with the labels, as the score of "none of these".
	Floor *int64 `json:"floor,omitempty"`
	// Coverage is a share of known words that nearly all those texts reach.
	Coverage float64 `json:"coverage,omitempty"`
	// Phrasing is a share of known pairs that most of them reach. Below it, Sharpness falls in
	// proportion: on text in another style, the same lead in score is right less often.
	Phrasing float64 `json:"phrasing,omitempty"`
	// Thresholds, in a multi-label model, has for each label the score from which it is given beside the best one.
	Thresholds []int64 `json:"thresholds,omitempty"`
}

func (c *Calibration) consistent(labels int) bool {
	return c.Sharpness >= 0 && (c.None == nil || *c.None >= 0 && *c.None < labels && labels > 1) &&
		(c.Floor == nil || *c.Floor > math.MinInt32 && *c.Floor <= 0) && (c.Thresholds == nil || len(c.Thresholds) == labels)
}

// Best returns the label with the highest score, other than None. Ties go to the first.
func (c *Calibration) Best(scores []int64) int {
	none, best, top := -1, 0, int64(math.MinInt64)
	if c.None != nil {
		none = *c.None
	}
	for label, score := range scores {
		if score > top && label != none {
			best, top = label, score
		}
	}
	return best
}

// Confidence returns the probability that label is right, given all the labels'
// scores. outOfScope means that "none of these" is more likely.
func (c *Calibration) Confidence(scores []int64, label int, f Familiarity) (confidence float64, outOfScope bool) {
	sharpness := c.Sharpness
	if f.Phrasing < c.Phrasing {
		sharpness *= f.Phrasing / c.Phrasing
	}
	top := slices.Max(scores)
	if c.Floor != nil {
		top = max(top, *c.Floor)
	}
	odds := func(score int64) float64 {
		if gap := float64(float64(top-score) * (sharpness / One)); gap < 16 {
			return decay(gap)
		}
		return 0
	}
	var sum, none float64
	single := c.Thresholds == nil
	for other, score := range scores {
		if single || other == label || !c.alsoGiven(other, score) { // a label that applies too is no rival
			sum += odds(score)
		}
	}
	if c.Floor != nil {
		none = odds(*c.Floor)
		sum += none
	}
	if c.None != nil {
		none += odds(scores[*c.None])
	}
	sum = max(sum, math.SmallestNonzeroFloat64)
	confidence, none = odds(scores[label])/sum, none/sum
	if trust := c.Trust(true, f.Coverage); trust < 1 {
		confidence, none = float64(confidence*trust), 1-float64((1-none)*trust)
	}
	return confidence, none > confidence
}

// Trust is 1 for a text with the usual share of known words. It is less where
// the scores rest on a few words, which may mean something else there.
func (c *Calibration) Trust(known bool, coverage float64) float64 {
	switch {
	case !known:
		return 0
	case coverage >= c.Coverage:
		return 1
	}
	share := coverage / c.Coverage
	return float64(float64(share*share) * share)
}

// decay is close to e^-x, for x from 0 to 16. math.Exp differs between processors.
func decay(x float64) float64 {
	const steps = 64
	y := 1 - float64(x/steps)
	for range 6 {
		y = float64(y * y)
	}
	return y
}
