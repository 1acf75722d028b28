package subject

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config/load"
)

// builtin is the built-in classifier, with the rules that live triage would apply.
type builtin struct{ caseFiles }

func (b builtin) Describe() Description {
	title, spec := "built-in classifier", b.Subject.Builtin
	if spec.Model != "" {
		title += ", " + filepath.Base(spec.Model)
	}
	return b.describe(title, paths(spec.Model, spec.Terms))
}

func (b builtin) Start(_ context.Context, env *Env, cases Batches) (Stream, error) {
	rules, rulesErr := load.Rules(b.Suite)
	model, modelErr := load.Model(b.Suite)
	router, free := newRouter(rules, env.BaseRules), new(0.0)
	explain := func(ticket string) string { return decidedBy(model.Explain(ticket)) }
	env.Result.OwnTimings, env.Result.Explain = true, explain
	return Stream{cases, func(a *sample.Attempt) {
		whole, start := a.Source.Text, time.Now()
		answer := model.Classify(whole)
		a.Got, a.Urgency, a.Confidence = answer.Category, answer.Urgency, new(answer.Confidence)
		router.route(a)
		a.LatencyMS, a.CostUSD, a.Trained = milliseconds(time.Since(start)), free, model.TrainedOn(whole)
		// A report asks for the evidence of the cases that it shows, unless it will lack their whole text or this model.
		if (a.Hash != "" || env.Shard.Count > 0) && a.Label != "" && !a.Answers(a.Label) {
			a.Why = explain(whole)
		}
	}}, errors.Join(rulesErr, modelErr)
}

func decidedBy(evidence []classify.Evidence) string {
	if len(evidence) == 0 {
		return "no known word decided it"
	}
	var terms []string
	for _, e := range evidence[:min(len(evidence), 4)] {
		terms = append(terms, `"`+e.Term+`"`)
	}
	return "decided by " + strings.Join(terms, ", ")
}
