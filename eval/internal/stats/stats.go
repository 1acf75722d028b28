// Package stats computes confidence intervals and significance tests. Whatever is random is seeded, so
// the same outcomes always give the same figures.
package stats

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mathext"
)

// Alpha is the level at which a test supports a change.
const Alpha = 0.05

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// Percentile is the nearest-rank percentile of sorted values, which must not be empty.
func Percentile(sorted []float64, percent int) float64 {
	return sorted[max(1, (percent*len(sorted)+99)/100)-1]
}

var z = mathext.NormalQuantile(1 - Alpha/2)

// Normal is the 95% interval of an estimate with that standard error. It does not cross 0 from above.
func Normal(estimate, standardError float64) [2]float64 {
	half := float64(z * standardError)
	if estimate >= 0 {
		return [2]float64{max(0, estimate-half), estimate + half}
	}
	return [2]float64{estimate - half, estimate + half}
}

// PercentileInterval is the 95% interval of Percentile, by the ranks that chance could give it.
func PercentileInterval(sorted []float64, percent int) [2]float64 {
	n, share := float64(len(sorted)), float64(percent)/100
	ranks := Normal(n*share, math.Sqrt(n*share*(1-share)))
	return [2]float64{sorted[max(1, int(ranks[0]))-1], sorted[min(len(sorted), int(math.Ceil(ranks[1])))-1]}
}

// Wilson is the 95% interval of a share.
func Wilson(hits, size float64) [2]float64 {
	share, scale := hits/size, 1+z*z/size
	centre := (share + z*z/(2*size)) / scale
	half := z * math.Sqrt(share*(1-share)/size+z*z/(4*size*size)) / scale
	return [2]float64{max(0, min(share, centre-half)), min(1, max(share, centre+half))}
}

// Fractions is the 95% interval of the mean of scores from 0 to 1: Wilson's, at the size that would give a share the
// same standard error. The spread counts one more 0 and one more 1, since a small sample may have missed a rare outlier.
// For scores that are all 0 or 1, it equals Wilson.
func Fractions(sum, squares, size float64) [2]float64 {
	mean := sum / size
	widest := float64(mean * (1 - mean))
	spread := (squares - float64(sum*mean) + 1 - float64(2*widest)) / size
	scale := max(1, widest/spread)
	return Wilson(sum*scale, size*scale)
}

// headsAtLeast is the chance of k or more heads in n tosses of a fair coin.
func headsAtLeast(k, n int) float64 {
	if k <= 0 {
		return 1
	}
	return mathext.RegIncBeta(float64(k), float64(n-k+1), 0.5)
}

// McNemar is the exact two-sided test on the cases that broke and were fixed.
func McNemar(broke, fixed int) float64 {
	if gap := broke - fixed; -1 <= gap && gap <= 1 {
		return 1
	}
	return min(1, 2*headsAtLeast(max(broke, fixed), broke+fixed))
}

// SmallestNetLoss is how many more cases must break than are fixed for the
// one-sided test to support a drop, when noise cases flip each way by chance.
func SmallestNetLoss(noise int) int {
	loss := 1
	for headsAtLeast(noise+loss, 2*noise+loss) > Alpha {
		loss++
	}
	return loss
}

// SignFlip is the one-sided paired permutation test: the chance of a total loss
// as large as this one if each loss could as well have been a gain.
func SignFlip(losses []float64) float64 {
	const draws, enough, manyPairs, tie = 20_000, 400, 200, 1e-9
	var sizes []float64
	var total, squares float64
	worse, alike := 0, true
	for _, loss := range losses {
		if loss == 0 {
			continue
		}
		sizes = append(sizes, math.Abs(loss))
		alike = alike && math.Abs(math.Abs(loss)-sizes[0]) <= tie*sizes[0]
		total, squares = total+loss, squares+loss*loss
		if loss > 0 {
			worse++
		}
	}
	switch {
	case alike:
		return headsAtLeast(worse, len(sizes))
	case len(sizes) > manyPairs:
		return math.Erfc(total/math.Sqrt(2*squares)) / 2
	}
	random, reached := seeded(), 0
	for drawn := range draws {
		if reached == enough { // the chance is large, and more draws would only refine it
			return enough / float64(drawn)
		}
		var sum float64
		var signs uint64
		for i, size := range sizes {
			if i%64 == 0 {
				signs = random.Uint64()
			}
			sum += size * float64(int(signs>>(i%64)&1)*2-1)
		}
		if sum >= total-tie*math.Sqrt(squares) {
			reached++
		}
	}
	return float64(reached+1) / (draws + 1)
}

// TimesAsMany is the factor by which pairs with these losses must grow for SignFlip to reach
// a level, by the normal approximation. It is 0 if they add up to no loss.
func TimesAsMany(losses []float64, level float64) float64 {
	var total, squares, moved float64
	for _, loss := range losses {
		if loss != 0 {
			total, squares, moved = total+loss, squares+loss*loss, moved+1
		}
	}
	if total <= 0 {
		return 0
	}
	z := math.Sqrt2 * math.Erfcinv(2*level)
	// n losses and no gain have a chance of 2^-n.
	return max(1.25, z*z*squares/(total*total), math.Ceil(-math.Log2(level))/moved)
}
