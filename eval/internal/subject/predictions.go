package subject

import (
	"iter"

	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
)

// Prediction is an answer in a file, for the case with that ID or, without one, that Text.
type Prediction struct {
	ID, Text string
	Place    diag.Place
	Answer
}

// ReadPredictions yields the predictions of a file, and an error for each fault in it.
func ReadPredictions(path string) iter.Seq2[Prediction, error] {
	return func(yield func(Prediction, error) bool) {
		for row, err := range datafile.ReadFile(path, prediction()) {
			var p Prediction
			if err == nil {
				p = Prediction{ID: row.Values[fieldID], Text: row.Values[fieldText], Place: diag.Place{File: path, Line: row.Line}}
				if p.Answer, err = answerFrom(row.Values); err != nil {
					err = p.Place.Errorf("%w", err)
				} else if p.ID == "" && p.Text == "" {
					err = p.Place.Errorf("this prediction has no id; give the case's id, or its text if it has none")
				}
			}
			if !yield(p, err) {
				return
			}
		}
	}
}
