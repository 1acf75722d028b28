package train

import (
	"math"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// style is one way to weigh evidence. None suits every set of cases, so
// cross-validation picks among a few.
type style struct {
	name     string
	rarity   int     // how much rare features are favoured: this power of the root of their idf
	contrast float64 // from 0 to 1: how much those are favoured whose counts set a label apart
	cost     float64 // of a training case on the wrong side of the margin
}

func styles() []style {
	return []style{
		{name: "close", rarity: 1, contrast: 0.3, cost: 1.5},  // labels that differ in everyday words
		{name: "varied", rarity: 3, contrast: 0.6, cost: 3},   // broad labels, each with many telling words
		{name: "noisy", rarity: 2, contrast: 0.5, cost: 0.35}, // labels that are often wrong or arguable
	}
}

// How much each kind of feature counts, before its rarity.
var termEmphasis = [weights.Kinds]float64{
	weights.Word: 0.9, weights.Phrase: 0.7, weights.Near: 0.3, weights.Family: 0.7,
	weights.FamilyPair: 0.4, weights.Opening: 0.6, weights.Mark: 0.5,
	weights.Scope: 1.2, weights.Title: 1, weights.Layout: 1.5, weights.Gist: 2,
}

const (
	pieceEmphasis = 0.42
	labelEmphasis = 0.3 // of the label, as evidence for the urgency
	biasFreedom   = 0.5
)

// favour is 1 for a feature that one text has, and less for a commoner one.
func (s style) favour(having, texts int) float64 {
	root := math.Sqrt((1 + ln(float64(texts+1)/float64(having+1))) / (1 + ln(float64(texts+1)/2)))
	favour := 1.0
	for range s.rarity {
		favour *= root
	}
	return favour
}

// ln is the natural logarithm to six digits. math.Log differs between processors.
func ln(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	z := (fraction - 1) / (fraction + 1)
	series := 0.0
	for n := 11.0; n > 0; n -= 2 {
		series = 1/n + float64(series*float64(z*z))
	}
	return float64(float64(2*z)*series) + float64(float64(exponent)*math.Ln2)
}
