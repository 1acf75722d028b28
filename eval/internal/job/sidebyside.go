package job

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// sideBySide groups the suites that put the same labelled cases to their subjects.
func sideBySide(suites []*result.Suite) []result.SideBySide {
	var groups [][]*result.Suite
	for _, s := range suites {
		if len(s.Labels) == 0 {
			continue
		}
		i := slices.IndexFunc(groups, func(group []*result.Suite) bool { return sameCases(group[0].Samples, s.Samples) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], s)
	}
	var contests []result.SideBySide
	for _, group := range groups {
		slices.SortStableFunc(group, func(a, b *result.Suite) int {
			return cmp.Compare(b.Metrics[metric.Accuracy], a.Metrics[metric.Accuracy])
		})
		var names []string
		for _, s := range group {
			names = append(names, s.Name)
		}
		if len(names) > 1 {
			contests = append(contests, result.SideBySide{Suites: names})
		}
	}
	return contests
}

func sameCases(a, b *sample.Store) bool {
	same := a.Len() == b.Len()
	for i := 0; same && i < a.Len(); i++ {
		same = a.At(i).ID == b.At(i).ID && a.At(i).Text == b.At(i).Text && a.At(i).Label == b.At(i).Label
	}
	return same
}
