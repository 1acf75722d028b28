package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// Tests finds only the changes to the tests, for a base whose answers are not known.
func Tests(base, head *sample.Store, o Options) *Diff {
	d := &Diff{Options: o, samples: head, pairing: pair(base, head)}
	d.excluded, d.looseTexts = make([]bool, d.head.Len()), o.Recorded && d.promptsVary()
	for i, j := range d.partner {
		if j != none {
			d.excluded[i] = !d.sameTest(d.base.At(int(j)), d.headTrials(i))
		} else if !d.folded[i] {
			d.Counts.Added++
		}
	}
	for j, was := range d.base.All {
		if !d.taken[j] {
			d.Removed.Add(result.Item{ID: was[0].Name(), Detail: summary(was)}, identity(was[0]))
		}
	}
	return d
}

// promptsVary reports whether recorded prompts change by themselves, as a simulated user's do.
func (d *Diff) promptsVary() bool {
	repeated := false
	for _, trials := range d.base.All {
		if slices.ContainsFunc(trials, func(s *sample.Sample) bool { return !sameText(s, trials[0]) }) {
			return true
		}
		repeated = repeated || len(trials) > 1
	}
	changed := 0
	for i, j := range d.partner {
		if j != none && !sameText(d.base.At(int(j))[0], d.head.At(i)[0]) {
			changed++
		}
	}
	return d.Varies && !repeated && changed > 1 && 2*changed > d.base.Len()
}

func sameText(a, b *sample.Sample) bool { return a.Text == b.Text && a.Hash == b.Hash }

// summary says what a removed task was.
func summary(was sample.Trials) string {
	if passes, checked := was.Sum(sample.Checks); checked {
		return fmt.Sprintf("%.0f of %s passed", passes, text.Count(len(was), "run"))
	}
	if was[0].ID != "" && was[0].Text != "" {
		return fmt.Sprintf("%q", text.Excerpt(was[0].Text, 80))
	}
	return was[0].Label
}

// eased says how a case asks less than it did, or "".
func eased(was, now *sample.Case) string {
	switch {
	case was.Critical && !now.Critical:
		return "no longer critical"
	case was.MaxPriority > 0 && now.MaxPriority == 0:
		return fmt.Sprintf("max_priority P%d was removed", was.MaxPriority)
	case was.MaxPriority > 0 && now.MaxPriority > was.MaxPriority:
		return fmt.Sprintf("max_priority P%d → P%d", was.MaxPriority, now.MaxPriority)
	case was.Must != now.Must && len(sample.Without(was.Must.All(), now.Must.All())) > 0:
		return fmt.Sprintf("must [%s] → [%s]", was.Must, now.Must)
	case was.Never != now.Never && len(sample.Without(was.Never.All(), now.Never.All())) > 0:
		return fmt.Sprintf("never [%s] → [%s]", was.Never, now.Never)
	}
	return ""
}

// sameTest records how a task was changed, and reports whether the baseline's answer is still one to it.
func (d *Diff) sameTest(base, head sample.Trials) bool {
	was, now, same := base[0], head[0], true
	// A released baseline has no text for a run.
	reworded := slices.IndexFunc(head, func(s *sample.Sample) bool { return !sameText(s, was) })
	if reworded >= 0 && was.Text != "" && !d.looseTexts {
		d.Reworded.addCase(head[reworded], text.Change(was.Text, head[reworded].Text))
		same = false
	} else if was.Requester != now.Requester && text.Fold(was.Requester) != text.Fold(now.Requester) {
		d.Reworded.addCase(now, fmt.Sprintf("the requester %q → %q", was.Requester, now.Requester))
		same = false
	}
	switch {
	case was.Label == "" || was.Label == now.Label:
	case now.Label == "":
		d.Unlabelled.addCase(now, "the label was "+was.Label)
	case text.Fold(was.Label) != text.Fold(now.Label):
		d.Relabelled.addCase(now, was.Label+" → "+now.Label)
		same = same && d.Rescore
	}
	if how := eased(was.Case, now.Case); how != "" {
		d.Eased.addCase(now, how)
	} else if was.Rewarded() && slices.ContainsFunc(head, func(s *sample.Sample) bool { return len(s.Scores) > 0 && s.Error == "" && !s.Rewarded() }) {
		d.Eased.addCase(now, "its reward is no longer recorded")
	}
	for _, one := range head {
		if was.Expects != "" && one.Error == "" && !slices.ContainsFunc(base, func(s *sample.Sample) bool { return s.Expects == one.Expects }) {
			before, after := text.Differing(was.Expects, cmp.Or(one.Expects, "nothing"), 160)
			d.Reexpected.addCase(one, before+" → "+after)
			break
		}
	}
	if d.graders != nil || was.Expected != now.Expected {
		d.sameGrading(base, head)
	}
	if was.Slices != now.Slices {
		if moved := was.Slices.Moved(now.Slices); moved != "" {
			d.Resliced.addCase(now, moved)
		}
	}
	if !d.Varies && len(head) < len(base) {
		d.Removed.addCase(now, fmt.Sprintf("%s of %d left", text.Count(len(head), "run"), len(base)))
	}
	return same
}

func identity(s *sample.Sample) string {
	if s.Run != nil && s.ID != "" { // its prompt may differ on every run
		return fmt.Sprintf(`%q ""  "" "" 0 %t`, s.ID, s.Critical)
	}
	return fmt.Sprintf("%q %q %s %q %q %d %t", s.ID, s.Text, s.Hash, s.Requester, s.Label, s.MaxPriority, s.Critical)
}
