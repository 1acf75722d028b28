package train

import (
	"cmp"
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/diag"
)

// Report is what cross-validation found. Every figure is about cases that the
// model which answered them had not seen.
type Report struct {
	Cases            int         `json:"cases"`
	Folds            int         `json:"folds"`
	Style            string      `json:"style"`
	Accuracy         float64     `json:"accuracy"`
	OwnAccuracy      *float64    `json:"own_accuracy,omitempty"` // without the built-in cases, if they were added
	UrgencyAccuracy  *float64    `json:"urgency_accuracy,omitempty"`
	CalibrationError float64     `json:"calibration_error"` // expected, over ten bins of equal width
	Labels           []Label     `json:"labels"`            // lowest recall first
	Review           []Threshold `json:"review"`
	Suspects         []Suspect   `json:"suspects"` // most confident first
}

// Label is the result for one label.
type Label struct {
	Name   string  `json:"name"`
	Cases  int     `json:"cases"`
	Recall float64 `json:"recall"`
}

// Threshold is the effect of one min_confidence.
type Threshold struct {
	MinConfidence float64  `json:"min_confidence"`
	ToHuman       float64  `json:"to_human"`
	Accuracy      *float64 `json:"accuracy,omitempty"` // of the rest, if there are any
}

// Suspect is a case that is more likely to have another label than its own.
type Suspect struct {
	diag.Place
	Text       string  `json:"text"`
	Label      string  `json:"label"`
	Suggested  string  `json:"suggested"`
	Confidence float64 `json:"confidence"`
}

// suspicious is the confidence in another label above which a case is a suspect.
const suspicious = 0.7

type tally struct{ right, all int }

func (t *tally) add(right bool) {
	if t.all++; right {
		t.right++
	}
}

func (t tally) share() *float64 {
	if t.all == 0 {
		return nil
	}
	return new(float64(t.right) / float64(t.all))
}

func (t *trainer) report(s style, predictions []prediction, sharpness float64) *Report {
	r := &Report{Cases: len(predictions), Folds: folds, Style: s.name, Suspects: []Suspect{}}
	var overall, own, urgency tally
	byLabel, confidences := make([]tally, len(t.labels)), make([]float64, len(predictions))
	for i, tr := range predictions {
		confidences[i] = tr.confidence(sharpness)
		overall.add(tr.right())
		byLabel[tr.label].add(tr.right())
		isOwn := tr.Place.File != ""
		if isOwn {
			own.add(tr.right())
		}
		if tr.urgency >= 0 {
			urgency.add(tr.gotUrgency == tr.urgency)
		}
		if !tr.right() && confidences[i] > suspicious && isOwn { // a built-in case is not the user's to fix
			r.Suspects = append(r.Suspects, Suspect{tr.Place, tr.Text, t.labels[tr.label], t.labels[tr.gotLabel], confidences[i]})
		}
	}
	r.Accuracy, r.UrgencyAccuracy = *overall.share(), urgency.share()
	if own.all < overall.all {
		r.OwnAccuracy = own.share()
	}
	r.CalibrationError = calibrationError(predictions, confidences)
	for i, name := range t.labels {
		r.Labels = append(r.Labels, Label{name, byLabel[i].all, *byLabel[i].share()})
	}
	for _, least := range []float64{0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95} {
		var kept tally
		for i, tr := range predictions {
			if confidences[i] >= least {
				kept.add(tr.right())
			}
		}
		r.Review = append(r.Review, Threshold{least, float64(len(predictions)-kept.all) / float64(len(predictions)), kept.share()})
	}
	slices.SortStableFunc(r.Labels, func(a, b Label) int { return cmp.Compare(a.Recall, b.Recall) })
	slices.SortStableFunc(r.Suspects, func(a, b Suspect) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return r
}

func calibrationError(predictions []prediction, confidences []float64) (mean float64) {
	var excess [10]float64
	for i, t := range predictions {
		bin := min(int(confidences[i]*10), 9)
		if excess[bin] += confidences[i]; t.right() {
			excess[bin]--
		}
	}
	for _, e := range excess {
		mean += math.Abs(e) / float64(len(predictions))
	}
	return mean
}
