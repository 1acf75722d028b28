package metric

import (
	"math"
	"strconv"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

func success(s *sample.Sample) (float64, float64)     { return s.Success().Value, 1 }
func calls(s *sample.Sample) (float64, float64)       { return float64(s.Run.Calls), 1 }
func falseClaims(s *sample.Sample) (float64, float64) { return float64(s.Run.FalseClaims), 1 }

func verified(s *sample.Sample) (float64, float64) {
	return float64(s.Run.Verified), float64(s.Run.Verified + s.Run.Unverified)
}

// ofCalls divides the matched calls by a mix of those made and those expected: precision, recall or, half and half, F1.
func ofCalls(made, expected float64) mean {
	return mean{share: true, of: perSample(func(s *sample.Sample) (float64, float64) {
		m := s.Run.Matching
		if m == nil {
			return 0, 0
		}
		return float64(m.Matched), float64(made*float64(m.Made)) + float64(expected*float64(m.Expected))
	})}
}

func tokens(s *sample.Sample) (float64, float64) {
	if s.Error != "" {
		return 0, 0
	}
	return required(s, s.Run.Tokens)
}

func latency(s *sample.Sample) (float64, float64) {
	if s.Error != "" || s.LatencyMS == nil {
		return 0, 0
	}
	return *s.LatencyMS, 1
}

func flaky(trials sample.Trials, _ float64) (float64, float64) {
	if trials.Flaky() {
		return 1, 1
	}
	return 0, 1
}

// byK makes a metric for each k from the chance that k of a task's n trials give.
func byK(prefix, title string, chance func(wins, n, k int) float64) []Metric {
	var metrics []Metric
	for k := 1; k <= MaxK; k++ {
		of := func(trials sample.Trials, _ float64) (float64, float64) {
			if len(trials) < k {
				return math.NaN(), 1
			}
			return chance(trials.Successes(), len(trials), k), 1
		}
		digits := strconv.Itoa(k)
		metrics = append(metrics, Metric{Name: prefix + digits, Title: title + digits, HigherIsBetter: true, Score: sample.Checks,
			Needs: digits + " trials of every task", Measure: mean{of: of, share: true}, k: k})
	}
	return metrics
}

// allSucceed is C(wins,k)/C(n,k).
func allSucceed(wins, n, k int) float64 {
	chance := 1.0
	for i := range k {
		chance = float64(chance * ratio(max(0, wins-i), n-i))
	}
	return chance
}

func anySucceeds(wins, n, k int) float64 { return 1 - allSucceed(n-wins, n, k) }
