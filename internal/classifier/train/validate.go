package train

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

const folds = 5

// prediction is the answer to a case by a model that was trained without it.
type prediction struct {
	example
	gotLabel, gotUrgency int
	set                  []int   // all the labels that a multi-label model gave, once it is calibrated
	scores               []int64 // the labels'; none if the text held no known evidence
	familiarity          weights.Familiarity

	// For mixing in vectors afterwards.
	columns []int64          // every column's score
	header  *weights.Weights // of the model that answered, without its rows
}

func newPrediction(e example, header *weights.Weights, ws *weights.Workspace) prediction {
	p := prediction{example: e, familiarity: ws.Familiarity, columns: slices.Clone(ws.Scores), header: header}
	if p.gotLabel, p.gotUrgency = header.Choose(ws); ws.Known {
		p.scores = p.columns[:len(header.Labels)]
	}
	return p
}

func (t prediction) right() bool {
	isWrong := func(label int) bool { return !slices.Contains(t.labels, label) }
	return !isWrong(t.gotLabel) && !slices.ContainsFunc(t.set, isWrong)
}

func (t prediction) confidence(c *weights.Calibration) float64 {
	if t.scores == nil {
		return 0
	}
	confidence, _ := c.Confidence(t.scores, t.gotLabel, t.familiarity)
	return float64(confidence * c.OthersRight(t.scores, t.set))
}

// tuningFolds is the number of folds on which every style is tried.
func tuningFolds(examples int) int {
	const enough = 500 // predictions needed to tell styles apart
	return min(folds, 1+enough*folds/examples)
}

// crossValidate picks the style that does best on the first folds, and returns
// its prediction for every example.
func (t *trainer) crossValidate(ctx context.Context, examples []example) (style, []prediction, error) {
	tuningFolds := tuningFolds(len(examples))
	candidates := styles()
	results := make([][folds][]prediction, len(candidates))
	run := func(firstStyle, endStyle, firstFold, endFold int) error {
		var group errgroup.Group
		group.SetLimit(2) // a fit uses every core, except while it builds its matrix
		for s := firstStyle; s < endStyle; s++ {
			for fold := firstFold; fold < endFold; fold++ {
				group.Go(func() (err error) {
					results[s][fold], err = t.holdOut(ctx, examples, candidates[s], func(e example) bool { return e.fold == fold })
					return err
				})
			}
		}
		return group.Wait()
	}
	if err := run(0, len(candidates), 0, tuningFolds); err != nil {
		return style{}, nil, err
	}
	losses := make([]float64, len(candidates))
	for s := range candidates {
		losses[s] = t.loss(slices.Concat(results[s][:]...))
	}
	best := slices.Index(losses, slices.Min(losses))
	err := run(best, best+1, tuningFolds, folds)
	return candidates[best], slices.Concat(results[best][:]...), err
}

// assignFolds gives each text a fold. Examples come sorted by label, so each label is
// spread evenly. Copies of a text share a fold, or one would give away the other.
func assignFolds(examples []example) {
	foldOf := map[uint64]int{}
	for i, e := range examples {
		if _, assigned := foldOf[e.fingerprint]; !assigned {
			foldOf[e.fingerprint] = len(foldOf) % folds
		}
		examples[i].fold = foldOf[e.fingerprint]
	}
}

// holdOut predicts some examples with a model that is trained on the others.
func (t *trainer) holdOut(ctx context.Context, examples []example, s style, isHeld func(example) bool) ([]prediction, error) {
	var training, held []example
	for _, e := range examples {
		if isHeld(e) {
			held = append(held, e)
		} else {
			training = append(training, e)
		}
	}
	w, err := t.fit(ctx, training, s)
	if err != nil {
		return nil, err
	}
	w.None = t.none
	return predict(w, held), nil
}

// loss is the log loss of calibrated answers, which is steadier than their accuracy.
// One case adds only so much, since it may be mislabelled.
func (t *trainer) loss(predictions []prediction) (sum float64) {
	const most = 4
	if t.MultiLabel {
		return -t.meanF1(predictions, t.labelSets(predictions))
	}
	c := t.calibrate(predictions)
	for _, p := range predictions {
		likelihood := 0.0
		if p.scores != nil {
			likelihood, _ = c.Confidence(p.scores, p.label, weights.Familiar())
		}
		sum += min(most, -ln(max(likelihood, 1e-9)))
	}
	return sum
}

func predict(w *weights.Weights, held []example) []prediction {
	predictions := make([]prediction, len(held))
	header := &weights.Weights{Header: w.Header}
	var ws weights.Workspace
	for i, e := range held {
		w.Score(e.Text, &ws)
		w.AddVector(e.vector, &ws)
		predictions[i] = newPrediction(e, header, &ws)
	}
	return predictions
}
