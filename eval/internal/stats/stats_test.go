package stats

import (
	"math"
	"math/big"
	"slices"
	"testing"
)

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if math.Abs(got-want) > within {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func TestMcNemarIsTheExactBinomialSum(t *testing.T) {
	for _, c := range [][2]int{{0, 0}, {5, 0}, {0, 5}, {3, 3}, {4, 3}, {12, 2}, {60, 35}, {700, 600}} {
		n, tail := int64(c[0]+c[1]), new(big.Int)
		for k := range int64(min(c[0], c[1]) + 1) {
			tail.Add(tail, new(big.Int).Binomial(n, k))
		}
		want, _ := new(big.Rat).SetFrac(tail.Lsh(tail, 1), new(big.Int).Lsh(big.NewInt(1), uint(n))).Float64()
		near(t, "p", McNemar(c[0], c[1]), min(1, want), 1e-9*want)
	}
}

// The bounds of Wilson's interval are the shares at which the score test just rejects.
func TestWilsonInvertsTheScoreTest(t *testing.T) {
	for _, c := range [][2]int{{1, 10}, {50, 100}, {997, 1000}} {
		for _, bound := range Wilson(float64(c[0]), float64(c[1])) {
			z := math.Abs(float64(c[0])/float64(c[1])-bound) / math.Sqrt(bound*(1-bound)/float64(c[1]))
			near(t, "z", z, 1.959964, 1e-6)
		}
	}
	if low, high := Wilson(0, 7)[0], Wilson(7, 7)[1]; low != 0 || high != 1 {
		t.Errorf("the edges are %v and %v", low, high)
	}
}

func TestPercentileIsByNearestRank(t *testing.T) {
	values := []float64{15, 20, 35, 40, 50}
	for percent, want := range map[int]float64{5: 15, 40: 20, 50: 35, 80: 40, 81: 50, 99: 50} {
		near(t, "percentile", Percentile(values, percent), want, 0)
	}
}

func TestSignFlipAgreesWithEnumeration(t *testing.T) {
	for _, losses := range [][]float64{{}, {0, 0}, {1, 1, 1, 1, 1}, {1, 1, -1, 0}, {3, 1, 2, -1, 1, 2, 2}, {-2, 1, 0.5}} {
		var total float64
		for _, loss := range losses {
			total += loss
		}
		reached := 0
		for signs := range 1 << len(losses) {
			var sum float64
			for i, loss := range losses {
				sum += loss * float64(signs>>i&1*2-1)
			}
			if sum >= total {
				reached++
			}
		}
		want := float64(reached) / float64(int(1)<<len(losses))
		near(t, "p", SignFlip(losses), want, want/10)
	}
	// Past 200 pairs the normal curve takes over: this total is two standard deviations.
	many := slices.Concat(slices.Repeat([]float64{2, -2}, 50), slices.Repeat([]float64{1}, 280), slices.Repeat([]float64{-1}, 220))
	near(t, "p", SignFlip(many), 0.02275, 1e-4)
}

func TestBootstrapOfAShareIsNearWilson(t *testing.T) {
	share := func(counts []int) float64 { return float64(counts[0]) / float64(counts[0]+counts[1]) }
	for _, counts := range [][]int{{120, 80}, {9000, 1000}} {
		got, want := Bootstrap(counts, share), Wilson(float64(counts[0]), float64(counts[0]+counts[1]))
		near(t, "low", got[0], want[0], (want[1]-want[0])/10)
		near(t, "high", got[1], want[1], (want[1]-want[0])/10)
		if again := Bootstrap(counts, share); again != got {
			t.Errorf("a second run gave %v, not %v", again, got)
		}
	}
}

func TestFractionsCoversTheMean(t *testing.T) {
	const draws = 4000
	random := seeded()
	for name, c := range map[string]struct {
		mean  float64
		score func(uniform float64) float64
	}{
		"alike":      {0.63, func(u float64) float64 { return 0.53 + u/5 }},
		"uniform":    {0.5, func(u float64) float64 { return u }},
		"skewed":     {0.1, func(u float64) float64 { return math.Pow(u, 9) }},
		"rare zeros": {0.81, func(u float64) float64 { return 0.9 * min(1, math.Floor(10*u)) }},
	} {
		for _, size := range []float64{5, 20, 200} {
			covered := 0.0
			for range draws {
				var sum, squares float64
				for range int(size) {
					score := c.score(random.Float64())
					sum, squares = sum+score, squares+score*score
				}
				if bounds := Fractions(sum, squares, size); bounds[0] <= c.mean && c.mean <= bounds[1] {
					covered++
				}
			}
			if t.Log(name, size, covered/draws); covered/draws < 0.94 {
				t.Errorf("%s, %v scores: covered in %.3f of the draws", name, size, covered/draws)
			}
		}
	}
	for hits := range 21 {
		if got, want := Fractions(float64(hits), float64(hits), 20), Wilson(float64(hits), 20); got != want {
			t.Errorf("%v of 20: got %v, want %v", hits, got, want)
		}
	}
}
