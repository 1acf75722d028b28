// Package weights is the classifier's linear model and its file format: each term
// of a text adds its weights to the labels' scores, and the highest score wins.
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

// MassOne is a mass of 1. A term's mass is its squared length as a feature vector. Scores
// are divided by the root of the text's total mass (its L2 norm), so long and short texts compare.
const MassOne = 256

// BaseMass is what every text's total starts from, so that "hi there" gets weak
// scores rather than being scaled up to the length of a full ticket.
const BaseMass = 2 * MassOne * FullStrength * FullStrength

// Header is the small part of a model. Its columns are the labels, then the urgencies.
type Header struct {
	Labels      []string      `json:"labels"`
	Urgencies   []string      `json:"urgencies"`
	Bias        []int32       `json:"bias"`    // by column
	UrgencyBias []int32       `json:"leaning"` // by label, then urgency: what the winning label adds
	Unknown     [Kinds]uint16 `json:"unknown"` // the mass of a term that has no row
	Calibration
	Embeddings *Embeddings `json:"embeddings,omitempty"`
}

// Weights is everything that training learns. It is safe for concurrent use.
type Weights struct {
	Header
	Rows    Rows
	Lexicon *Lexicon
	Trained []uint64 // the training texts' fingerprints, sorted
}

// Workspace holds the scores and intermediate results of one text. Reuse it to avoid allocations.
type Workspace struct {
	Scores []int64 // by column, in units of One
	Known  bool    // whether any word was evidence
	Familiarity

	mixed       bool // the scores include a vector's
	vectorShare float64

	features Features
	rows     []slot
	found    []found
	dense    []denseRow
	pieces   []uint64
	length   int64
	warm     byte // keeps the compiler from dropping the reads that fill the cache
}

// Reading returns that of the scored text.
func (ws *Workspace) Reading() Reading { return ws.features.Reading }

// found is a row that counts for the term at that index of the features.
type found struct {
	row  slot
	term int
}

// Score fills the workspace for a text.
func (w *Weights) Score(text string, ws *Workspace) {
	w.find(text, ws)
	ws.mixed, ws.vectorShare = false, 0
	padded := denseSize(len(w.Bias)) / weightSize
	scores := slices.Grow(ws.Scores[:0], padded)[:padded]
	clear(scores)
	ws.dense = ws.dense[:0]
	for _, f := range ws.found {
		strength := ws.features.Terms[f.term].Strength
		if body, dense := w.Rows.body(f.row); dense {
			ws.dense = append(ws.dense, denseRow{uint32(f.row) + headSize, uint32(strength)})
		} else {
			addCells(scores, body, int64(strength))
		}
	}
	addDense(scores, w.Rows.data, ws.dense)
	const shift = 20 // one division serves all the columns
	scale := rootMassOne << shift / ws.length
	for column, bias := range w.Bias {
		scores[column] = scores[column]*scale>>shift + int64(bias)
	}
	ws.Scores = scores[:len(w.Bias)]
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

// basePairs are known pairs that every text starts with: a few new ones say nothing of its style.
const basePairs = 8 * FullStrength

func (w *Weights) find(text string, ws *Workspace) {
	f := &ws.features
	f.Read(text, w.Lexicon)
	terms := f.Terms
	ws.found = ws.found[:0]
	ws.rows = slices.Grow(ws.rows[:0], len(terms))[:len(terms)]
	ws.warm = w.Rows.begin(terms, ws.rows)
	var known [16]int // the strength of the terms with a row, by kind; a test of the kind would stall the processor
	total, unknownWords := int64(BaseMass), 0
	for i, first := range ws.rows {
		t := &terms[i]
		squared := int64(t.Strength) * int64(t.Strength)
		if r := w.Rows.finish(t.Key, first); r != 0 {
			ws.found = append(ws.found, found{r, i})
			known[t.Kind%16] += int(t.Strength)
			total += w.Rows.mass(r) * squared
			continue
		}
		if total += int64(w.Unknown[t.Kind]) * squared; t.Kind == Word {
			before := len(ws.found)
			if !w.findParts(text, ws, i) && t.Prose {
				unknownWords++
			}
			known[Word] += len(ws.found) - before
		}
	}
	known[Mark], known[Layout] = 0, 0
	ws.Known = known != [16]int{}
	ws.Coverage = 1 - float64(unknownWords)/float64(f.prose+1) // the extra word keeps one unknown name from deciding a short text
	ws.Phrasing = float64(known[Phrase]+basePairs) / float64(f.pairs+basePairs)
	ws.length = int64(math.Sqrt(float64(total)))
}

// findParts reads a word that training never saw. Its pieces count only if most
// are known, as in a typo: knowing "down" says nothing of "download".
// It reports whether the word has a known stem or a family.
func (w *Weights) findParts(text string, ws *Workspace, term int) (familiar bool) {
	word := ws.features.Words[ws.features.Terms[term].First]
	familiar = word.family != word.Stem
	if r := w.Rows.get(word.StemKey()); r != 0 {
		ws.found, familiar = append(ws.found, found{r, term}), true
	}
	before := len(ws.found)
	ws.pieces = AppendPieces(ws.pieces[:0], text[word.Start:word.End])
	for _, key := range ws.pieces {
		if r := w.Rows.get(key); r != 0 {
			ws.found = append(ws.found, found{r, term})
		}
	}
	if 5*(len(ws.found)-before) < 3*len(ws.pieces) {
		ws.found = ws.found[:before]
	}
	return familiar
}

// Choose returns the winning label and urgency, as indexes; ties go to the
// first. The label is never None, and the urgency is -1 if the model has none.
func (w *Weights) Choose(ws *Workspace) (label, urgency int) {
	labels, urgencies := ws.Scores[:len(w.Labels)], ws.Scores[len(w.Labels):]
	label, urgency = w.Best(labels), -1
	fitting := label // an all-clear is nearest to an outage, but is not urgent as one is
	if w.None != nil && labels[*w.None] > labels[label] {
		fitting = *w.None
	}
	best := int64(math.MinInt64)
	for u, score := range urgencies {
		if score += int64(w.UrgencyBias[fitting*len(urgencies)+u]); score > best {
			urgency, best = u, score
		}
	}
	return label, urgency
}
