package evidence

import (
	"cmp"
	"maps"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// byFall yields the tasks whose score fell, the largest fall first, and then the others. Without graders they keep their order.
func (p picker) byFall(yield func(int, sample.Trials) bool) {
	falls := map[int]float64{}
	for i := 0; p.diff != nil && p.suite.Graders != nil && i < p.tasks.Len(); i++ {
		if fall := p.diff.Fall(i); fall > 0 {
			falls[i] = fall
		}
	}
	for _, i := range slices.SortedFunc(maps.Keys(falls), func(a, b int) int { return cmp.Or(cmp.Compare(falls[b], falls[a]), a-b) }) {
		if !yield(i, p.tasks.At(i)) {
			return
		}
	}
	for i, trials := range p.tasks.All {
		if falls[i] == 0 && !yield(i, trials) {
			return
		}
	}
}

// lowScores words each grader's score that is not full, with its reason. Those that fell come first.
func (p picker) lowScores(was, now sample.Trials) []string {
	var fallen, others []string
	for _, s := range now {
		if s.GraderError() != "" {
			others = []string{s.GraderError()}
		}
	}
	for _, g := range p.suite.Graders {
		worst, why := now.Worst(g.Name)
		if score, scored := worst.Score(g.Name); !scored || score.Full() {
			continue
		}
		before, _ := was.Mean(g.Name)
		if after, _ := now.Mean(g.Name); after < before {
			fallen = append(fallen, compare.ScoreMove(was, now, g.Name)+": "+why)
		} else {
			others = append(others, compare.ScoreMove(was, now, g.Name)+": "+why)
		}
	}
	return slices.Concat(fallen, others)
}
