package metric

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/text"
)

// Slice is the labelled cases that have one value in a column.
type Slice struct {
	Column   string  `json:"column"`
	Value    string  `json:"value"` // empty for the cases that have none
	Cases    int     `json:"cases"`
	Accuracy float64 `json:"accuracy"`
	// Before and After are over the cases that the baseline also has; nil if not compared.
	Before *float64 `json:"before,omitempty"`
	After  *float64 `json:"after,omitempty"`
}

// Key is the same for all spellings of the value.
func (s Slice) Key() [2]string { return [2]string{s.Column, text.Fold(s.Value)} }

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

// Slices lists the slices, worst first.
func (s *Set) Slices() []Slice {
	var all []Slice
	index := map[[2]string]int{}
	for _, t := range s.tasks {
		right, labelled := t.trials.Sum(sample.Label)
		if !labelled {
			continue
		}
		for column, value := range t.trials[0].Slices.All {
			one := Slice{Column: column, Value: value}
			i, known := index[one.Key()]
			if !known {
				i, index[one.Key()], all = len(all), len(all), append(all, one)
			}
			all[i].Cases, all[i].Accuracy = all[i].Cases+int(t.copies), all[i].Accuracy+right*float64(t.copies)
		}
	}
	for i := range all {
		all[i].Accuracy /= float64(all[i].Cases)
	}
	slices.SortFunc(all, func(a, b Slice) int {
		return cmp.Or(cmp.Compare(a.Accuracy, b.Accuracy), b.Cases-a.Cases, strings.Compare(a.Name(), b.Name()))
	})
	return all
}

// worstSlice measures the lowest accuracy of any slice.
type worstSlice struct{}

func (worstSlice) Value(set *Set) (float64, bool) {
	all := set.Slices()
	return append(all, Slice{})[0].Accuracy, len(all) > 0
}

func (worstSlice) Interval(set *Set) [2]float64 {
	worst := set.Slices()[0]
	return stats.Wilson(worst.Accuracy*float64(worst.Cases), float64(worst.Cases))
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
