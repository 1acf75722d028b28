package subject

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
)

// caseFiles is the part that all subjects with files of cases share.
type caseFiles struct {
	*config.Suite
	needText, labelSets bool
}

func (c caseFiles) describe(title string, files config.Paths) Description {
	return Description{Title: title, Kind: result.OfCases, CaseFiles: c.Suite.Cases, Files: slices.Concat(files, paths(c.RulesName()))}
}

func (c caseFiles) Cases(_ context.Context, env *Env) Batches {
	options := cases.Options{Columns: c.Columns, Answer: c.Subject.Column, NeedLabel: c.NeedsLabels(env.Compared), NeedText: c.needText, LabelSets: c.labelSets,
		Fields: slices.Concat(c.Slices, c.ruleFields(env)), NeedFields: len(c.Slices),
		Record: c.Graders != nil, NoLabel: c.Graders != nil && c.Labelled != nil && !*c.Labelled}
	return func(yield func(*Batch) bool) {
		b := newBatcher(128, yield)
		files, err := c.Suite.Cases.Files(c.Dir)
		b.fail(err)
		for _, path := range files {
			file, empty := filepath.ToSlash(path), true
			for one, err := range cases.Read(path, options) {
				if empty = false; err == nil && options.NeedLabel && one.Label == "" && one.MaxPriority == 0 && one.Must == nil && one.Never == nil {
					err = NoLabel(one.Place)
				}
				if b.fail(err); err == nil {
					a := b.next(len(one.Text) + len(one.Record))
					a.Source, a.ID, a.Line = one, one.ID, int32(one.Place.Line)
					a.Case = sample.Case{File: file, Requester: one.Requester, Label: one.Label, MaxPriority: uint8(one.MaxPriority), Critical: one.Critical,
						Must: sample.ActionsOf(one.Must), Never: sample.ActionsOf(one.Never), Slices: sample.SlicesOf(c.Slices, one.Fields)}
					a.SetText(one.Text)
				}
				if !b.more() {
					return
				}
			}
			if empty {
				b.fail(diag.Place{File: path, Line: 1}.Errorf("there are no cases in this file; add some, or leave it out of `cases`"))
			}
		}
		b.flush()
	}
}

// NoLabel is the error for a case that lacks the label that its suite needs.
func NoLabel(at diag.Place) error {
	return at.Errorf("this case has no label; give it one, or set `labelled: false` on the suite")
}

// column takes each answer from a column of the cases.
type column struct{ caseFiles }

func (c column) Describe() Description { return c.describe("column "+c.Subject.Column, nil) }

func (c column) Start(_ context.Context, env *Env, cases Batches) (Stream, error) {
	router, err := c.router(env)
	return Stream{cases, func(a *sample.Attempt) {
		Answer{Label: a.Source.Answer}.into(a, c.Graders != nil)
		a.Reported = a.Source.Record
		router.route(a)
	}}, err
}
