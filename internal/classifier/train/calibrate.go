package train

import (
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

const (
	floorQuantile    = 0.005 // of the right answers' scores
	coverageQuantile = 0.05  // of all the texts' shares of known words
	phrasingQuantile = 0.15  // of their shares of known pairs
	// maxCoverage leaves room for a name or a typo, even if no training case had one.
	maxCoverage = 0.85
)

// calibrate learns from held-out predictions what familiar text looks like, and then
// finds the sharpness at which the mean confidence equals the accuracy. The mean is weighted
// towards the confident answers, because those are acted on with no human.
// One made-up miss keeps a small set with no misses from claiming certainty.
func (t *trainer) calibrate(predictions []prediction) weights.Calibration {
	c := weights.Calibration{None: t.none}
	if t.MultiLabel {
		c.Thresholds = t.labelThresholds(predictions, -1)
		for i, set := range t.labelSets(predictions) {
			predictions[i].set = set
		}
	}
	var scores []int64
	var coverages, phrasings []float64
	answered := 0.0
	for _, p := range predictions {
		if p.scores == nil {
			continue
		}
		answered++
		if !t.isNone(p.label) {
			coverages, phrasings = append(coverages, p.familiarity.Coverage), append(phrasings, p.familiarity.Phrasing)
		}
		if p.right() {
			scores = append(scores, p.scores[p.gotLabel])
		}
	}
	if len(scores) > 0 {
		// A right answer is rarely this weak, and one that scores above 0 is plainly inside its label.
		c.Floor = new(min(quantile(scores, floorQuantile), 0))
		c.Coverage = min(quantile(coverages, coverageQuantile), maxCoverage)
		c.Phrasing = quantile(phrasings, phrasingQuantile)
	}
	low, high := 0.5, 32.5
	for range 12 {
		c.Sharpness = (low + high) / 2
		excess := 0.0
		for _, p := range predictions {
			confidence, hit := p.confidence(&c), 0.0
			if p.right() {
				hit = answered / (answered + 1)
			}
			excess += float64(float64(confidence*confidence) * (confidence - hit))
		}
		if excess < 0 {
			low = c.Sharpness
		} else {
			high = c.Sharpness
		}
	}
	c.Sharpness = low
	return c
}

// quantile sorts values.
func quantile[T int64 | float64](values []T, share float64) T {
	slices.Sort(values)
	return values[int(share*float64(len(values)))]
}

// calibrationError is the expected calibration error, over ten bins of equal width.
func calibrationError(predictions []prediction, confidences []float64) (mean float64) {
	var excess [10]float64
	for i, p := range predictions {
		bin := min(int(confidences[i]*10), 9)
		if excess[bin] += confidences[i]; p.right() {
			excess[bin]--
		}
	}
	for _, e := range excess {
		mean += math.Abs(e) / float64(len(predictions))
	}
	return mean
}

// calibrationOf returns the calibration of a model's answers when it has all that it can use.
func calibrationOf(w *weights.Weights) *weights.Calibration {
	if w.Embeddings != nil {
		return &w.Embeddings.Calibration
	}
	return &w.Calibration
}
