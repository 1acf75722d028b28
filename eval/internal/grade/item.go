package grade

import (
	"cmp"
	"fmt"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config"
)

// item is an answer to score.
type item struct {
	*sample.Attempt
	grader       *config.Grader
	answer, want value
}

// give scores the item. The reason is kept only if something is missing.
func (it *item) give(value float64, why string, args ...any) {
	score := sample.Score{Name: it.grader.Name, Value: value}
	if !score.Full() {
		score.Why = sample.Shown(fmt.Sprintf(why, args...), 300)
	}
	it.Scores = append(it.Scores, score)
}

// fail records that the grader could not score the item.
func (it *item) fail(err error) { failGrading(it.Attempt, "the grader "+it.grader.Name, err) }

func grading(a *sample.Attempt) *sample.Grading {
	if a.Grading == nil {
		a.Grading = &sample.Grading{}
	}
	return a.Grading
}

func failGrading(a *sample.Attempt, who string, err error) {
	grading(a).Error = cmp.Or(a.GraderError(), who+" failed: "+sample.Shown(err.Error(), 1000))
}
