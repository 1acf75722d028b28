package train

import (
	_ "embed" // for the probes
	"strings"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// The probes are model-written texts, one a line, that no model is trained on:
// everyday English, and requests for support in other languages.
var (
	//go:embed probes/topics.txt
	otherTopics string
	//go:embed probes/languages.txt
	otherLanguages string
)

func probes(texts string) (examples []example) {
	for line := range strings.Lines(texts) {
		examples = append(examples, example{Case: &cases.Case{Text: line}})
	}
	return examples
}

// probe returns a model's confidence in each example.
func probe(w *weights.Weights, examples []example) (confidences []float64) {
	for _, p := range predict(w, examples) {
		if p.scores != nil {
			p.set = calibrationOf(w).LabelSet(p.scores, p.gotLabel)
		}
		confidences = append(confidences, p.confidence(calibrationOf(w)))
	}
	return confidences
}

// shareBelow returns nil if there are no confidences.
func shareBelow(confidences []float64, least float64) *float64 {
	var below tally
	for _, c := range confidences {
		below.add(c < least)
	}
	return below.share()
}
