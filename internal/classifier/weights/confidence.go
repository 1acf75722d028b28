package weights

import "slices"

// None is the label of training cases that fit no category. It has a column like
// any other label, but is never given as an answer.
const None = "(none)"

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
}

// Best returns the label with the highest score, other than None. Ties go to the first.
func (c *Calibration) Best(scores []int64) int {
	best := slices.Index(scores, slices.Max(scores))
	if c.None == nil || best != *c.None {
		return best
	}
	best = -1
	for label, score := range scores {
		if label != *c.None && (best < 0 || score > scores[best]) {
			best = label
		}
	}
	return best
}

// Confidence returns the probability that label is right, given all the labels' scores and the
// share of the text's words that are known. outOfScope means that "none of these" is more likely.
func (c *Calibration) Confidence(scores []int64, label int, coverage float64) (confidence float64, outOfScope bool) {
	top := slices.Max(scores)
	if c.Floor != nil {
		top = max(top, *c.Floor)
	}
	odds := func(score int64) float64 {
		if gap := float64(float64(top-score) * (c.Sharpness / One)); gap < 16 {
			return decay(gap)
		}
		return 0
	}
	var sum, none float64
	for _, score := range scores {
		sum += odds(score)
	}
	if c.Floor != nil {
		none = odds(*c.Floor)
		sum += none
	}
	if c.None != nil {
		none += odds(scores[*c.None])
	}
	confidence, none = odds(scores[label])/sum, none/sum
	if coverage < c.Coverage { // the scores rest on a few words, which may mean something else here
		share := coverage / c.Coverage
		trust := float64(float64(share*share) * share)
		confidence, none = float64(confidence*trust), 1-float64((1-none)*trust)
	}
	return confidence, none > confidence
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
