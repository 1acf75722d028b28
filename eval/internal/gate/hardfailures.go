package gate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

const worsened = "failed a check that held in the baseline"

// hardFailures adds the regressions that no gain elsewhere makes up for.
func (j *judge) hardFailures() {
	add := func(group *compare.Group, noun, what string) {
		if group.Count > 0 {
			f := result.Finding{Kind: result.Regression, Message: text.Count(group.Count, noun) + " " + what}
			j.list(&f, group)
			j.add(f, "decisive", noun, group.Digest)
		}
	}
	// These lead the reasons.
	others := j.findings
	j.findings = nil
	harms := cmp.Or(j.Routing, &compare.Routing{})
	if j.Diff != nil {
		harms = &j.Diff.Routing
		add(&j.Diff.Critical, "critical case", "broke")
	}
	add(&harms.LostAction, "critical case", "lost an action")
	add(&harms.Violations, "case", "stopped meeting `must` or `never`")
	add(harms.Archived(), "case", "would now be archived, though the base archived nothing with that label")
	j.findings = append(j.findings, others...)
	if j.Diff == nil {
		return
	}
	j.lostLabels()
	if j.Suite.Varies {
		add(&j.Diff.Tasks, "task", "went from every trial passing to none")
		// Each check is another chance of a false alarm, so here it only takes the tick away.
		if s, worse := j.Suite, j.Diff.Worsened; worse.Count > 0 {
			change := fmt.Sprintf("%s %s (%s: %s), which may be chance", text.Count(worse.Count, "task"), worsened, worse.Items[0].ID, worse.Items[0].Detail)
			if s.Notef("%s. To fail the gate on a check, make it `critical`.", change); s.Caveat == "" {
				s.Caveat, s.Headline = result.WithinNoise, change
			}
		}
		return
	}
	add(&j.Diff.Worsened, "task", worsened)
	// A finding on the metric lists the same tasks.
	if !j.listed[j.Diff.Fell(sample.Checks)] {
		add(&j.Diff.Tasks, "task", "passed in the baseline and not now")
	}
	if j.Config.HasDefault(metric.MeanReward) && !j.listed[j.Diff.Fell(sample.Reward)] {
		add(&j.Diff.Unrewarded, "task", "had the full reward in the baseline and not now")
	}
}

// lostLabels fails a label that is no longer found at all, which an allowed drop in accuracy can hide.
func (j *judge) lostLabels() {
	const fewestCases = 5
	if j.Config.Gate.MaxDrop != nil && len(j.Config.Gate.MaxDrop) == 0 {
		return
	}
	var lost []metric.LabelScore
	for _, was := range j.Diff.LabelsBefore {
		i := slices.IndexFunc(j.Diff.LabelsAfter, func(now metric.LabelScore) bool { return text.Fold(now.Label) == text.Fold(was.Label) })
		if was.Support >= fewestCases && was.Recall >= 0.5 && j.Diff.LabelsAfter[i].Recall == 0 {
			lost = append(lost, was)
		}
	}
	if lost == nil {
		return
	}
	f, identity := result.Finding{Kind: result.Regression}, []string{"recall"}
	for _, was := range lost {
		identity = append(identity, text.Fold(was.Label))
		addItem(&f, result.Item{ID: was.Label, Detail: fmt.Sprintf("%s → 0%% of %s", metric.Share.Format(was.Recall), text.Count(was.Support, "case"))})
	}
	if f.Message = fmt.Sprintf("the recall of %d labels fell to 0", len(lost)); len(lost) == 1 {
		f.Message, f.Items = fmt.Sprintf("the recall of %s fell to 0 (%s)", lost[0].Label, f.Items[0].Detail), nil
	}
	j.add(f, identity...)
}

// MissingFromBaseline is the finding for critical cases that fail, and that an outdated stored baseline lacks.
func MissingFromBaseline(s *result.Suite, g compare.Group) []result.Finding {
	if g.Count == 0 {
		return nil
	}
	return []result.Finding{Identify(result.Finding{Kind: result.Regression, Suite: s.Name, Items: g.Items, More: g.Count - len(g.Items),
		Message: text.Count(g.Count, "critical "+s.Terms().Task) + " failed, and the stored baseline is too old to show an earlier result",
		Hint:    "If they failed before this change too, accept this and refresh the baseline with `evalgate baseline`."}, "unvouched", g.Digest)}
}
