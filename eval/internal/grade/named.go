package grade

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// kinds registers each kind of entry of `graders` under its key.
var kinds = map[string]func(*config.Grader, *config.Suite) (scorer, error){
	"set_f1":   comparing(setF1),
	"recall":   comparing(recall),
	"fields":   comparing(fields),
	"contains": comparing(contains),
	"equals":   comparing(equals),
	"regex":    comparing(matches),
	"similar":  infallible(newSimilar),
	"command":  infallible(newProgram),
	"recorded": infallible(newRecorded),
	"judge":    newRubric,
}

func infallible(open func(*config.Grader) scorer) func(*config.Grader, *config.Suite) (scorer, error) {
	return func(g *config.Grader, _ *config.Suite) (scorer, error) { return open(g), nil }
}

// scorer is one kind of grader. It may also be an io.Closer, and have terms of its own.
type scorer interface {
	// score gives each item a score or an error, or leaves it alone. Its own error means that the suite cannot be judged.
	score(ctx context.Context, items []*item) error
}

// named is an entry of `graders`. Its kind does the scoring.
type named struct {
	*config.Grader
	open func() (scorer, error) // which starts no program and asks no server
}

func newNamed(g *config.Grader, s *config.Suite) *named {
	return &named{g, sync.OnceValues(func() (scorer, error) { return kinds[g.Kind()](g, s) })}
}

func (n *named) Scores() []string {
	names := []string{n.Name, sample.Graded}
	if n.Judge != "" {
		names = append(names, sample.Judged)
	}
	return names
}

func (n *named) Terms() ([]check.Term, error) {
	kind, err := n.open()
	if err != nil {
		return nil, err
	}
	definition := n.Kind() + ": " + cmp.Or(n.Judge, n.Field(), n.Recorded, strings.Join(n.Command, " "))
	for _, option := range []struct {
		written bool
		text    string
	}{{n.Of != "", "of: " + n.Of}, {n.K.Set(), fmt.Sprint("k: ", n.K.Value)}, {n.IgnoreCase, "ignore_case: true"}, {n.With != nil, "with: " + strings.Join(n.With, " ")}} {
		if option.written {
			definition += ", " + option.text
		}
	}
	terms := []check.Term{term(n.Grader, "", definition, strings.TrimSpace(definition))}
	if n.Human != "" {
		terms = append(terms, term(n.Grader, "`human`", n.Human, n.Human))
	}
	if own, has := kind.(interface{ terms() []check.Term }); has {
		terms = append(terms, own.terms()...)
	}
	return terms, nil
}

// term makes a term of a grader, or of a part of it. Its value is a digest, since baselines store it.
func term(g *config.Grader, part, written, value string) check.Term {
	name := fmt.Sprintf("grader %q", g.Name)
	if part != "" {
		name = part + " of the " + name
	}
	return check.Term{Name: name, Text: written, Value: sample.Digest(part, value), Place: g.Place}
}

func (n *named) Grade(ctx context.Context, attempts []sample.Attempt) error {
	kind, err := n.open()
	if err != nil {
		return err
	}
	items := make([]*item, 0, len(attempts))
	for i := range attempts {
		it := &item{Attempt: &attempts[i], grader: n.Grader}
		if n.Field() != "" {
			if it.want = expectedOf(n.Grader, it.Attempt); !it.want.Exists() {
				continue
			}
		}
		whole := cmp.Or(it.Answer, it.Got)
		if it.Transcript != nil {
			whole = it.Transcript.Answer
		}
		switch it.answer = answerValue(whole).at(n.Of); {
		case it.Error != "": // left out, a failure would raise the mean
			it.give(0, "%s", it.Error)
		case whole == "" && it.Transcript == nil: // the subject was stopped, and says why
		case !it.answer.Exists():
			it.give(0, "the answer has no `%s`: %s", n.Of, answerValue(whole).shown())
		default:
			items = append(items, it)
		}
	}
	if len(items) == 0 {
		return nil
	}
	err = kind.score(ctx, items)
	if diag.LacksPlace(err) && ctx.Err() == nil {
		return n.Place.Errorf("the grader %q: %w", n.Name, err)
	}
	return err
}

// Close ends the grader's programs and closes its cache.
func (n *named) Close() error {
	kind, _ := n.open() // Terms has reported the error
	if closer, is := kind.(io.Closer); is {
		return closer.Close()
	}
	return nil
}

func (n *named) Finish(r *result.Suite) error {
	var scored, skipped int
	var failed, first *sample.Sample
	best := 0.0
	for s := range r.Samples.All {
		switch score, has := s.Score(n.Name); {
		case has:
			scored, best, first = scored+1, max(best, score.Value), cmp.Or(first, s)
		case s.GraderError() != "":
			failed = cmp.Or(failed, s)
		case s.Error == "":
			skipped++
		}
	}
	switch {
	case scored == 0 && failed != nil && skipped == 0:
		return failed.Place().Errorf("no %s has a score, since %s", r.Terms().Trial, failed.GraderError())
	case scored == 0 && n.Recorded != "":
		return n.Place.Errorf("no answer comes with the score %q, so the grader %q would check nothing; name one that the subject gives under `scores`", n.Recorded, n.Name)
	case scored == 0:
		return n.Place.Errorf("no case has the field %q, so the grader %q would check nothing; name the field that holds what is expected", n.Field(), n.Name)
	case skipped > 0:
		noteSkipped(r, fmt.Sprintf("`%s` scores %s", n.Name, r.Part(scored)))
	}
	for _, name := range n.With {
		has := func(s *sample.Sample) bool {
			return s.Expected.Get(n.Name+"."+text.Key(name)) != "" || name == "calls" && s.Run != nil
		}
		if !r.Samples.Any(has) {
			return n.Place.Errorf("no case has the field %q; correct it, or remove it from `with`", name)
		}
	}
	if score, _ := first.Score(n.Name); best == 0 && scored > 1 && first.Error == "" {
		r.Notef("Every score of `%s` is 0, so it can fall no further. For %s: %s", n.Name, first.Name(), score.Why)
	}
	if n.Human != "" {
		return noteAgreement(r, n.Grader)
	}
	return nil
}

// noteSkipped keeps one note for all graders, since in some suites each has cases of its own.
func noteSkipped(r *result.Suite, scores string) {
	const opening = "A grader leaves out what lacks its field: "
	if i := slices.IndexFunc(r.Notes, func(note string) bool { return strings.HasPrefix(note, opening) }); i >= 0 {
		r.Notes[i] = strings.TrimSuffix(r.Notes[i], ".") + "; " + scores + "."
	} else {
		r.Notef("%s%s.", opening, scores)
	}
}
