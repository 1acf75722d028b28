package train

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	maxCaseBytes       = 16 << 20 // of training vectors in a model, which has to be small enough to commit
	similarityQuantile = 0.05
	similaritySample   = 300
)

// shares are the mixes that cross-validation chooses from. The words always keep a part.
var shares = []float64{0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9}

// embed gives each example its vector, and starts the model's Embeddings.
func (t *trainer) embed(ctx context.Context, examples []example) (*weights.Embeddings, error) {
	probe, err := t.Embeddings.Probe(ctx) // before the cache is read, which may be an earlier model's
	if err != nil {
		return nil, err
	}
	if err := t.addVectors(ctx, examples, t.otherTopics, t.otherLanguages); err != nil {
		return nil, err
	}
	sums := make([]float64, len(probe))
	for _, ex := range examples {
		norm := ex.vector.Norm()
		for i, x := range ex.vector {
			sums[i] += float64(x) / norm
		}
	}
	e := &weights.Embeddings{Model: t.Embeddings.Model(), Probe: probe}
	for _, sum := range sums {
		e.Mean = append(e.Mean, float32(sum/float64(len(examples))))
	}
	for i := range examples {
		examples[i].centred = e.Centre(examples[i].vector)
	}
	return e, nil
}

func (t *trainer) addVectors(ctx context.Context, sets ...[]example) error {
	var texts []string
	for _, ex := range slices.Concat(sets...) {
		texts = append(texts, ex.Text)
	}
	vectors, err := t.Embeddings.Embed(ctx, texts)
	if err != nil {
		return err
	}
	for _, set := range sets {
		for i := range set {
			set[i].vector, vectors = vectors[0], vectors[1:]
		}
	}
	return nil
}

// mixVectors learns from the vectors, on the same folds as the words, and chooses the mix that does
// best on the held-out cases. It returns the model's Embeddings and the predictions under that mix.
func (t *trainer) mixVectors(ctx context.Context, start *weights.Embeddings, examples []example, s style, words *weights.Calibration, predictions []prediction) (*weights.Embeddings, []prediction, error) {
	var models [folds + 1]*weights.Embeddings // each without its fold; the last is of all the examples
	for fold := range models {
		training := slices.DeleteFunc(slices.Clone(examples), func(ex example) bool { return ex.fold == fold })
		var err error
		if models[fold], err = t.fitVectors(ctx, *start, training, s); err != nil {
			return nil, nil, err
		}
	}
	similarities := []float64{1}
	for _, ex := range spread(examples, similaritySample) {
		for _, n := range models[ex.fold].Nearest(ex.centred, 1) {
			similarities = append(similarities, n.Similarity)
		}
	}
	for _, e := range models {
		if len(e.Cases) > 0 {
			e.Similarity = quantile(similarities, similarityQuantile)
		}
	}
	scores := make([]weights.VectorScores, len(predictions))
	for i, p := range predictions {
		scores[i] = models[p.fold].Score(p.centred, words.Trust(p.scores != nil, p.familiarity.Coverage))
	}
	mix := func(share float64) []prediction {
		mixed := make([]prediction, len(predictions))
		var ws weights.Workspace
		for i, p := range predictions {
			ws.Scores = append(ws.Scores[:0], p.columns...)
			scores[i].Mix(&ws, len(t.labels), share)
			mixed[i] = newPrediction(p.example, p.header, &ws)
		}
		return mixed
	}
	losses := make([]float64, len(shares))
	for i, share := range shares {
		losses[i] = t.loss(mix(share))
	}
	e := models[folds]
	e.Share = shares[slices.Index(losses, slices.Min(losses))]
	mixed := mix(e.Share)
	e.Calibration = t.calibrate(mixed)
	return e, mixed, nil
}

// fitVectors is fit for the vectors. It also keeps as many of the cases as a model has room for.
func (t *trainer) fitVectors(ctx context.Context, e weights.Embeddings, examples []example, s style) (*weights.Embeddings, error) {
	dimensions := len(e.Mean)
	for _, ex := range spread(examples, maxCaseBytes/dimensions) {
		e.Cases = append(e.Cases, weights.NewCase(ex.name(), ex.labels, ex.centred))
	}
	examples = shuffled(examples)
	vectors := make([][]entry, len(examples))
	for i, ex := range examples {
		vectors[i] = denseEntries(ex.centred)
	}
	// Every text has every dimension, so counts say nothing about one. Noisy labels call for a low cost here too.
	s = style{cost: min(1.5*s.cost, 3)}
	e.Bias = make([]int32, len(t.labels)+len(t.urgencies))
	e.Weights = make([]int16, len(e.Bias)*dimensions)
	return &e, t.solveColumns(ctx, examples, vectors, dimensions, s, func(column int, solved []float32, bias float64) {
		e.Bias[column] = int32(fixedPoint(bias))
		for i, w := range solved[:dimensions] {
			e.Weights[column*dimensions+i] = fixedPoint(float64(w))
		}
	})
}

func denseEntries(v vector.Vector) []entry {
	entries, norm := make([]entry, len(v)), v.Norm()
	for i, x := range v {
		entries[i] = entry{int32(i), float32(float64(x) / norm)}
	}
	return entries
}

// spread picks at most n examples at even steps. They are sorted by label, so each label keeps its share.
func spread(examples []example, n int) []example {
	picked := make([]example, min(n, len(examples)))
	for i := range picked {
		picked[i] = examples[i*len(examples)/len(picked)]
	}
	return picked
}

// name is what a user can find the case by: its id, or else its file and line.
func (e example) name() string {
	place := "built-in"
	if e.Place.File != "" {
		place = fmt.Sprintf("%s:%d", filepath.Base(e.Place.File), e.Place.Line)
	}
	return text.Excerpt(mask.Text(cmp.Or(e.ID, place)), 100)
}
