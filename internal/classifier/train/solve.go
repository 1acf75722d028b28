package train

import (
	"math"
	"math/rand/v2"
	"sync"
)

// problem is one label against the rest. Problems share vectors, and change none.
type problem struct {
	vectors  [][]entry
	totals   []float32 // by feature: how many vectors have it
	positive []bool
	style
}

// solver fits a linear support vector machine with squared hinge loss, by dual
// coordinate descent (Hsieh et al., 2008).
//
// Each product is converted before it is added. That keeps the compiler from
// fusing the two steps, which would round differently on arm64.
type solver struct {
	problem
	weights, freedom             []float32 // by feature
	bias                         float64
	points                       []point // by vector
	order                        []int32 // reused by each sweep
	random                       *rand.PCG
	positiveRidge, negativeRidge float64
}

// Errors, as distances from the margin. They trade precision for time: tighter
// ones did not raise the accuracy in cross-validation.
const (
	negligible = 0.05 // not worth a step
	unsettled  = 0.1  // worth another visit soon
	tolerance  = 0.2  // a sweep that meets none larger has converged
)

type point struct {
	alpha, curvature float64
	gradient         float64 // at the last visit: below 0 inside the margin, above 0 beyond it
}

// solve spends its time on the texts near the boundary. With many labels most
// texts are clearly not this one's, and are looked at once. The weights are valid only until done returns.
func (p problem) solve(done func(weights []float32, bias float64)) {
	const rounds, sweeps = 2, 20
	positives := 0
	for _, positive := range p.positive {
		if positive {
			positives++
		}
	}
	odds := float64(positives+1) / float64(len(p.vectors)-positives+1)
	s := solvers.Get().(*solver)
	defer solvers.Put(s)
	*s = solver{
		problem: p, weights: zeros(s.weights, len(p.totals)), freedom: p.freedom(odds, zeros(s.freedom, len(p.totals))),
		points: zeros(s.points, len(p.vectors)), order: s.order, random: rand.NewPCG(1, 2),
		// Missing a case of a rare label costs somewhat more, or a common label would swallow it.
		positiveRidge: 0.5 / p.cost * math.Sqrt(math.Sqrt(odds)), negativeRidge: 0.5 / p.cost,
	}
	for range 2 { // a rough start on a sample, so that the gradients seen next mean something
		s.sweep(func(i int) bool { return p.positive[i] || i%16 == 0 })
	}
	for i := range s.points { // in the order of memory, which fit has already shuffled
		s.improve(i)
	}
	active := func(i int) bool {
		pt := &s.points[i]
		return p.positive[i] || pt.alpha > 0 && math.Abs(pt.gradient) >= unsettled
	}
	for round := range rounds {
		for range sweeps {
			if s.sweep(active) < tolerance {
				break
			}
		}
		near := unsettled / float64(round+1)
		if s.sweep(func(i int) bool { return s.points[i].alpha > 0 || s.points[i].gradient < near }) < tolerance {
			break
		}
	}
	s.sweep(active)
	done(s.weights, s.bias)
}

var solvers = sync.Pool{New: func() any { return new(solver) }}

func zeros[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

// sweep improves the chosen points in a random order, and returns the largest error that it met.
func (s *solver) sweep(chosen func(i int) bool) (worst float64) {
	order := s.order[:0]
	for i := range s.points {
		if chosen(i) {
			order = append(order, int32(i))
			j := s.random.Uint64() % uint64(len(order))
			order[j], order[len(order)-1] = int32(i), order[j]
		}
	}
	for _, i := range order {
		worst = max(worst, s.improve(int(i)))
	}
	s.order = order
	return worst
}

// improve takes one step for a point, and returns its error before the step.
func (s *solver) improve(i int) float64 {
	p, vector, sign, ridge := &s.points[i], s.vectors[i], -1.0, s.negativeRidge
	if s.positive[i] {
		sign, ridge = 1, s.positiveRidge
	}
	gradient := float64(sign*(dot(s.weights, vector)+s.bias)) - 1 + float64(ridge*p.alpha)
	if p.gradient = gradient; p.alpha == 0 && gradient >= 0 || math.Abs(gradient) < negligible {
		return 0
	}
	if p.curvature == 0 {
		p.curvature = curvature(s.freedom, vector) + biasFreedom + ridge
	}
	step := max(-p.alpha, -gradient/p.curvature)
	p.alpha += step
	move, weights, freedom := float32(sign*step), s.weights, s.freedom[:len(s.weights)]
	for _, e := range vector {
		weights[e.feature] += float32(move * float32(e.value*freedom[e.feature]))
	}
	s.bias += float64(float64(sign*step) * biasFreedom)
	return math.Abs(gradient)
}

// freedom says how far each feature's weight may move: further for one that by
// its counts tells this label from the rest (after Wang and Manning, 2012). It fills inside, which is all 0.
func (p problem) freedom(odds float64, inside []float32) []float32 {
	const smoothing = 0.1
	for i, vector := range p.vectors {
		if p.positive[i] {
			for _, e := range vector {
				inside[e.feature]++
			}
		}
	}
	of := func(in, out float32) float32 {
		ratio := (float64(in) + smoothing) / (float64(float64(out)*odds) + smoothing)
		return float32(1 - p.contrast + float64(p.contrast*math.Abs(ln(ratio))))
	}
	var known [4][512]float32 // most features are rare, and share their counts with many others
	for f, in := range inside {
		out := p.totals[f] - in
		if int(in) >= len(known) || int(out) >= len(known[0]) {
			inside[f] = of(in, out)
			continue
		}
		cell := &known[int(in)][int(out)]
		if *cell == 0 {
			*cell = of(in, out)
		}
		inside[f] = *cell
	}
	return inside
}

func dot(weights []float32, vector []entry) float64 {
	var a, b, c, d float32 // several sums, so that one addition need not wait for the last
	for ; len(vector) >= 4; vector = vector[4:] {
		a += float32(weights[vector[0].feature] * vector[0].value)
		b += float32(weights[vector[1].feature] * vector[1].value)
		c += float32(weights[vector[2].feature] * vector[2].value)
		d += float32(weights[vector[3].feature] * vector[3].value)
	}
	for _, e := range vector {
		a += float32(weights[e.feature] * e.value)
	}
	return float64((a + b) + (c + d))
}

func curvature(freedom []float32, vector []entry) float64 {
	var sum float32
	for _, e := range vector {
		sum += float32(freedom[e.feature] * float32(e.value*e.value))
	}
	return float64(sum)
}
