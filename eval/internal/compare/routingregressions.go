package compare

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

const archiving = "archive"

// RoutingRegressions are the changes of routing that fail the gate, whatever else got better.
type RoutingRegressions struct {
	Violations Group // cases that kept their `must` and `never`, and now do not
	LostAction Group // critical cases

	archivedLabels map[string]bool // folded: those of cases that the base labelled correctly and archived
	newlyArchived  map[string]*Group
	labels         []string // the keys of newlyArchived, in order
}

func (h *RoutingRegressions) add(now *sample.Sample, wasLabel string, before *sample.Decision) {
	after := now.Decision
	if before == nil || now.Error != "" {
		return
	}
	if h.archivedLabels == nil {
		h.archivedLabels, h.newlyArchived = map[string]bool{}, map[string]*Group{}
	}
	label := func() string { return text.Fold(cmp.Or(now.Label, now.Got)) }
	if slices.Contains(before.Actions, archiving) && (now.Label == "" || text.Fold(wasLabel) == label()) {
		h.archivedLabels[text.Fold(wasLabel)] = true
	}
	if after != nil && before.Same(after) {
		return
	}
	moved := before.String() + " → " + after.String()
	switch lost := sample.Without(before.Taken(), append(after.Taken(), archiving)); {
	case now.Violation(before) == "" && now.Violation(after) != "":
		h.Violations.addCase(now, now.Violation(after)+" ("+moved+")")
	case now.Critical && len(lost) > 0:
		h.LostAction.addCase(now, "no longer gets "+strings.Join(lost, ", ")+" ("+moved+")")
	// A wrong answer that waits for a human does no harm yet. Rules that send the same answer there do.
	case after.Takes(archiving) && !before.Takes(archiving),
		after != nil && now.Answers(wasLabel) && slices.Contains(after.Actions, archiving) && !slices.Contains(before.Actions, archiving):
		if h.newlyArchived[label()] == nil {
			h.newlyArchived[label()], h.labels = &Group{}, append(h.labels, label())
		}
		h.newlyArchived[label()].addCase(now, cmp.Or(now.Label, now.Got)+", "+moved)
	}
}

// Archived lists the cases that are newly archived, although the base archived nothing with their label.
func (h *RoutingRegressions) Archived() *Group {
	all := &Group{}
	for _, label := range h.labels {
		if g := h.newlyArchived[label]; !h.archivedLabels[label] {
			all.Count, all.Digest = all.Count+g.Count, sample.Digest(all.Digest, g.Digest)
			all.Items = append(all.Items, g.Items[:min(len(g.Items), listed-len(all.Items))]...)
		}
	}
	return all
}
