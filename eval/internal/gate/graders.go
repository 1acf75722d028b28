package gate

import (
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Regraded finds the graders whose scores in a stored baseline cannot be compared with head's.
// atBase is the base's graders, or nil: an edit since the base is already a finding.
func Regraded(base, head *result.Suite, atBase []result.Grader, d *compare.Diff) (findings []result.Finding) {
	named := func(all []result.Grader, name string) int {
		return slices.IndexFunc(all, func(g result.Grader) bool { return g.Name == name })
	}
	for _, name := range d.Regraded {
		was, now := named(atBase, name), named(head.Graders, name)
		if was >= 0 && !slices.ContainsFunc(head.Graders, atBase[was].KeptBy) {
			continue
		}
		f := result.Finding{Kind: result.TestChange, Suite: head.Name, Message: fmt.Sprintf("the grader %q of the baseline was removed", name),
			Hint: "If that is intended, refresh the baseline with `evalgate baseline`."}
		identity := []string{"grader", name}
		if now >= 0 {
			f.Message = fmt.Sprintf("the grader %q was edited since the baseline, so its scores cannot be compared", name)
			identity = append(identity, head.Graders[now].Terms...)
		}
		findings = append(findings, Identify(f, identity...))
	}
	for _, g := range head.Graders {
		if named(base.Graders, g.Name) < 0 {
			head.Notef("`%s` is new or edited, so it has no earlier scores and only a floor can fail it. If a baseline is stored, refresh it with `evalgate baseline`.", g.Name)
		}
	}
	return findings
}

// listSamples names the samples of which something can be said.
func (j *judge) listSamples(f *result.Finding, detail func(*sample.Sample) string) {
	for s := range j.Suite.Samples.All {
		if said := detail(s); said != "" {
			addItem(f, result.Item{ID: s.Name(), Detail: said, Place: s.Place()})
		}
	}
}

// ungraded reports whether a grader has no scores to compare because of a change that is already a finding.
func (j *judge) ungraded(score string) bool {
	if j.Config.Graders.Find(score) == nil {
		return false
	}
	editedSinceBase := j.Base != nil && j.Base.GradedBy(j.Config).Graders.Find(score) == nil
	return editedSinceBase || slices.Contains(j.Diff.Regraded, score) || j.Diff.Refielded.Count+j.Diff.Unscored.Count > 0
}
