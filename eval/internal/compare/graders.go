package compare

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// regraded lists the baseline's graders that head has edited or removed.
func regraded(base, head *result.Suite) (names []string) {
	for _, g := range base.Graders {
		if !slices.ContainsFunc(head.Graders, g.KeptBy) {
			names = append(names, g.Name)
		}
	}
	return names
}

// reexpected yields each grader whose expected field in a case was edited, emptied or removed, with how.
func (d *Diff) reexpected(was, now *sample.Sample) func(yield func(grader, how string) bool) {
	return func(yield func(grader, how string) bool) {
		if was.Expected == now.Expected {
			return
		}
		for key, before := range was.Expected.All {
			grader, field, _ := strings.Cut(key, ".")
			after := now.Expected.Get(key)
			if after != before && !slices.Contains(d.Regraded, grader) && !yield(grader, field+": "+text.Change(before, cmp.Or(after, "nothing"))) {
				return
			}
		}
	}
}

// sameGrading records how a task's expected fields changed, and which score it has lost.
func (d *Diff) sameGrading(base, head sample.Trials) {
	was, now := base[0], head[0]
	var edits, edited []string
	for grader, how := range d.reexpected(was, now) {
		if edited = append(edited, grader); !slices.Contains(edits, how) {
			edits = append(edits, how)
		}
	}
	// A stand-in for a missing run has no fields.
	if edits != nil && (now.Error == "" || now.Run == nil || now.Expected != "") {
		d.Refielded.Add(result.Item{ID: now.Name(), Detail: strings.Join(edits, "; "), Place: now.Place()}, identity(now)+string(now.Expected))
	}
	// An errored run has every score, at 0, so it says nothing of which ones apply.
	answered := func(t sample.Trials) sample.Trials {
		return slices.DeleteFunc(slices.Clone(t), func(s *sample.Sample) bool { return s.Error != "" })
	}
	for _, name := range d.graders {
		if slices.Contains(edited, name) || slices.Contains(d.Regraded, name) {
			continue
		}
		before, after := answered(base), answered(head)
		_, had := before.Mean(name)
		if _, has := after.Mean(name); has*len(before) < had*len(after) {
			unscored := after[slices.IndexFunc(after, func(s *sample.Sample) bool { _, has := s.Score(name); return !has })]
			d.Unscored.Add(result.Item{ID: now.Name(), Detail: cmp.Or(unscored.GraderError(), "it has no score for "+name), Place: unscored.Place()}, identity(now)+name)
			return
		}
	}
}

// alikeScores leaves a pair only the scores that both have, from one grader and for one expectation.
func (d *Diff) alikeScores(was, now sample.Trials) (_, _ sample.Trials) {
	var unlike []string
	for grader := range d.reexpected(was[0], now[0]) {
		unlike = append(unlike, grader)
	}
	for _, name := range d.graders {
		_, had := was.Mean(name)
		if _, has := now.Mean(name); had > 0 != (has > 0) || had > 0 && slices.Contains(d.Regraded, name) {
			unlike = append(unlike, name)
		}
	}
	if unlike == nil {
		return was, now
	}
	drop := func(s *sample.Sample) { s.DropScores(unlike) }
	return edited(was, drop), edited(now, drop)
}

// ScoreMove words a grader's score, after the baseline's if that was another: "tags 1 → 0.67".
func ScoreMove(was, now sample.Trials, name string) string {
	before, had := was.Mean(name)
	after, _ := now.Mean(name)
	if had == 0 || math.Abs(after-before) < rounding {
		return fmt.Sprintf("%s %.2g", name, after)
	}
	digits := 2
	for digits < 9 && fmt.Sprintf("%.*g", digits, before) == fmt.Sprintf("%.*g", digits, after) {
		digits++
	}
	return fmt.Sprintf("%s %.*g → %.*g", name, digits, before, digits, after)
}
