package compare

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Seeded(m) }

func suiteOf(kind string, attempts []sample.Attempt) *result.Suite {
	s := &result.Suite{Kind: kind, Samples: &sample.Store{}}
	for _, a := range attempts {
		s.Samples.Keep(&a)
	}
	return s
}

func drawCases(t *rapid.T, name string) []sample.Attempt {
	label := rapid.SampledFrom([]string{"a", "b"})
	var all []sample.Attempt
	for _, id := range rapid.SliceOfNDistinct(rapid.IntRange(0, 15), 1, 12, rapid.ID).Draw(t, name) {
		a := sample.Attempt{ID: fmt.Sprint(id), Case: sample.Case{Label: label.Draw(t, "label")}, Output: sample.Output{Got: label.Draw(t, "got")}}
		grade.Again(&a.Case, &a.Output)
		all = append(all, a)
	}
	return all
}

func TestEveryCaseIsAccountedFor(t *testing.T) {
	diff := func(base, head []sample.Attempt) *Diff {
		return Suites(suiteOf(result.OfCases, base), suiteOf(result.OfCases, head), Options{Metrics: metric.For([]string{sample.Label})})
	}
	rapid.Check(t, func(t *rapid.T) {
		base, head := drawCases(t, "base"), drawCases(t, "head")
		d, back := diff(base, head), diff(head, base).Counts
		c := d.Counts
		if c.Shared+c.Relabelled+c.Added != len(head) || c.Shared+c.Relabelled+c.Removed != len(base) {
			t.Fatalf("%+v does not add up", c)
		}
		if c.Broke != back.Fixed || c.Added != back.Removed || c.McNemarP != back.McNemarP {
			t.Fatalf("%+v is not the mirror of %+v", c, back)
		}
		if drop := d.Before[metric.Accuracy] - d.After[metric.Accuracy]; math.Abs(drop*float64(c.Shared)-float64(c.Broke-c.Fixed)) > 1e-9 {
			t.Fatalf("accuracy fell by %v with %+v", drop, c)
		}
		slices.Reverse(head)
		if again := diff(base, head).Counts; again.Broke != c.Broke || again.Fixed != c.Fixed || again.Shared != c.Shared {
			t.Fatalf("the order of the cases turned %+v into %+v", c, again)
		}
	})
}

func TestMoreRunsAreNeverARegression(t *testing.T) {
	diff := func(base, head []sample.Attempt) *Diff {
		return Suites(suiteOf(result.OfTranscripts, base), suiteOf(result.OfTranscripts, head), Options{Metrics: metric.For([]string{sample.Checks})})
	}
	ending := func(task, failure string) sample.Attempt {
		return sample.Attempt{ID: task, Output: sample.Output{Run: &sample.Run{}, Scores: []sample.Score{sample.PassFail(sample.Checks, failure)}}}
	}
	run := rapid.Custom(func(t *rapid.T) sample.Attempt {
		return ending(rapid.SampledFrom([]string{"a", "b", "c"}).Draw(t, "task"), rapid.SampledFrom([]string{"", "failed"}).Draw(t, "failure"))
	})
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SliceOfN(run, 1, 10).Draw(t, "base")
		head := rapid.Permutation(slices.Concat(base, rapid.SliceOfN(run, 0, 10).Draw(t, "extra"))).Draw(t, "head")
		d := diff(base, head)
		if d.Counts.Broke+d.Removed.Count+d.Counts.Fixed > 0 || d.After[metric.PassRate] != d.Before[metric.PassRate] {
			t.Fatalf("broke %d, removed %d, pass rate %v → %v", d.Counts.Broke, d.Removed.Count, d.Before[metric.PassRate], d.After[metric.PassRate])
		}
		// Whereas one run that flips always is, whatever the other tasks do.
		if i := slices.IndexFunc(base, func(a sample.Attempt) bool { return a.Passed() }); i >= 0 {
			flipped := slices.Clone(base)
			flipped[i] = ending(base[i].ID, "failed")
			if d := diff(base, flipped); d.Tasks.Count != 1 {
				t.Fatalf("%d tasks broke, want 1", d.Tasks.Count)
			}
		}
	})
}
