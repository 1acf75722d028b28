package metric

import (
	"math"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
)

// latencies are the known ones, sorted.
func (s *Set) latencies() []float64 {
	if s.sorted == nil {
		for _, t := range s.tasks {
			s.sorted = appendLatencies(s.sorted, t.trials)
		}
		slices.Sort(s.sorted)
	}
	return s.sorted
}

func appendLatencies(to []float64, trials sample.Trials) []float64 {
	for _, one := range trials {
		if one.LatencyMS != nil {
			to = append(to, *one.LatencyMS)
		}
	}
	return to
}

// percentile measures a percentile of the latencies.
type percentile int

func (p percentile) Value(set *Set) (float64, bool) {
	if len(set.latencies()) == 0 {
		return 0, false
	}
	return stats.Percentile(set.latencies(), int(p)), true
}

func (p percentile) Interval(set *Set) [2]float64 {
	return stats.PercentileInterval(set.latencies(), int(p))
}

// Changes makes a percentile testable in pairs, as the share of a task's trials
// that lie in the tail that it marks, both sides taken together.
func (p percentile) Changes(pairs Pairs) []float64 {
	var all []float64
	tasks := 0
	for base, head := range pairs {
		all, tasks = appendLatencies(appendLatencies(all, base), head), tasks+1
	}
	if len(all) == 0 {
		return nil
	}
	slices.Sort(all)
	// Twice the tail, since a slower side fills the joint tail alone. In a small suite
	// it is widened to a dozen tasks of one side, or no slowdown could be significant.
	mark := stats.Percentile(all, max(50, min(2*int(p)-100, 100-600/tasks)))
	inclusive := mark == all[len(all)-1]
	return mean{of: perSample(func(s *sample.Sample) (float64, float64) {
		if s.LatencyMS != nil && (*s.LatencyMS > mark || inclusive && *s.LatencyMS == mark) {
			return 1, 1
		}
		return 0, 1
	})}.Changes(pairs)
}

// Bucket counts the latencies above the bucket before it, up to UpToMS. Bounds grow by a constant factor.
type Bucket struct {
	UpToMS float64 `json:"up_to_ms"`
	Count  int     `json:"count"`
}

// Histogram spreads the latencies over buckets of equal width on a log scale.
func (s *Set) Histogram() []Bucket {
	sorted := s.latencies()
	const most = 24
	firstAboveZero, _ := slices.BinarySearch(sorted, math.SmallestNonzeroFloat64)
	if firstAboveZero == len(sorted) {
		return nil
	}
	low, high := sorted[firstAboveZero], sorted[len(sorted)-1]
	buckets := make([]Bucket, min(most, len(sorted)))
	if low == high {
		buckets = buckets[:1]
	}
	for i := range buckets {
		buckets[i].UpToMS = math.Exp(math.Log(low) + (math.Log(high)-math.Log(low))*float64(i+1)/float64(len(buckets)))
	}
	buckets[len(buckets)-1].UpToMS = high
	i := 0
	for _, latency := range sorted {
		for latency > buckets[i].UpToMS {
			i++
		}
		buckets[i].Count++
	}
	return buckets
}
