package train

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/cases"
)

// A linear model sees texts only through their dot products, so merging must keep every one.
func TestMergeKeepsDotProducts(t *testing.T) {
	m := &matrix{keys: make([]uint64, 6), entries: []entry{
		{0, 1}, {1, 2}, {2, 1}, {3, 5}, {4, 1}, // 0 and 1 are proportional; 2 is in the same texts, but is not
		{0, 3}, {1, 6}, {2, 1}, {5, 2},
	}}
	m.vectors = [][]entry{m.entries[:5], m.entries[5:]}
	products := func() (all []float64) {
		for _, a := range m.vectors {
			dense := make([]float32, len(m.keys))
			for _, e := range a {
				dense[e.feature] = e.value
			}
			for _, b := range m.vectors {
				all = append(all, math.Round(dot(dense, b)*1000))
			}
		}
		return all
	}
	before := products()
	if features := m.merge(); features != 4 {
		t.Errorf("%d features are left, want 4", features)
	}
	if after := products(); !slices.Equal(before, after) {
		t.Errorf("the products were %v, and are %v", before, after)
	}
}

func BenchmarkRun(b *testing.B) {
	for _, size := range []struct{ cases, labels int }{{3000, 50}, {3000, 500}, {6000, 1000}} {
		random := rand.New(rand.NewPCG(1, 2))
		all := make([]cases.Case, size.cases)
		for i := range all {
			var text strings.Builder
			for range 12 {
				fmt.Fprintf(&text, "w%d ", random.IntN(1+random.IntN(3000)))
			}
			label := fmt.Sprint("topic", i%size.labels)
			all[i] = cases.Case{Text: text.String() + label, Label: label}
		}
		b.Run(fmt.Sprint(size.labels, " labels"), func(b *testing.B) {
			for b.Loop() {
				if _, _, err := Run(b.Context(), all, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
