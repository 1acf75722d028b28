// Package weights weighs the evidence in a text: each term adds its weights to
// the labels' scores, and the highest score wins.
//
// Sums are integers and the rest is exactly rounded arithmetic, so every
// machine gives the same answer, to the last bit of the confidence.
package weights

import (
	"math"
	"slices"
)

// One is a weight or score of 1, about the distance from undecided to sure.
const One = 1024

// MassOne is a mass of 1. A text's scores are divided by the root of its terms'
// total mass, so that long and short texts compare.
const MassOne = 256

// BaseMass is what every text's total starts from, so that "hi there" gets weak
// scores rather than the loudest that two such words can give.
const BaseMass = 2 * MassOne * FullStrength * FullStrength

// Header is the small part of a model. Its columns are the labels, then the urgencies.
type Header struct {
	Labels    []string      `json:"labels"`
	Urgencies []string      `json:"urgencies"`
	Bias      []int32       `json:"bias"`      // by column
	Leaning   []int32       `json:"leaning"`   // by label, then urgency: what the winning label adds
	Unknown   [Kinds]uint16 `json:"unknown"`   // the mass of a term that has no row
	Sharpness float64       `json:"sharpness"` // turns scores into calibrated probabilities
}

// Weights is everything that training learns. It is safe for concurrent use.
type Weights struct {
	Header
	Rows    Rows
	Lexicon *Lexicon
	Trained []uint64 // the training texts' fingerprints, sorted
}

// Sheet is the working of one text. Reuse it, to spare allocations.
type Sheet struct {
	Scores []int64 // by column, in units of One
	Known  bool    // whether any word was evidence

	reading Reading
	rows    []slot
	found   []found
	dense   []denseRow
	pieces  []uint64
	length  int64
	warm    byte // keeps the compiler from dropping the reads that fill the cache
}

// found is a row that counts for the term at that index of the reading.
type found struct {
	row  slot
	term int
}

// Score fills the sheet for a text.
func (w *Weights) Score(text string, sheet *Sheet) {
	w.find(text, sheet)
	padded := denseSize(len(w.Bias)) / weightSize
	scores := slices.Grow(sheet.Scores[:0], padded)[:padded]
	clear(scores)
	sheet.dense = sheet.dense[:0]
	for _, f := range sheet.found {
		strength := sheet.reading.Terms[f.term].Strength
		if body, dense := w.Rows.body(f.row); dense {
			sheet.dense = append(sheet.dense, denseRow{uint32(f.row) + headSize, uint32(strength)})
		} else {
			addCells(scores, body, int64(strength))
		}
	}
	addDense(scores, w.Rows.data, sheet.dense)
	const shift = 20 // one division serves all the columns
	scale := rootMassOne << shift / sheet.length
	for column, bias := range w.Bias {
		scores[column] = scores[column]*scale>>shift + int64(bias)
	}
	sheet.Scores = scores[:len(w.Bias)]
}

const rootMassOne = 16

// Inlined, addCells would keep its counter in memory.
//
//go:noinline
func addCells(scores []int64, cells []byte, strength int64) {
	for ; len(cells) >= 2*cellSize; cells = cells[2*cellSize:] {
		pair := le.Uint64(cells)
		a, b := Cell(pair), Cell(pair>>32)
		scores[a.column()] += strength * a.weight()
		scores[b.column()] += strength * b.weight()
	}
	if len(cells) >= cellSize {
		c := Cell(le.Uint32(cells))
		scores[c.column()] += strength * c.weight()
	}
}

func (w *Weights) find(text string, sheet *Sheet) {
	sheet.reading.Read(text, w.Lexicon)
	sheet.found, sheet.Known = sheet.found[:0], false
	terms := sheet.reading.Terms
	sheet.rows = slices.Grow(sheet.rows[:0], len(terms))[:len(terms)]
	sheet.warm = w.Rows.begin(terms, sheet.rows)
	total := int64(BaseMass)
	for i := range terms {
		t := &terms[i]
		mass, before := int64(w.Unknown[t.Kind]), len(sheet.found)
		if r := w.Rows.finish(t.Key, sheet.rows[i]); r != 0 {
			sheet.found, mass = append(sheet.found, found{r, i}), w.Rows.mass(r)
		} else if t.Kind == Word {
			w.findParts(text, sheet, i)
		}
		sheet.Known = sheet.Known || t.Kind != Mark && len(sheet.found) > before
		total += mass * int64(t.Strength) * int64(t.Strength)
	}
	sheet.length = int64(math.Sqrt(float64(total)))
}

// findParts reads a word that training never saw. Its pieces count only if most
// are known, as in a slip of the keys: knowing "down" says nothing of "download".
func (w *Weights) findParts(text string, sheet *Sheet, term int) {
	word := sheet.reading.Words[sheet.reading.Terms[term].First]
	if r := w.Rows.get(word.StemKey()); r != 0 {
		sheet.found = append(sheet.found, found{r, term})
	}
	before := len(sheet.found)
	sheet.pieces = AppendPieces(sheet.pieces[:0], text[word.Start:word.End])
	for _, key := range sheet.pieces {
		if r := w.Rows.get(key); r != 0 {
			sheet.found = append(sheet.found, found{r, term})
		}
	}
	if 5*(len(sheet.found)-before) < 3*len(sheet.pieces) {
		sheet.found = sheet.found[:before]
	}
}

// Choose returns the winning label and urgency, as indexes; ties go to the
// first. The urgency is -1 if the model has none.
func (w *Weights) Choose(sheet *Sheet) (label, urgency int) {
	labels, urgencies := sheet.Scores[:len(w.Labels)], sheet.Scores[len(w.Labels):]
	label, urgency = slices.Index(labels, slices.Max(labels)), -1
	best := int64(math.MinInt64)
	for u, score := range urgencies {
		if score += int64(w.Leaning[label*len(urgencies)+u]); score > best {
			urgency, best = u, score
		}
	}
	return label, urgency
}

// Confidence is the probability that the highest of the labels' scores is the right one.
func Confidence(scores []int64, sharpness float64) float64 {
	top, sum := slices.Max(scores), 0.0
	for _, score := range scores {
		if gap := float64(float64(top-score) * (sharpness / One)); gap < 16 { // the others add nothing
			sum += decay(gap)
		}
	}
	return 1 / sum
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
