package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/evalgate/evalgate/internal/cases"
)

func TestLn(t *testing.T) {
	for _, x := range []float64{1e-6, 0.5, 1, 1.5, 77, 1e9} {
		if got := ln(x); math.Abs(got-math.Log(x)) > 1e-6 {
			t.Errorf("ln(%v) = %v", x, got)
		}
	}
}

// Labels drawn by lot cannot be learnt, so a good score would be a leak between
// folds. Every text comes twice, to tempt one.
func TestChanceLabelsScoreAsChance(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var all []cases.Case
	for range 300 {
		c := cases.Case{Text: fmt.Sprintf("order %d of %d", random.IntN(1e6), random.IntN(20)), Label: fmt.Sprint(random.IntN(2))}
		all = append(all, c, c)
	}
	_, report, err := Run(t.Context(), all, Options{})
	if err != nil {
		t.Fatal(err)
	}
	if report.Accuracy > 0.6 {
		t.Errorf("the accuracy is %v", report.Accuracy)
	}
	for _, threshold := range report.Review {
		if threshold.MinConfidence >= 0.8 && threshold.ToHuman < 0.99 {
			t.Errorf("guesses are given with confidence: %+v", threshold)
		}
	}
}

func TestCalibrationError(t *testing.T) {
	e := example{labels: []int{0}}
	right, wrong := prediction{example: e}, prediction{example: e, gotLabel: 1}
	// One bin is 40 points too sure of two cases, and another 25 too shy of two.
	got := calibrationError([]prediction{right, wrong, right, right}, []float64{0.9, 0.9, 0.75, 0.75})
	if math.Abs(got-0.325) > 1e-9 {
		t.Errorf("got %v, want 0.325", got)
	}
}
