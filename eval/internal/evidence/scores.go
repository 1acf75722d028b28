package evidence

import (
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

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
