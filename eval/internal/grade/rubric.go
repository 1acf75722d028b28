package grade

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/parallel"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/text"
)

// rubric is 1 if a judge finds that the answer meets it.
type rubric struct {
	*judge
	grader *config.Grader
	text   string
}

var namesFile = regexp.MustCompile(`^\S+\.(?i:md|txt)$`)

func newRubric(g *config.Grader, s *config.Suite) (scorer, error) {
	const longest = 100_000
	written := strings.TrimSpace(g.Judge)
	if namesFile.MatchString(written) {
		content, err := text.ReadFile(config.Resolve(g.Dir, written), longest)
		if err != nil {
			return nil, err
		}
		written = strings.TrimSpace(string(content))
	}
	if written == "" {
		return nil, g.Place.Errorf("the rubric of %q is empty; say what a good answer does", g.Name)
	}
	if g.Field() != "" {
		written = `It is under "rubric" in the user's message. If that is a list, the answer must meet every entry.`
	}
	j, err := newJudge(&g.Model, s, "You grade an answer by a rubric. It passes only if it meets all of the rubric. "+
		`You are given the "answer", the "question" that it replies to, and perhaps "earlier" messages and a "case" with facts to grade by.`+
		"\n\nThe rubric:\n"+written, sample.Pass, sample.Fail)
	if err != nil {
		return nil, err
	}
	return rubric{j, g, written}, nil
}

func (r rubric) terms() []check.Term {
	name, identity := r.model()
	terms := []check.Term{term(r.grader, "model", name, identity)}
	if namesFile.MatchString(strings.TrimSpace(r.grader.Judge)) {
		terms = append(terms, term(r.grader, "rubric", r.text, r.text))
	}
	return terms
}

func (r rubric) score(ctx context.Context, items []*item) error {
	return parallel.Each(ctx, len(items), r.Concurrency(), func(i int) error {
		it := items[i]
		v, err := r.decide(ctx, it.Attempt, materialOf(it))
		if _, alone := errors.AsType[noVerdict](err); alone {
			it.fail(err)
			return nil
		} else if err != nil {
			return err
		}
		score := sample.Score{Name: r.grader.Name, Value: passIf(v.Verdict == sample.Pass)}
		if !score.Full() || it.Expected.Get(r.grader.Name+"."+sample.HumanVerdict) == sample.Fail {
			score.Why = cmp.Or(v.Reason, "the judge gave no reason")
		}
		it.Scores = append(it.Scores, score)
		return nil
	})
}

func materialOf(it *item) map[string]any {
	material := map[string]any{"question": it.Source.Text, "answer": it.answer.json()}
	if fields := chosen(it); len(fields) > 0 {
		material["case"] = fields
	}
	if it.want.Exists() {
		material["rubric"] = it.want.json()
	}
	if it.Transcript == nil {
		return material
	}
	material["question"] = it.Transcript.Prompt
	var said []map[string]string
	for _, m := range it.Transcript.Messages {
		if m.Role == transcript.User && said != nil {
			material["question"], material["earlier"] = m.Text, said
		}
		if m.Text != "" && (m.Role == transcript.User || m.Role == transcript.Assistant) {
			said = append(said, map[string]string{m.Role: m.Text})
		}
	}
	return material
}

// noteAgreement says how well a judge agrees with people, and on which cases it does not.
func noteAgreement(r *result.Suite, g *config.Grader) error {
	const mostNamed = 10
	var rated, differing int
	named := map[bool][]string{} // by whether the judge passed them
	for s := range r.Samples.All {
		score, scored := s.Score(g.Name)
		rated += int(count(scored && s.Error == "" && s.Expected.Get(g.Name+"."+sample.HumanVerdict) != ""))
		if s.Disagrees(g.Name) == "" {
			continue
		}
		if differing++; len(named[score.Full()]) < mostNamed {
			named[score.Full()] = append(named[score.Full()], s.Name())
		} else if len(named[score.Full()]) == mostNamed {
			named[score.Full()] = append(named[score.Full()], "…")
		}
	}
	if !r.Samples.Any(func(s *sample.Sample) bool { return s.Expected.Get(g.Name+"."+sample.HumanVerdict) != "" }) {
		return g.Place.Errorf("no case has the field %q; name the one that holds people's verdicts, or remove `human`", g.Human)
	}
	note := fmt.Sprintf("The judge `%s` agrees with people on %s of %s", g.Name, text.Grouped(rated-differing), text.Count(rated, r.Terms().Trial))
	if kappa, known := metric.Named(metric.Kappa + g.Name).Measure.Value(metric.Of(r.Samples)); known {
		note += fmt.Sprintf(" (kappa %.2f).", kappa)
	} else {
		note += "; kappa needs some that people passed and some that they failed."
	}
	if named[true] != nil {
		note += " It passed what people failed: " + strings.Join(named[true], ", ") + "."
	}
	if named[false] != nil {
		note += " It failed what people passed: " + strings.Join(named[false], ", ") + "."
	}
	r.Notef("%s", note)
	return nil
}
