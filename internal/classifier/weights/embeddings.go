package weights

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/vector"
)

// Embeddings is a second linear model, over a text's vector. Its scores are mixed with
// the words', so the words can still answer alone when there is no vector.
type Embeddings struct {
	Model string        `json:"model"`
	Probe vector.Vector `json:"probe"` // tells that model from another of its name
	Mean  []float32     `json:"mean"`  // of the training vectors, each of length 1
	Share float64       `json:"share"` // of the vector in a label's score, below 1

	Bias    []int32 `json:"bias"` // by column
	Weights []int16 `json:"-"`    // by column, then dimension

	// Similarity is a cosine with the nearest training case that nearly all familiar texts reach.
	Similarity  float64     `json:"similarity"`
	Calibration Calibration `json:"calibration"` // of the mixed scores
	Cases       []Case      `json:"cases"`
}

// Case is a training case, kept to explain answers by.
type Case struct {
	ID     string `json:"id"`
	Labels []int  `json:"labels"`
	vector vector.Vector
	norm   float64
}

// NewCase takes a centred vector.
func NewCase(id string, labels []int, centred vector.Vector) Case {
	return Case{id, labels, centred, centred.Norm()}
}

// Centre removes what all texts' vectors have in common, which in some models is most of them.
func (e *Embeddings) Centre(v vector.Vector) vector.Vector {
	values, norm := make([]float32, len(v)), v.Norm()
	for i, x := range v {
		values[i] = float32(float64(x)/norm) - e.Mean[i]
	}
	return vector.Quantize(values)
}

// Neighbour is a training case and its cosine with a text.
type Neighbour struct {
	*Case
	Similarity float64
}

// Nearest returns at most n training cases, nearest first.
func (e *Embeddings) Nearest(centred vector.Vector, n int) []Neighbour {
	var nearest []Neighbour
	norm := centred.Norm()
	for i := range e.Cases {
		c := &e.Cases[i]
		similarity := float64(vector.Dot(centred, c.vector)) / float64(norm*c.norm)
		if len(nearest) < n || similarity > nearest[n-1].Similarity {
			nearest = append(nearest, Neighbour{c, similarity})
			slices.SortStableFunc(nearest, func(a, b Neighbour) int { return cmp.Compare(b.Similarity, a.Similarity) })
			nearest = nearest[:min(n, len(nearest))]
		}
	}
	return nearest
}

// VectorScores is what a vector says about a text.
type VectorScores struct {
	scores    []int64 // by column
	wordTrust float64
	coverage  float64 // Workspace.Coverage, with the vector standing in for the unknown words
}

// Score scores a centred vector. wordTrust is Calibration.Trust for the text's words. Where that is
// below 1, as in another language, the text is as familiar as its nearest training case makes it.
func (e *Embeddings) Score(centred vector.Vector, wordTrust float64) VectorScores {
	s, norm := VectorScores{make([]int64, len(e.Bias)), wordTrust, 1}, centred.Norm()
	for column, bias := range e.Bias {
		s.scores[column] = int64(float64(vector.Dot(centred, e.Weights[column*len(centred):]))/norm) + int64(bias)
	}
	if wordTrust < 1 && e.Similarity > 0 {
		closeness := max(0, min(e.Nearest(centred, 1)[0].Similarity/e.Similarity, 1))
		s.coverage = wordTrust + float64((1-wordTrust)*closeness)
	}
	return s
}

// Mix mixes the vector's scores into the words'. The less the words are trusted, the more the vector decides.
func (s VectorScores) Mix(ws *Workspace, labels int, share float64) {
	const most = 0.95
	share = 1 - float64((1-share)*s.wordTrust)
	urgencyRatio := min(share, most) / (1 - min(share, most)) // the words' urgency keeps its scale, which UrgencyBias has too
	for column, score := range s.scores {
		if column < labels {
			ws.Scores[column] += int64(share * float64(score-ws.Scores[column]))
		} else {
			ws.Scores[column] += int64(urgencyRatio * float64(score))
		}
	}
	ws.Known, ws.Familiarity, ws.vectorShare, ws.mixed = true, Familiarity{s.coverage, 1}, share, true
}

// AddVector mixes a text's vector into its scores. It does nothing with a vector that does not fit the model, such as nil.
func (w *Weights) AddVector(v vector.Vector, ws *Workspace) {
	if e := w.Embeddings; e != nil && len(v) == len(e.Mean) {
		e.Score(e.Centre(v), w.Trust(ws.Known, ws.Coverage)).Mix(ws, len(w.Labels), e.Share)
	}
}

// CalibrationOf returns the calibration that suits the scores in a workspace.
func (w *Weights) CalibrationOf(ws *Workspace) *Calibration {
	if ws.mixed {
		return &w.Embeddings.Calibration
	}
	return &w.Calibration
}

// sections returns the parts that follow the words' in a model file.
func (e *Embeddings) sections() []any {
	if e == nil {
		return nil
	}
	var vectors []byte
	for _, c := range e.Cases {
		vectors = c.vector.Append(vectors)
	}
	return []any{e.Weights, vectors}
}

// decode reads what sections wrote, and reports whether it fits the model.
func (e *Embeddings) decode(in *sections, labels, columns int) bool {
	e.Weights = numbers(in.next(), 2, func(b []byte) int16 { return int16(le.Uint16(b)) })
	vectors, dimensions := vector.FromBytes(in.next()), len(e.Mean)
	if dimensions == 0 || len(e.Probe) != dimensions || len(e.Bias) != columns || len(e.Weights) != columns*dimensions ||
		len(e.Cases) == 0 || len(vectors) != len(e.Cases)*dimensions || e.Share < 0 || e.Share > 1 || !e.Calibration.consistent(labels) {
		return false
	}
	for i, c := range e.Cases {
		if slices.ContainsFunc(c.Labels, func(label int) bool { return label < 0 || label >= labels }) {
			return false
		}
		e.Cases[i] = NewCase(c.ID, c.Labels, vectors[i*dimensions:][:dimensions])
	}
	return true
}
