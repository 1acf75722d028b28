package metric

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Seeded(m) }

func expect(t *rapid.T, s *sample.Store, name string, want float64) {
	if got, known := Named(name).Measure.Value(Of(s)); !known || math.Abs(got-want) > 1e-12 {
		t.Fatalf("%s = %v (known: %t), want %v", name, got, known, want)
	}
}

func score(name string, holds bool) sample.Score {
	if holds {
		return sample.Score{Name: name, Value: 1}
	}
	return sample.Score{Name: name}
}

func TestCaseMetricsFollowTheirDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := &sample.Store{}
		for range rapid.IntRange(1, 40).Draw(t, "cases") {
			var a sample.Attempt
			a.Label = rapid.SampledFrom([]string{"a", "A", "b", "c"}).Draw(t, "expected")
			a.Got = rapid.SampledFrom([]string{"a", "b", "B", "c", "x", ""}).Draw(t, "got")
			a.Scores = []sample.Score{score(sample.Label, a.Answers(a.Label))}
			s.Keep(&a)
		}

		var right, macro, weighted, labels float64
		for _, label := range []string{"a", "b", "c", "x"} {
			var hits, expected, predicted float64
			for o := range s.All {
				isExpected, isPredicted := strings.EqualFold(o.Label, label), strings.EqualFold(o.Got, label)
				if isExpected {
					expected++
				}
				if isPredicted {
					predicted++
				}
				if isExpected && isPredicted {
					hits++
				}
			}
			if expected+predicted > 0 {
				labels++
			}
			if hits > 0 {
				precision, recall := hits/predicted, hits/expected
				f1 := 2 * precision * recall / (precision + recall)
				right, macro, weighted = right+hits, macro+f1, weighted+f1*expected
			}
		}
		n := float64(s.Len())
		expect(t, s, Accuracy, right/n)
		expect(t, s, MacroF1, macro/labels)
		expect(t, s, WeightedF1, weighted/n)
		if got := Of(s).Confusion().Labels; len(got) != int(labels) {
			t.Fatalf("labels %q, want %v of them", got, labels)
		}
	})
}

// pass^k and pass@k are the shares of all choices of k trials in which all, and any, pass.
func TestPassKCountsEveryChoiceOfTrials(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		trials := rapid.IntRange(1, 6).Draw(t, "trials")
		tasks := rapid.SliceOfN(rapid.UintRange(0, 1<<trials-1), 1, 5).Draw(t, "passes, a bit a trial")
		s := &sample.Store{}
		for trial := range trials {
			for task, passes := range tasks {
				s.Keep(&sample.Attempt{ID: fmt.Sprint(task), Output: sample.Output{Scores: []sample.Score{score(sample.Checks, passes>>trial&1 == 1)}}})
			}
		}
		for k := 1; k <= trials; k++ {
			var choices, all, some float64
			for _, passes := range tasks {
				for chosen := range uint(1) << trials {
					if bits.OnesCount(chosen) != k {
						continue
					}
					choices++
					if passes&chosen == chosen {
						all++
					}
					if passes&chosen != 0 {
						some++
					}
				}
			}
			expect(t, s, fmt.Sprint(PassHat, k), all/choices)
			expect(t, s, fmt.Sprint(PassAt, k), some/choices)
		}
	})
}

// everything makes 40 tasks that have all that any metric needs. In a bad set, each is worse in every way.
func everything(bad bool) *sample.Store {
	s := &sample.Store{}
	for i := range 40 * MaxK {
		task, trial := i/MaxK, i%MaxK
		spent, passes := float64(1+task), !bad || task%2 == 0 && trial == 0
		a := sample.Attempt{ID: fmt.Sprint(task), Case: sample.Case{Label: fmt.Sprint(task % 4), MaxPriority: 1, Slices: "repo\tx\n"}}
		a.Got, a.Decision, a.Run = a.Label, &sample.Decision{Priority: 1, Actions: []string{"page"}, Human: bad}, &sample.Run{Calls: 1, Verified: 1, Matching: &check.CallCounts{Expected: 1, Made: 1, Matched: 1}}
		if bad {
			spent, a.Got, a.Run = 100*spent, "other", &sample.Run{Calls: 9, Unverified: 1, FalseClaims: 1, Matching: &check.CallCounts{Expected: 2, Made: 9, Matched: 1}}
		}
		a.LatencyMS, a.CostUSD, a.Run.Tokens = &spent, &spent, &spent
		a.Scores = []sample.Score{score(sample.Label, !bad), score(sample.Priority, !bad), score(sample.Actions, !bad), score(sample.Checks, passes)}
		human := task%2 == 0
		a.Expected = sample.ExpectedOf(map[string]string{"judge." + sample.HumanVerdict: map[bool]string{true: sample.Pass, false: sample.Fail}[human]})
		a.Scores, a.Grading = append(a.Scores, score("judge", human && !bad)), &sample.Grading{CostUSD: spent, Error: map[bool]string{true: "no verdict"}[bad]}
		s.Keep(&a)
	}
	return s
}

// A metric that is added without its own value, direction, interval or paired test fails here.
func TestEveryMetricSeesAWorseSubject(t *testing.T) {
	good, bad := everything(false), everything(true)
	pairs := func(base, head *sample.Store) Pairs {
		return func(yield func(was, now sample.Trials) bool) {
			for i := 0; i < base.Tasks().Len() && yield(base.Tasks().At(i), head.Tasks().At(i)); {
				i++
			}
		}
	}
	before, after := Of(good), Of(bad)
	for _, m := range append(slices.Clone(catalogue), Named("recall.1"), Named("precision.1"), Named("f1.1"), Named("judge"), Named("kappa.judge")) {
		if m.Measure == nil {
			if !slices.Contains([]string{RouteCoverage, DecisionsChanged, Errors}, m.Name) {
				t.Errorf("%s has no measure", m.Name)
			}
			continue
		}
		was, had := m.Measure.Value(before)
		now, has := m.Measure.Value(after)
		if !had || !has || was == now || m.HigherIsBetter != (was > now) {
			t.Errorf("%s went from %v (known: %t) to %v (%t) for a worse subject", m.Name, was, had, now, has)
			continue
		}
		if in := m.Measure.Interval(after); now < in[0]-1e-9 || now > in[1]+1e-9 {
			t.Errorf("%s is %v, outside its interval %v", m.Name, now, in)
		}
		if worse, better, same := m.Chance(pairs(good, bad)), m.Chance(pairs(bad, good)), m.Chance(pairs(good, good)); worse > 0.05 || better < 0.5 || same < 0.5 {
			t.Errorf("%s: p is %v for a worse subject, %v for a better one and %v for the same", m.Name, worse, better, same)
		}
	}
}
