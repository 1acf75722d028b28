package train

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// LeftOut counts what the files held that the model does not learn from.
type LeftOut struct {
	PullRequests  int            `json:"pull_requests,omitempty"`
	Unlabelled    int            `json:"unlabelled,omitempty"`
	NotChosen     int            `json:"no_chosen_label,omitempty"`
	SeveralLabels int            `json:"several_labels,omitempty"`
	TestSet       int            `json:"test_set,omitempty"`
	Labels        map[string]int `json:"labels,omitempty"` // those not chosen, and how many cases have each

	combined map[string]int // the labels of the cases that have several
}

// Notes says it for a person, a line for each cause.
func (l *LeftOut) Notes() (lines []string) {
	note := func(n int, noun, why string) {
		if n > 0 {
			lines = append(lines, "Left out "+text.Count(n, noun)+why+".")
		}
	}
	note(l.PullRequests, "pull request", "")
	note(l.Unlabelled, "case", " with no label")
	note(l.NotChosen, "case", " with none of the chosen labels")
	note(l.SeveralLabels, "case", " with several labels: "+commonest(l.combined)+
		". Choose labels that exclude each other with `--labels`, or learn them all with `--multi-label`")
	note(len(l.Labels), "label", " that `--labels` does not name: "+commonest(l.Labels))
	return lines
}

func commonest(counts map[string]int) string {
	const most = 10
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	var parts []string
	for _, name := range names[:min(len(names), most)] {
		parts = append(parts, fmt.Sprintf("%s (%s)", text.Excerpt(name, 50), text.Grouped(counts[name])))
	}
	if len(names) > most {
		parts = append(parts, fmt.Sprintf("and %s more", text.Grouped(len(names)-most)))
	}
	return strings.Join(parts, ", ")
}
