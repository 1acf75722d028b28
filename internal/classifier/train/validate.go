package train

import (
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

const folds = 5

// trial is the answer to a case by a model that was trained without it.
type trial struct {
	example
	gotLabel, gotUrgency int
	scores               []int64 // the labels'; none if the text held no known evidence
}

func (t trial) right() bool { return t.gotLabel == t.label }

func (t trial) confidence(sharpness float64) float64 {
	if t.scores == nil {
		return 0
	}
	return weights.Confidence(t.scores, sharpness)
}

// crossValidate picks the style that does best on the first folds, and returns
// its trial of every example.
func (t *trainer) crossValidate(ctx context.Context, examples []example) (style, []trial, error) {
	const enough = 1500 // trials to tell styles apart
	audition := min(folds, 1+enough*folds/len(examples))
	foldOf, candidates := deal(examples), styles()
	results := make([][folds][]trial, len(candidates))
	run := func(firstStyle, endStyle, firstFold, endFold int) error {
		var group errgroup.Group
		group.SetLimit(2) // a fit uses every core, except while it builds its matrix
		for s := firstStyle; s < endStyle; s++ {
			for fold := firstFold; fold < endFold; fold++ {
				group.Go(func() (err error) {
					results[s][fold], err = t.holdOut(ctx, examples, candidates[s], func(e example) bool { return foldOf[e.fingerprint] == fold })
					return err
				})
			}
		}
		return group.Wait()
	}
	if err := run(0, len(candidates), 0, audition); err != nil {
		return style{}, nil, err
	}
	losses := make([]float64, len(candidates))
	for s := range candidates {
		losses[s] = loss(slices.Concat(results[s][:]...))
	}
	best := slices.Index(losses, slices.Min(losses))
	err := run(best, best+1, audition, folds)
	return candidates[best], slices.Concat(results[best][:]...), err
}

// deal gives each text a fold. Examples come sorted by label, so each label is
// spread evenly. Copies of a text share a fold, or one would give away the other.
func deal(examples []example) map[uint64]int {
	foldOf := map[uint64]int{}
	for _, e := range examples {
		if _, dealt := foldOf[e.fingerprint]; !dealt {
			foldOf[e.fingerprint] = len(foldOf) % folds
		}
	}
	return foldOf
}

// holdOut tries some examples on a model that is trained on the others.
func (t *trainer) holdOut(ctx context.Context, examples []example, s style, isHeld func(example) bool) ([]trial, error) {
	var taught, held []example
	for _, e := range examples {
		if isHeld(e) {
			held = append(held, e)
		} else {
			taught = append(taught, e)
		}
	}
	w, err := t.fit(ctx, taught, s)
	if err != nil {
		return nil, err
	}
	t.step()
	return try(w, held), nil
}

// loss is the log loss of calibrated answers, which is steadier than their accuracy.
// One case adds only so much, since it may be mislabelled.
func loss(trials []trial) (sum float64) {
	const most = 4
	sharpness := calibrate(trials)
	for _, t := range trials {
		if t.scores == nil {
			sum += most
			continue
		}
		behind := float64(t.scores[t.gotLabel]-t.scores[t.label]) * sharpness
		sum += min(most, float64(behind/weights.One)-ln(t.confidence(sharpness)))
	}
	return sum
}

func try(w *weights.Weights, held []example) []trial {
	trials := make([]trial, len(held))
	var sheet weights.Sheet
	for i, e := range held {
		w.Score(e.Text, &sheet)
		trials[i].example = e
		trials[i].gotLabel, trials[i].gotUrgency = w.Choose(&sheet)
		if sheet.Known {
			trials[i].scores = slices.Clone(sheet.Scores[:len(w.Labels)])
		}
	}
	return trials
}

// calibrate finds the sharpness at which the mean confidence equals the accuracy.
// One made-up miss keeps a small set with no misses from claiming certainty.
func calibrate(trials []trial) float64 {
	right, answered := 0.0, 0.0
	for _, t := range trials {
		if t.scores != nil {
			answered++
			if t.right() {
				right++
			}
		}
	}
	target := right * answered / (answered + 1)
	low, high := 0.5, 32.5
	for range 12 {
		middle, sum := (low+high)/2, 0.0
		for _, t := range trials {
			sum += t.confidence(middle)
		}
		if sum < target {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}
