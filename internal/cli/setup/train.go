package setup

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/train"
	"github.com/evalgate/evalgate/internal/diag"
)

const modelFile, maxTrainingCases = "triage.model", 50_000

// proposeTrained trains a model for cases that have training cases beside them, if there is no other suite.
func (p *plan) proposeTrained(ctx context.Context, set *caseSet, training []*caseSet) error {
	i := slices.IndexFunc(training, func(t *caseSet) bool {
		return t.text != "" && distance(t.path, set.path) <= 2 && set.share(slices.Collect(maps.Keys(t.labels))) >= 0.8
	})
	if i < 0 || len(p.suites) > 0 || exists(modelFile) {
		p.draft(set)
		return nil
	}
	from := training[i]
	model, err := from.train(ctx)
	if err != nil {
		p.leftOut.addf("a model of %s: %v", describe(from.files), diag.Split(err)[0])
		p.draft(set)
		return nil
	}
	if err := create(modelFile, model); err != nil {
		return err
	}
	if p.propose(ctx, p.builtinSuite(set, modelFile)); len(p.suites) == 0 {
		return os.Remove(modelFile)
	}
	p.wrote.addf("%s, trained on %s", modelFile, describe(from.files))
	return nil
}

func (set *caseSet) train(ctx context.Context) ([]byte, error) {
	columns := cases.Columns{Label: set.label}
	if !slices.Contains(usualText, set.text) {
		columns.Text = set.text
	}
	all, _, err := train.Read(set.files, train.ReadOptions{Columns: columns, SkipUnlabelled: true})
	if err != nil {
		return nil, err
	}
	if len(all) > maxTrainingCases {
		return nil, diag.Place{File: set.path}.Errorf("too many cases to train on here; run `evalgate train` on them")
	}
	weights, _, err := train.Run(ctx, all, train.Options{})
	if err != nil {
		return nil, err
	}
	return weights.Encode()
}
