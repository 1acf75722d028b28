package subject

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// predictions takes the answers from files that another job wrote.
type predictions struct{ caseFiles }

func (p predictions) Describe() Description {
	return p.describe("predictions in "+p.Subject.Predictions[0].Value, p.Subject.Predictions)
}

func (p predictions) Start(ctx context.Context, env *Env, cases Batches) (Stream, error) {
	router, rulesErr := p.router(env)
	all, whole, err := p.read(ctx, env.Result)
	m := &matcher{tasks: all.Tasks(), used: make([]bool, all.Tasks().Len()), whole: map[*sample.Sample]Answer{}}
	for i, answer := range whole {
		m.whole[all.At(i)] = answer
	}
	matched := func(yield func(*Batch) bool) {
		for b := range cases {
			for i := range b.Attempts {
				b.Fail(m.answer(&b.Attempts[i]))
			}
			if !yield(b) {
				return
			}
		}
		m.noteUnused(env.Result)
	}
	return Stream{matched, router.route}, errors.Join(rulesErr, err)
}

// read keeps the predictions as samples, which is compact. Graders need the whole of each too.
func (p predictions) read(ctx context.Context, r *result.Suite) (all *sample.Store, whole []Answer, _ error) {
	all, graded := &sample.Store{}, p.Graders != nil
	var errs diag.List
	files, err := p.Subject.Predictions.Files(p.Dir)
	errs.Add(err)
	for _, path := range files {
		field := text.Key(p.Subject.Field)
		if field == "" {
			if field, err = answerField(path, graded); err != nil {
				errs.Add(err)
				continue
			}
		}
		if err := p.refuseOwnKey(path, field); err != nil {
			errs.Add(err)
			continue
		}
		if !slices.Contains(r.AnswerFields, field) {
			r.AnswerFields = append(r.AnswerFields, field)
		}
		spec := prediction(field)
		spec.Fields[fieldLabel].Required = p.Subject.Field != ""
		for row, err := range datafile.ReadFile(path, spec) {
			if ctx.Err() != nil {
				return all, whole, ctx.Err()
			}
			if errs.Add(err); err != nil {
				continue
			}
			a := sample.Attempt{ID: row.Values[fieldID], Line: int32(row.Line), Case: sample.Case{File: path}}
			a.SetText(row.Values[fieldText])
			switch answer, err := answerFrom(row.Values); {
			case err != nil:
				errs.Add(a.Place().Errorf("%w", err))
			case a.ID == "" && a.Text == "":
				errs.Add(a.Place().Errorf("this prediction has no `id`; give the case's id, or its `text` if it has none"))
			case graded:
				answer.Reported = json.RawMessage(row.Object())
				all.Keep(&a)
				whole = append(whole, answer)
			default:
				answer.into(&a, false)
				all.Keep(&a)
			}
		}
	}
	return all, whole, errs.Err()
}

// refuseOwnKey refuses answers that are the very field that a grader expects.
func (p predictions) refuseOwnKey(path, field string) error {
	for _, g := range p.Graders {
		if files, _ := p.Suite.Cases.Files(p.Dir); text.Key(g.Field()) == field && slices.Contains(files, path) {
			return g.Place.Errorf("the answers are read from `%s` of the cases' own file, so each would be compared with itself; name their field with `field`", field)
		}
	}
	return nil
}

// matcher finds each case's prediction: by id, or for a case without one by text, repeats in order.
type matcher struct {
	tasks  *sample.Tasks
	whole  map[*sample.Sample]Answer // for graders
	used   []bool                    // by task
	byText map[[2]string][]int       // the tasks, made when first needed
}

func (m *matcher) answer(a *sample.Attempt) error {
	i := m.find(a)
	if i < 0 {
		a.Error = "there is no prediction for it"
		return nil
	}
	found := m.tasks.At(i)
	if len(found) > 1 {
		return found[1].Place().Errorf("a second prediction for %s; the first is on line %d. Keep one", found[0].ID, found[0].Line)
	}
	if answer, graded := m.whole[found[0]]; graded {
		answer.into(a, true)
	} else {
		a.Output = *found[0].Output
		a.Scores = nil // the store shares them
	}
	m.used[i] = true
	return nil
}

func (m *matcher) find(a *sample.Attempt) int {
	if a.ID != "" {
		i := m.tasks.Find(a.ID)
		// A data frame saves the id 7 as 7.0, in either file.
		if i < 0 {
			i = max(m.tasks.Find(a.ID+".0"), m.tasks.Find(strings.TrimSuffix(a.ID, ".0")))
		}
		return i
	}
	if m.byText == nil {
		m.byText = map[[2]string][]int{}
		for i, trials := range m.tasks.All {
			key := [2]string{trials[0].Text, trials[0].Hash}
			m.byText[key] = append(m.byText[key], i)
		}
	}
	for key := [2]string{a.Text, a.Hash}; len(m.byText[key]) > 0; {
		i := m.byText[key][0]
		if m.byText[key] = m.byText[key][1:]; !m.used[i] {
			return i
		}
	}
	return -1
}

func (m *matcher) noteUnused(r *result.Suite) {
	if first := slices.Index(m.used, false); first >= 0 {
		n := len(slices.DeleteFunc(m.used, func(is bool) bool { return is }))
		r.Notef("%s matched no case; the first is at %s.", text.Count(n, "prediction"), m.tasks.At(first)[0].Place())
	}
}
