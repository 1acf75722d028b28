// Package evidence chooses the cases, tasks and runs that a report shows, worst
// first, so that its size does not grow with the suite's.
package evidence

import (
	"cmp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	ofEachRank  = 200  // tasks kept of each rank
	gallerySize = 5000 // a suite up to this size is shown whole
)

// The ranks of tasks, worst first.
const (
	brokeCritical = iota
	broke
	flaky
	errored
	failingCritical
	failing
	fixed
	changed
	ordinary
)

type picker struct {
	suite    *result.Suite
	tasks    *sample.Tasks
	diff     *compare.Diff
	spelling map[string]string
}

// Choose fills in what a measured suite shows, and drops its Tally. diff is nil without a baseline.
func Choose(s *result.Suite, diff *compare.Diff) {
	p := picker{suite: s, tasks: s.Samples.Tasks(), diff: diff, spelling: map[string]string{}}
	p.slices()
	cells := p.labels()
	perCell := gallerySize
	if p.tasks.Len() > gallerySize {
		perCell = max(1, gallerySize/max(1, cells))
	}
	var ranked [ordinary + 1][]int
	var rest []int
	inCell := map[[2]string]int{}
	for i, trials := range p.byFall {
		rank := p.rank(i, trials)
		if (rank != ordinary || trials[0].Run != nil) && len(ranked[rank]) < ofEachRank {
			ranked[rank] = append(ranked[rank], i)
		} else if cell := [2]string{trials[0].Label, trials[0].Got}; trials[0].Run == nil && len(rest) < gallerySize && inCell[cell] < perCell {
			inCell[cell]++
			rest = append(rest, i)
		}
	}
	// results.json lists an agent's tasks and a classifier's examples under keys of their own.
	if notable := slices.Concat(ranked[:]...); s.TaskCount > 0 {
		p.runs(notable)
	} else {
		s.Gallery = p.examples(slices.Concat(notable, rest))
		s.Examples = s.Gallery[:len(notable):len(notable)]
	}
	s.Tally = nil
}

// slices puts the base's score beside each slice's, and keeps the worst.
func (p picker) slices() {
	const most = 200
	s := p.suite
	if s.Slices = s.Slices[:min(len(s.Slices), most)]; p.diff == nil {
		return
	}
	find := func(in []metric.Slice, like metric.Slice) *float64 {
		if i := slices.IndexFunc(in, func(one metric.Slice) bool { return one.Key() == like.Key() }); i >= 0 {
			return &in[i].Mean
		}
		return nil
	}
	for i, one := range s.Slices {
		s.Slices[i].Before, s.Slices[i].After = find(p.diff.SlicesBefore, one), find(p.diff.SlicesAfter, one)
	}
}

// labels adds each label's change, and counts the cells of the matrix that are not empty.
func (p picker) labels() (cells int) {
	s := p.suite
	for i, label := range s.Labels {
		p.spelling[text.Fold(label)] = label
		if p.diff != nil {
			if change, compared := p.diff.F1Change[text.Fold(label)]; compared {
				s.PerLabel[i].F1Change = &change
			}
		}
		if s.Confusion == nil {
			continue
		}
		for _, count := range s.Confusion[i] {
			cells += min(count, 1)
		}
		s.Totals.ConfusedPairs -= min(s.Confusion[i][i], 1)
	}
	s.Totals.ConfusedPairs += cells
	return cells
}

// missed reports whether a score counts against its sample. A reward does not, nor does a score whose metric is unknown.
func (p picker) missed(score sample.Score) bool {
	if score.Full() || score.Name == sample.Reward {
		return false
	}
	_, known := p.suite.Metrics[score.Name]
	return known
}

func (p picker) fails(s *sample.Sample) bool {
	return s.Error != "" || s.GraderError() != "" || slices.ContainsFunc(s.Scores, p.missed)
}

func (p picker) standing(task int) (change result.Change, was sample.Trials) {
	now := p.tasks.At(task)
	before := now[0].BaseDecision
	if p.diff != nil {
		if change, was = p.diff.ChangeOf(task); was != nil {
			before = was[0].Decision
		}
	}
	if change == "" && (rerouted(before, now[0].Decision) || now[0].Run != nil && p.diff.OtherCalls(was, now) >= 0) {
		change = result.Changed
	}
	return change, was
}

func rerouted(before, after *sample.Decision) bool {
	return before != nil && after != nil && !before.Same(after)
}

// rank places a task, and counts it in the suite's totals.
func (p picker) rank(task int, trials sample.Trials) int {
	totals, failed := &p.suite.Totals, 0
	for _, s := range trials {
		if p.fails(s) {
			failed++
		}
		totals.FailedRuns += count(s.Run != nil && !s.Passed())
	}
	totals.Failing += min(failed, 1)
	critical := count(trials[0].Critical) // which ranks one higher
	change, _ := p.standing(task)
	if change == result.Changed && trials[0].Run != nil {
		p.suite.Comparison.CallsChanged++
	}
	switch {
	case change == result.Broke:
		totals.Broke++
		return broke - critical
	case trials.Flaky():
		return flaky
	case trials[0].Error != "":
		return errored
	case failed > 0:
		totals.Wrong++
		return failing - critical
	case change == result.Fixed:
		totals.Fixed++
		return fixed
	case change == result.Changed:
		return changed
	}
	return ordinary
}

// examples uses all cores, since explaining a case costs several times what classifying it did.
func (p picker) examples(tasks []int) []result.Example {
	all, workers := make([]result.Example, len(tasks)), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(all); i += workers {
				all[i] = p.example(tasks[i])
			}
		})
	}
	group.Wait()
	return all
}

func (p picker) spelt(label string) string { return cmp.Or(p.spelling[text.Fold(label)], label) }

// answer spells a right answer as its label, since a set can be written in many ways.
func (p picker) answer(o *sample.Output, label string) string {
	if o.Answers(label) {
		return p.spelt(label)
	}
	return p.spelt(o.Got)
}

func (p picker) example(task int) result.Example {
	s := p.tasks.At(task)[0]
	e := result.Example{Confidence: s.Confidence, ID: s.ID, Text: s.Text, Place: s.Place(), Expected: p.spelt(s.Label), Got: p.answer(s.Output, s.Label), Error: s.Error, Critical: s.Critical, Failing: p.fails(s)}
	var was sample.Trials
	e.Head = s
	if e.Change, was = p.standing(task); was != nil {
		if e.Base = was[0].Output; !s.Answers(e.Base.Got) {
			e.Was = p.answer(e.Base, s.Label)
		}
	}
	if score, _ := s.Score(sample.Priority); p.missed(score) && s.Decision != nil {
		e.MaxPriority, e.Priority = int(s.MaxPriority), s.Decision.Priority
	}
	var why []string
	if s.Error == "" {
		why = p.lowScores(was, sample.Trials{s})
	}
	for _, score := range s.Scores {
		switch {
		case !p.missed(score) || s.Error != "" || sample.IsGraders(score.Name):
		case score.Name == sample.Label && s.Why == "" && p.suite.Explain != nil:
			why = append(why, p.suite.Explain(s.Text))
		case score.Name == sample.Label: // the example shows the labels, and needs only the subject's reason
			why = append(why, s.Why)
		case s.Decision != nil && len(s.Decision.Hits) > 0:
			why = append(why, score.Why+" ("+strings.Join(s.Decision.Hits, ", ")+")")
		default:
			why = append(why, score.Why)
		}
	}
	e.Why = strings.Join(sample.Without(why, []string{""}), "; ")
	return e
}
