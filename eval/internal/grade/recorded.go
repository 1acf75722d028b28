package grade

import (
	"cmp"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// newRecorded takes a score that came with the answer.
func newRecorded(g *config.Grader) scorer {
	return comparison(func(it *item) error {
		reported := it.Reported
		if it.Transcript != nil {
			reported = expression.JSON(it.Transcript.Scores)
		}
		v := sample.Field(reported, "scores."+g.Recorded)
		if !v.Exists() {
			v = sample.Field(reported, g.Recorded)
		}
		if !v.Exists() {
			return nil
		}
		if v.Type == gjson.String { // a sheet's cell
			if number, err := text.Number(v.Str); err == nil {
				v = gjson.Parse(fmt.Sprint(number))
			} else if verdict, known := verdicts[text.Fold(v.Str)]; known {
				v = gjson.Parse(fmt.Sprint(verdict == sample.Pass))
			}
		}
		if score, err := readScore(v); err != nil {
			it.fail(err)
		} else {
			it.give(score, "its recorded %s is %.3g", g.Recorded, score)
		}
		return nil
	})
}

// readScore takes a number from 0 to 1, or true or false.
func readScore(v gjson.Result) (float64, error) {
	if v.IsBool() || v.Type == gjson.Number && 0 <= v.Num && v.Num <= 1 {
		return v.Float(), nil
	}
	return 0, fmt.Errorf("the score is %s, and must be a number from 0 to 1", cmp.Or(sample.Shown(v.Raw, 80), "missing"))
}
