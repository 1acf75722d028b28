package train

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/text"
)

// names is a set of labels that match in any letter case, each with its commonest spelling.
type names struct{ folded, spellings []string }

func nameSet(all []cases.Case, noun string, limit int, of func(*cases.Case) []string) (names, error) {
	counts, best := map[string]int{}, map[string]string{}
	for i := range all {
		for _, name := range of(&all[i]) {
			if name == "" {
				continue
			}
			counts[name]++
			key := text.Fold(name)
			if rival := best[key]; cmp.Or(cmp.Compare(counts[name], counts[rival]), cmp.Compare(name, rival)) > 0 {
				best[key] = name
			}
		}
		if len(best) > limit {
			return names{}, all[i].Place.Errorf("there are more than %s different %s; check that the right column is read", text.Grouped(limit), noun)
		}
	}
	n := names{folded: slices.Sorted(maps.Keys(best))}
	for _, key := range n.folded {
		n.spellings = append(n.spellings, best[key])
	}
	return n, nil
}

func (n names) index(name string) int {
	if i, found := slices.BinarySearch(n.folded, text.Fold(name)); found {
		return i
	}
	return -1
}

func (t *trainer) labelNames(labels []int) string {
	names := make([]string, len(labels))
	for i, label := range labels {
		names[i] = t.labels[label]
	}
	return strings.Join(names, ", ")
}
