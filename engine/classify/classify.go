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

	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// Model is a trained classifier. It is safe for concurrent use.
type Model struct {
	weights *weights.Weights
	version string
	terms   []*termSet
}

// Answer is a model's prediction for one text.
type Answer struct {
	Category string
	Urgency  string // "" if the model was trained without urgencies
	// Confidence estimates the probability that Category is right. It is 0 for a
	// text with no known evidence.
	Confidence float64
	// OutOfScope reports that the text probably fits none of the categories: it is on
	// another topic, in another language, or mostly unknown words. Category is then
	// only the nearest one, and Confidence is below 0.5. Models of format 1 never set it.
	OutOfScope bool
}

// Evidence is a word or phrase of a text, in lower case, and how much it added
// to the answer's score. A score of 1 is about the distance from undecided to sure.
type Evidence struct {
	Term   string  `json:"term"`
	Weight float64 `json:"weight"`
}

var workspaces = sync.Pool{New: func() any { return new(weights.Workspace) }}

// Classify answers for one text. A model with embeddings answers from the words alone; see Predict.
func (m *Model) Classify(text string) Answer { return m.Predict(text, nil).Answer }

// prediction is an Answer as indexes, with the text or sentence that decided it.
type prediction struct {
	text           string
	label, urgency int
	confidence     float64
	outOfScope     bool
	set            []int // only from a multi-label model
}

func (m *Model) predict(text string, v vector.Vector, ws *weights.Workspace) prediction {
	return m.secondLook(m.predictWhole(text, v, ws), ws)
}

func (m *Model) predictWhole(text string, v vector.Vector, ws *weights.Workspace) prediction {
	w := m.weights
	w.Score(text, ws)
	w.AddVector(v, ws)
	for _, set := range m.terms {
		set.find(text, func(t term, _ string) {
			ws.Scores[t.column] += t.weight
			if t.column < len(w.Labels) && t.weight > 0 { // a team's own term is familiar in any language
				ws.Known, ws.Familiarity = true, weights.Familiar()
			}
		})
	}
	p := prediction{text: text, outOfScope: w.Floor != nil}
	p.label, p.urgency = w.Choose(ws)
	if ws.Known {
		c, scores := w.CalibrationOf(ws), ws.Scores[:len(w.Labels)]
		p.confidence, p.outOfScope = c.Confidence(scores, p.label, ws.Familiarity)
		if c.Thresholds != nil {
			p.set = c.LabelSet(scores, p.label)
			p.confidence *= c.OthersRight(scores, p.set)
		}
	}
	return p
}

// Explain returns the words and phrases that added most to the text's category, strongest first.
func (m *Model) Explain(text string) []Evidence {
	return m.explain(text, nil, func(p prediction) int { return p.label })
}

// ExplainUrgency is Explain for the urgency. It returns nil if the model has none.
func (m *Model) ExplainUrgency(text string) []Evidence {
	if len(m.weights.Urgencies) == 0 {
		return nil
	}
	return m.explain(text, nil, func(p prediction) int { return len(m.weights.Labels) + p.urgency })
}

func (m *Model) explain(text string, v vector.Vector, column func(prediction) int) []Evidence {
	ws := workspaces.Get().(*weights.Workspace)
	defer workspaces.Put(ws)
	p := m.predict(text, v, ws)
	if p.text != text {
		m.weights.Score(p.text, ws)
	}
	return m.evidence(p.text, ws, column(p))
}

func (m *Model) evidence(text string, ws *weights.Workspace, column int) []Evidence {
	const most = 6
	totals := map[string]float64{}
	add := func(written string, weight float64) {
		totals[strings.Join(strings.Fields(strings.ToLower(written)), " ")] += weight
	}
	m.weights.Credit(text, ws, column, add)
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
func (m *Model) Labels() []string {
	labels := slices.Clone(m.weights.Labels)
	if none := m.weights.None; none != nil {
		return slices.Delete(labels, *none, *none+1)
	}
	return labels
}

// Version is a digest of the weights and of any added terms. Models with the same version answer alike.
func (m *Model) Version() string { return m.version }

// TrainedOn reports whether a training case had the same words as text,
// apart from a leading "Re:", ticket number or greeting, and a closing such as "Thanks!".
func (m *Model) TrainedOn(text string) bool {
	whole, core := weights.Fingerprints(text)
	has := func(fingerprint uint64) bool {
		_, found := slices.BinarySearch(m.weights.Trained, fingerprint)
		return found
	}
	untagged := weights.UntaggedFingerprint(text)
	return has(whole) || core != whole && has(core) || untagged != 0 && has(untagged)
}
