package train

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/diag"
)

// Report is what cross-validation found. Every figure is about cases that the
// model which answered them had not seen. Cases labelled weights.None have no
// right answer, and count only in Cases, NoneCases, Threshold.None and the calibration error.
type Report struct {
	Cases            int         `json:"cases"`
	NoneCases        int         `json:"none_cases,omitempty"`
	Folds            int         `json:"folds"`
	Style            string      `json:"style"`
	Accuracy         float64     `json:"accuracy"`
	OwnAccuracy      *float64    `json:"own_accuracy,omitempty"` // without the built-in cases, if they were added
	UrgencyAccuracy  *float64    `json:"urgency_accuracy,omitempty"`
	CalibrationError float64     `json:"calibration_error"` // expected, over ten bins of equal width
	Labels           []Label     `json:"labels"`            // lowest recall first
	Review           []Threshold `json:"review"`
	Suspects         []Suspect   `json:"suspects"` // most confident first

	LeftOut    *LeftOut          `json:"left_out,omitempty"` // set by the caller
	Embeddings *EmbeddingsReport `json:"embeddings,omitempty"`
	// Sets is for a multi-label model. Its other figures count an answer as right if the case has every label that it gives.
	Sets *SetReport `json:"sets,omitempty"`
}

// EmbeddingsReport is what the vectors added.
type EmbeddingsReport struct {
	Model      string  `json:"model"`
	Share      float64 `json:"share"` // of the vectors in a score
	WordsAlone float64 `json:"accuracy_of_words_alone"`
}

// Label is the result for one label.
type Label struct {
	Name   string  `json:"name"`
	Cases  int     `json:"cases"`
	Recall float64 `json:"recall"`

	// For a multi-label model.
	Precision *float64 `json:"precision,omitempty"`
	Threshold *float64 `json:"threshold,omitempty"`
}

// Threshold is the effect of one min_confidence.
type Threshold struct {
	MinConfidence float64  `json:"min_confidence"`
	ToHuman       float64  `json:"to_human"`
	Accuracy      *float64 `json:"accuracy,omitempty"` // of the rest, if there are any

	// The shares sent to a human of texts that fit no label: the cases labelled
	// weights.None, and built-in texts on other topics and in other languages.
	None           *float64 `json:"none_to_human,omitempty"`
	OtherTopics    *float64 `json:"other_topics_to_human,omitempty"`
	OtherLanguages *float64 `json:"other_languages_to_human,omitempty"`
}

// Suspect is a case that is more likely to have another label than its own.
type Suspect struct {
	diag.Place
	ID         string  `json:"id,omitempty"`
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

func (t *trainer) report(s style, predictions []prediction, w *weights.Weights) *Report {
	r := &Report{Cases: len(predictions), Folds: folds, Style: s.name, Suspects: []Suspect{}}
	var overall, own, urgency tally
	byLabel, confidences := make([]tally, len(t.labels)), make([]float64, len(predictions))
	for i, p := range predictions {
		confidences[i] = p.confidence(calibrationOf(w))
		isOwn := p.Place.File != ""
		if !p.right() && confidences[i] > suspicious && isOwn { // a built-in case is not the user's to fix
			r.Suspects = append(r.Suspects, Suspect{p.Place, p.ID, p.Text, t.labelNames(p.labels), cmp.Or(t.labelNames(p.set), t.labels[p.gotLabel]), confidences[i]})
		}
		if t.isNone(p.label) {
			r.NoneCases++
			continue
		}
		overall.add(p.right())
		for _, label := range p.labels {
			byLabel[label].add(p.right())
		}
		if isOwn {
			own.add(p.right())
		}
		if p.urgency >= 0 {
			urgency.add(p.gotUrgency == p.urgency)
		}
	}
	r.Accuracy, r.UrgencyAccuracy = *overall.share(), urgency.share()
	if own.all < overall.all {
		r.OwnAccuracy = own.share()
	}
	r.CalibrationError = calibrationError(predictions, confidences)
	for i, name := range t.labels {
		if !t.isNone(i) {
			r.Labels = append(r.Labels, Label{Name: name, Cases: byLabel[i].all, Recall: *byLabel[i].share()})
		}
	}
	if t.MultiLabel {
		t.reportSets(r, predictions, calibrationOf(w).Thresholds)
	}
	r.Review = t.thresholds(predictions, confidences, w)
	slices.SortStableFunc(r.Labels, func(a, b Label) int { return cmp.Compare(a.Recall, b.Recall) })
	slices.SortStableFunc(r.Suspects, func(a, b Suspect) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return r
}

func (t *trainer) thresholds(predictions []prediction, confidences []float64, w *weights.Weights) (all []Threshold) {
	topics, languages := probe(w, t.otherTopics), probe(w, t.otherLanguages)
	for _, least := range []float64{0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95} {
		var kept, toHuman, none tally
		for i, p := range predictions {
			unsure := confidences[i] < least
			if t.isNone(p.label) {
				none.add(unsure)
				continue
			}
			if toHuman.add(unsure); !unsure {
				kept.add(p.right())
			}
		}
		all = append(all, Threshold{least, *toHuman.share(), kept.share(), none.share(), shareBelow(topics, least), shareBelow(languages, least)})
	}
	return all
}
