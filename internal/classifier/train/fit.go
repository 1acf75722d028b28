package train

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// minWeight is the smallest weight worth its place in the model, in units of weights.One.
const minWeight = 24

// column is what was learnt for one label or urgency.
type column struct {
	bias        int32
	rows        []int32 // those with a weight worth keeping
	weights     []int16
	urgencyBias []int32 // of an urgency, by label
}

// fit learns the words' weights from some of the examples.
func (t *trainer) fit(ctx context.Context, examples []example, s style) (*weights.Weights, error) {
	examples = shuffled(examples)
	m := newMatrix(t.vocabulary, examples, s)
	columns := make([]column, len(t.labels)+len(t.urgencies))
	err := t.solveColumns(ctx, examples, m.vectors, m.features, s, func(c int, solved []float32, bias float64) {
		columns[c] = m.column(solved, bias)
	})
	if err != nil {
		return nil, err
	}
	return t.assemble(m, columns), nil
}

// shuffled orders examples by their hashes, which is a shuffle that every machine repeats.
func shuffled(examples []example) []example {
	return slices.SortedStableFunc(slices.Values(examples), func(a, b example) int { return cmp.Compare(a.fingerprint, b.fingerprint) })
}

// solveColumns learns each label and urgency from the examples' vectors, and calls done from any
// goroutine. Each column is solved on its own, so the number of cores makes no difference to the result.
func (t *trainer) solveColumns(ctx context.Context, examples []example, vectors [][]entry, features int, s style, done func(column int, solved []float32, bias float64)) error {
	labels := newProblem(vectors, features, s)
	// An urgency also learns from the label, as one more feature: spam is never urgent.
	var rated []example
	var withLabel [][]entry
	for i, e := range examples {
		if e.urgency >= 0 {
			rated = append(rated, e)
			withLabel = append(withLabel, append(slices.Clip(vectors[i]), entry{int32(features + e.label), labelEmphasis}))
		}
	}
	urgencies := newProblem(withLabel, features+len(t.labels), s)

	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for c := range len(t.labels) + len(t.urgencies) {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			p := labels.of(func(i int) bool { return slices.Contains(examples[i].labels, c) })
			if urgency := c - len(t.labels); urgency >= 0 {
				p = urgencies.of(func(i int) bool { return rated[i].urgency == urgency })
			}
			p.solve(func(solved []float32, bias float64) { done(c, solved, bias) })
			t.bar.Add(1)
			return nil
		})
	}
	return group.Wait()
}

func newProblem(vectors [][]entry, features int, s style) problem {
	p := problem{vectors: vectors, totals: make([]float32, features), style: s}
	for _, vector := range vectors {
		for _, e := range vector {
			p.totals[e.feature]++
		}
	}
	return p
}

func (p problem) of(positive func(i int) bool) problem {
	p.positive = make([]bool, len(p.vectors))
	for i := range p.positive {
		p.positive[i] = positive(i)
	}
	return p
}

func (m *matrix) column(solved []float32, bias float64) column {
	c := column{bias: int32(fixedPoint(bias))}
	const least = (minWeight - 0.5) / weights.One
	at, parts := 0, m.parts
	for row, end := range m.starts[1:] {
		w := float32(solved[parts[at].feature] * parts[at].value) // every row has a part, and most have only one
		for at++; at < int(end); at++ {
			w += float32(solved[parts[at].feature] * parts[at].value)
		}
		if w*w >= least*least {
			c.rows, c.weights = append(c.rows, int32(row)), append(c.weights, fixedPoint(float64(w)))
		}
	}
	for _, w := range solved[m.features:] {
		c.urgencyBias = append(c.urgencyBias, int32(fixedPoint(float64(w)*labelEmphasis)))
	}
	return c
}

func fixedPoint(weight float64) int16 {
	return int16(max(-math.MaxInt16, min(math.Round(weight*weights.One), math.MaxInt16)))
}

// assemble turns columns into the rows of a model.
func (t *trainer) assemble(m *matrix, columns []column) *weights.Weights {
	w := &weights.Weights{
		Header:  weights.Header{Labels: t.labels, Urgencies: t.urgencies, Unknown: m.unknown},
		Lexicon: t.lexicon,
	}
	sizes := make([]uint16, len(m.keys))
	for _, c := range columns {
		w.Bias = append(w.Bias, c.bias)
		for _, row := range c.rows {
			sizes[row]++
		}
	}
	next, total := make([]int, len(m.keys)), 0
	for row, size := range sizes {
		next[row], total = total, total+int(size)
	}
	cells := make([]weights.Cell, total)
	for i, c := range columns {
		for j, row := range c.rows {
			cells[next[row]] = weights.NewCell(i, c.weights[j])
			next[row]++
		}
	}
	w.Rows = weights.NewRows(len(columns), m.keys, m.masses, sizes, cells)
	for label := range t.labels {
		for _, c := range columns[len(t.labels):] {
			w.UrgencyBias = append(w.UrgencyBias, c.urgencyBias[label])
		}
	}
	return w
}
