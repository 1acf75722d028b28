package classify

import (
	"math"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// Prediction is an Answer, with every label that applies.
type Prediction struct {
	Answer
	// Labels is nil unless the model was trained with --multi-label. It then starts
	// with Category, or is empty if no label applies or the text has no known evidence.
	// Confidence is then the probability that all of them are right.
	Labels []string
}

// Neighbour is a training case that is near a text.
type Neighbour struct {
	ID         string   `json:"id"` // or its file and line, if it had none
	Labels     []string `json:"labels"`
	Similarity float64  `json:"similarity"` // 1 for the same text, about 0 for an unrelated one
}

// String is the case's id and labels, as in "T-17 (billing)".
func (n Neighbour) String() string { return n.ID + " (" + strings.Join(n.Labels, ", ") + ")" }

// MultiLabel reports whether the model was trained with --multi-label.
func (m *Model) MultiLabel() bool { return m.weights.Thresholds != nil }

// Embeddings names the embeddings model that this model was trained with, or "". probe is the vector
// which that model gave to a fixed text, by which evalgate tells it from another of the same name.
func (m *Model) Embeddings() (name string, probe []int8) {
	if e := m.weights.Embeddings; e != nil {
		return e.Model, slices.Clone(e.Probe)
	}
	return "", nil
}

// Predict answers for one text. vector is its embedding by the model that Embeddings
// names, scaled so that its largest value is ±127. With nil, the words alone answer.
func (m *Model) Predict(text string, vector []int8) Prediction {
	ws := workspaces.Get().(*weights.Workspace)
	defer workspaces.Put(ws)
	p := m.predict(text, vector, ws)
	out := Prediction{Answer: Answer{Category: m.weights.Labels[p.label], Confidence: p.confidence, OutOfScope: p.outOfScope}}
	if p.urgency >= 0 {
		out.Urgency = m.weights.Urgencies[p.urgency]
	}
	if m.MultiLabel() {
		out.Labels = m.names(p.set)
	}
	return out
}

// ExplainPrediction is Explain for the answer of Predict. Given a vector, it also returns the three nearest training cases.
func (m *Model) ExplainPrediction(text string, vector []int8) (words []Evidence, nearest []Neighbour) {
	if e := m.weights.Embeddings; e != nil && len(vector) == len(e.Mean) {
		for _, n := range e.Nearest(e.Centre(vector), 3) {
			nearest = append(nearest, Neighbour{n.ID, m.names(n.Labels), math.Round(n.Similarity*1000) / 1000})
		}
	}
	return m.explain(text, vector, func(p prediction) int { return p.label }), nearest
}

func (m *Model) names(labels []int) []string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = m.weights.Labels[label]
	}
	return names
}
