package stats

import (
	"math"
	"math/rand/v2"
	"slices"
)

// Bootstrap is the 95% percentile interval of a statistic of counts, such as the
// cells of a confusion matrix. It is the Poisson bootstrap, which redraws each
// count rather than each case, so a million cases cost no more than a thousand.
func Bootstrap(counts []int, statistic func(counts []int) float64) [2]float64 {
	var values []float64
	Redraw(counts, func(redrawn []int) { values = append(values, statistic(redrawn)) })
	return Middle(values)
}

const draws = 1000

// Redraw calls use with each of Bootstrap's draws, so that several statistics can share them.
func Redraw(counts []int, use func(redrawn []int)) {
	random := seeded()
	samplers := make([]poisson, len(counts))
	byMean := map[int]poisson{}
	for i, count := range counts {
		if _, known := byMean[count]; !known {
			byMean[count] = newPoisson(count)
		}
		samplers[i] = byMean[count]
	}
	redrawn := make([]int, len(counts))
	for drawn := 0; drawn < draws; {
		size := 0
		for i, sampler := range samplers {
			redrawn[i] = sampler.draw(random)
			size += redrawn[i]
		}
		if size > 0 {
			use(redrawn)
			drawn++
		}
	}
}

// Middle is the central 95% of a statistic's values on Redraw's draws.
func Middle(values []float64) [2]float64 {
	slices.Sort(values)
	return [2]float64{values[draws/40-1], values[draws-draws/40]}
}

// poisson draws from a table of quantiles, or from the normal curve for a large mean.
type poisson struct {
	mean      float64
	quantiles *[1024]uint8
}

func newPoisson(count int) poisson {
	const large = 150
	p := poisson{mean: float64(count)}
	if count > large {
		return p
	}
	p.quantiles = new([1024]uint8)
	k, mass := 0, math.Exp(-p.mean)
	below := mass
	for i := range p.quantiles {
		for below < (float64(i)+0.5)/float64(len(p.quantiles)) {
			k++
			mass *= p.mean / float64(k)
			below += mass
		}
		p.quantiles[i] = uint8(k)
	}
	return p
}

func (p poisson) draw(random *rand.Rand) int {
	if p.quantiles == nil {
		return max(0, int(math.Round(p.mean+math.Sqrt(p.mean)*random.NormFloat64())))
	}
	return int(p.quantiles[random.Uint64()%uint64(len(p.quantiles))])
}
