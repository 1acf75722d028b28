package compare

import (
	"fmt"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// Tests finds only the changes to the tests, for a base whose answers are not known.
func Tests(base, head *sample.Store, o Options) *Diff {
	d := &Diff{Options: o, pairing: pair(base, head)}
	d.excluded = make([]bool, d.head.Len())
	for i, now := range d.head.All {
		if j := d.partner[i]; j == none {
			d.Counts.Added++
		} else {
			d.excluded[i] = !d.sameTest(d.base.At(int(j)), now)
		}
	}
	for j, was := range d.base.All {
		if !d.taken[j] {
			d.Removed.Add(result.Item{ID: was[0].Name(), Detail: summary(was)}, identity(was[0]))
		}
	}
	return d
}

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

// Beyond returns the tasks of a suite that other lacks, or of which it asks less.
func Beyond(s, other *sample.Store) *sample.Store {
	rest, p := &sample.Store{}, pair(other, s)
	for i, trials := range p.head.All {
		if j := p.partner[i]; j == none || stricter(trials[0].Case, p.base.At(int(j))[0].Case) {
			for _, one := range trials {
				rest.Add(*one)
			}
		}
	}
	return rest
}

func stricter(c, than *sample.Case) bool {
	return c.Label != "" && than.Label == "" || eased(c, than) != ""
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
	}
	return ""
}

// sameTest records how a task was changed, and reports whether the baseline's answer is still one to it.
func (d *Diff) sameTest(base, head sample.Trials) bool {
	was, now, same := base[0], head[0], true
	if was.Text != now.Text || was.Hash != now.Hash {
		d.Reworded.addCase(now, fmt.Sprintf("the text was %q", text.Excerpt(was.Text, 80)))
		same = false
	} else if was.Requester != now.Requester && text.Fold(was.Requester) != text.Fold(now.Requester) {
		d.Reworded.addCase(now, fmt.Sprintf("the requester was %q", was.Requester))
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
	}
	if !d.Varies && len(head) < len(base) {
		d.Removed.addCase(now, fmt.Sprintf("%s of %d left", text.Count(len(head), "run"), len(base)))
	}
	return same
}

func identity(s *sample.Sample) string {
	return fmt.Sprintf("%q %q %s %q %q %d %t", s.ID, s.Text, s.Hash, s.Requester, s.Label, s.MaxPriority, s.Critical)
}
