package compare

import (
	"slices"

	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Restore gives samples the answers and decisions that a stored baseline has for the same input, and counts those that differed.
func Restore(samples, stored *sample.Store) (differing int) {
	p := pair(stored, samples)
	for i, j := range p.partner {
		if j == none {
			continue
		}
		was, now := p.base.At(int(j))[0], p.head.At(i)[0]
		if was.Text != now.Text || was.Hash != now.Hash || was.Requester != now.Requester || was.Decision == nil || now.Decision == nil ||
			was.Got == now.Got && was.Decision.Same(now.Decision) {
			continue
		}
		restored := *now.Output
		restored.Got, restored.Decision, restored.Confidence, restored.Why, restored.Scores = was.Got, was.Decision, was.Confidence, "", slices.Clone(now.Scores)
		for i, score := range restored.Scores {
			if old, had := was.Score(score.Name); had && !slices.ContainsFunc(keys(now.Expected), func(key string) bool { return was.Expected.Get(key) != now.Expected.Get(key) }) {
				restored.Scores[i] = old
			}
		}
		grade.Again(now.Case, &restored)
		now.Output = &restored
		differing++
	}
	return differing
}

// AsOf brings a stored baseline up to the base's listing, so that a change to the tests that was accepted there
// fails no later change. It holds the answers to the base's demands, and drops the tasks that neither side has.
func AsOf(stored, listing, head *sample.Store) *sample.Store {
	kept, p, inHead := &sample.Store{}, pair(listing, stored), pair(head, stored).partner
	for i, trials := range p.head.All {
		was, c := trials[0].Case, *trials[0].Case
		if p.partner[i] != none {
			now := p.base.At(int(p.partner[i]))[0]
			c.Label, c.MaxPriority, c.Critical, c.Must, c.Never, c.Slices = now.Label, now.MaxPriority, now.Critical, now.Must, now.Never, now.Slices
		} else if inHead[i] == none {
			continue
		}
		if c != *was {
			trials = edited(trials, func(s *sample.Sample) { s.Case = &c; grade.Again(&c, s.Output) })
		}
		// It may have been fixed when it was guarded, so the old failure excuses nothing.
		newlyGuarded := c.Critical && !was.Critical || c.Must != was.Must || c.Never != was.Never
		if failed, _ := guardedFailure(trials); failed != nil && newlyGuarded {
			continue
		}
		for _, one := range trials {
			kept.Add(*one)
		}
	}
	if kept.Len() == 0 { // nothing would be compared
		return stored
	}
	return kept
}

// NotCovered returns the tasks of s that other lacks, or checks less strictly.
func NotCovered(s, other *sample.Store) *sample.Store {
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
	return c.Label != "" && than.Label == "" || eased(c, than) != "" || len(sample.Without(keys(c.Expected), keys(than.Expected))) > 0
}

func keys(e sample.Expected) (all []string) {
	for key := range e.All {
		all = append(all, key)
	}
	return all
}

// MissingFromBaseline lists the critical cases, and those with `must` or `never`, that fail now and
// that the base has but its stored baseline lacks. Nothing shows that they failed before.
func (d *Diff) MissingFromBaseline(listing *sample.Store) (g Group) {
	for i, j := range pair(listing, d.samples).partner {
		if was, now := d.trials(i); j != none && was == nil && d.partner[i] == none {
			if worst, why := guardedFailure(now); worst != nil {
				g.Add(result.Item{ID: worst.Name(), Detail: why, Place: worst.Place()}, identity(worst))
			}
		}
	}
	return g
}

// guardedFailure gives a trial that fails although it is critical, or that breaks its `must` or `never`.
func guardedFailure(trials sample.Trials) (*sample.Sample, string) {
	for _, score := range trials[0].Scores {
		if worst, why := trials.Worst(score.Name); why != "" && (worst.Critical || score.Name == sample.Actions) {
			return worst, why
		}
	}
	return nil, ""
}
