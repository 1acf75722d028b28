package metric

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/text"
)

// Slice is one score of the cases that have one value in a column.
type Slice struct {
	Column string  `json:"column"`
	Value  string  `json:"value"`            // empty for the cases that have none
	Grader string  `json:"grader,omitempty"` // empty for accuracy
	Cases  int     `json:"cases"`
	Mean   float64 `json:"mean"`
	// Before and After are over the cases that the baseline also has; nil if not compared.
	Before *float64 `json:"before,omitempty"`
	After  *float64 `json:"after,omitempty"`
}

// Key is the same for all spellings of the value.
func (s Slice) Key() [3]string { return [3]string{s.Column, text.Fold(s.Value), s.Grader} }

// Holds reports whether a sample is in the slice.
func (s Slice) Holds(one *sample.Sample) bool {
	for column, value := range one.Slices.All {
		if column == s.Column && text.Fold(value) == text.Fold(s.Value) {
			return true
		}
	}
	return false
}

// Name words the slice: "repo = api".
func (s Slice) Name() string { return s.Column + " = " + cmp.Or(s.Value, "(empty)") }

// Slices lists each slice's accuracy, and then its graders' means, worst first.
func (s *Set) Slices() []Slice {
	var all []Slice
	index := map[[3]string]int{}
	for _, t := range s.tasks {
		for column, value := range t.trials[0].Slices.All {
			for _, score := range t.trials[0].Scores {
				one := Slice{Column: column, Value: value}
				if sample.IsGraders(score.Name) {
					one.Grader = score.Name
				} else if score.Name != sample.Label {
					continue
				}
				i, known := index[one.Key()]
				if !known {
					i, index[one.Key()], all = len(all), len(all), append(all, one)
				}
				all[i].Cases, all[i].Mean = all[i].Cases+int(t.copies), all[i].Mean+float64(score.Value*float64(t.copies))
			}
		}
	}
	for i := range all {
		all[i].Mean /= float64(all[i].Cases)
	}
	slices.SortFunc(all, func(a, b Slice) int {
		return cmp.Or(min(len(a.Grader), 1)-min(len(b.Grader), 1), cmp.Compare(a.Mean, b.Mean), b.Cases-a.Cases, strings.Compare(a.Name(), b.Name()), strings.Compare(a.Grader, b.Grader))
	})
	return all
}

// worstSlice measures the lowest accuracy of any slice.
type worstSlice struct{}

func (worstSlice) Value(set *Set) (float64, bool) {
	worst := append(set.Slices(), Slice{})[0]
	return worst.Mean, worst.Cases > 0 && worst.Grader == ""
}

func (worstSlice) Interval(set *Set) [2]float64 {
	worst := set.Slices()[0]
	return stats.Wilson(worst.Mean*float64(worst.Cases), float64(worst.Cases))
}

// Changes tests the cases of the slice that is worst on head.
func (worstSlice) Changes(pairs Pairs) []float64 {
	var head Set
	for _, now := range pairs {
		head.Add(now, len(now))
	}
	worst := append(head.Slices(), Slice{})[0]
	return correctness(pairs, func(_, now *sample.Sample) bool { return worst.Holds(now) })
}
