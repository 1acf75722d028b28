// Package classify gives a ticket a category and an urgency by weighing its words.
// It needs no network, gives the same answer on every machine, and can name the
// words that decided. `evalgate train` makes a model from a team's own cases.
package classify

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// Model is a trained classifier. It is safe for concurrent use.
type Model struct {
	scorer  *weights.Weights
	version string
	terms   []*termSet
}

// Answer is a model's view of one text.
type Answer struct {
	Category string
	Urgency  string // "" if the model was trained without urgencies
	// Confidence estimates the probability that Category is right. It is 0 for a
	// text with no known evidence.
	Confidence float64
}

// Evidence is a word or phrase of a text, in lower case, and how much it added
// to the answer's score. A score of 1 is about the distance from undecided to sure.
type Evidence struct {
	Term   string  `json:"term"`
	Weight float64 `json:"weight"`
}

var sheets = sync.Pool{New: func() any { return new(weights.Sheet) }}

// Classify answers for one text.
func (m *Model) Classify(text string) Answer {
	sheet := sheets.Get().(*weights.Sheet)
	defer sheets.Put(sheet)
	s := m.scorer
	label, urgency := m.choose(text, sheet)
	answer := Answer{Category: s.Labels[label]}
	if urgency >= 0 {
		answer.Urgency = s.Urgencies[urgency]
	}
	if sheet.Known {
		answer.Confidence = weights.Confidence(sheet.Scores[:len(s.Labels)], s.Sharpness)
	}
	return answer
}

func (m *Model) choose(text string, sheet *weights.Sheet) (label, urgency int) {
	m.scorer.Score(text, sheet)
	for _, set := range m.terms {
		set.find(text, func(t term, _ string) {
			sheet.Scores[t.column] += t.weight
			sheet.Known = sheet.Known || t.column < len(m.scorer.Labels) && t.weight > 0
		})
	}
	return m.scorer.Choose(sheet)
}

// Explain returns the words and phrases that spoke most for the text's category, strongest first.
func (m *Model) Explain(text string) []Evidence {
	sheet := sheets.Get().(*weights.Sheet)
	defer sheets.Put(sheet)
	label, _ := m.choose(text, sheet)
	return m.evidence(text, sheet, label)
}

// ExplainUrgency is Explain for the urgency. It returns nil if the model has none.
func (m *Model) ExplainUrgency(text string) []Evidence {
	var sheet weights.Sheet
	_, urgency := m.choose(text, &sheet)
	if urgency < 0 {
		return nil
	}
	return m.evidence(text, &sheet, len(m.scorer.Labels)+urgency)
}

func (m *Model) evidence(text string, sheet *weights.Sheet, column int) []Evidence {
	const most = 6
	totals := map[string]float64{}
	add := func(written string, weight float64) {
		totals[strings.Join(strings.Fields(strings.ToLower(written)), " ")] += weight
	}
	m.scorer.Credit(text, sheet, column, add)
	for _, set := range m.terms {
		set.find(text, func(t term, matched string) {
			if t.column == column {
				add(matched, float64(float64(t.weight)/weights.One))
			}
		})
	}
	var all []Evidence
	for written, weight := range totals {
		if weight = math.Round(weight*1000) / 1000; weight > 0 {
			all = append(all, Evidence{written, weight})
		}
	}
	slices.SortFunc(all, func(a, b Evidence) int { return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Term, b.Term)) })
	return all[:min(len(all), most)]
}

// Labels lists the categories that the model can give, in alphabetical order.
func (m *Model) Labels() []string { return slices.Clone(m.scorer.Labels) }

// Version is a digest of the weights and of any added terms. Models with the same version answer alike.
func (m *Model) Version() string { return m.version }

// TrainedOn reports whether a training case had the same words as text.
func (m *Model) TrainedOn(text string) bool {
	_, found := slices.BinarySearch(m.scorer.Trained, weights.Fingerprint(text))
	return found
}
