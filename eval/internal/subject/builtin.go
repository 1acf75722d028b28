package subject

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/embeddings"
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

func (b builtin) Cases(ctx context.Context, env *Env) Batches {
	if b.Subject.Builtin.Model != "" {
		model, err := load.Model(b.Suite) // Start reports the error, which a missing column should not hide
		b.labelSets = err != nil || model.MultiLabel()
	}
	return b.caseFiles.Cases(ctx, env)
}

func (b builtin) Start(ctx context.Context, env *Env, batches Batches) (Stream, error) {
	rules, rulesErr := load.Rules(b.Suite)
	model, modelErr := load.Model(b.Suite)
	if err := errors.Join(rulesErr, modelErr); err != nil {
		return Stream{}, err
	}
	files, err := b.Describe().Files.Files(b.Dir)
	if err == nil {
		env.Result.SubjectDigest, err = FilesDigest(files...)
	}
	if err != nil {
		return Stream{}, err
	}
	source, err := b.embeddings(model, env)
	explain := func(ticket string, vector []int8) string { return decidedBy(model.ExplainPrediction(ticket, vector)) }
	if source == nil {
		env.Result.OwnTimings, env.Result.Explain = true, func(ticket string) string { return explain(ticket, nil) }
	} else {
		batches = b.withVectors(ctx, source, env.Shard, batches)
	}
	router, free := newRouter(rules, env.BaseRules), new(0.0)
	return Stream{batches, func(a *sample.Attempt) {
		whole, start := a.Source.Text, time.Now()
		answer := model.Predict(whole, a.Vector)
		a.Got, a.Urgency, a.Confidence = answer.Category, answer.Urgency, new(answer.Confidence)
		if a.Labels = answer.Labels; len(a.Labels) == 0 && model.MultiLabel() {
			a.Labels = []string{answer.Category} // live triage routes by the nearest label too
		}
		router.route(a)
		if model.MultiLabel() {
			a.Got, a.Labels = cases.JoinLabels(answer.Labels), answer.Labels
		}
		if source == nil { // a server's time and price are not known
			a.LatencyMS, a.CostUSD = milliseconds(time.Since(start)), free
		}
		a.Trained = model.TrainedOn(whole)
		// A report asks for the evidence of the cases that it shows, unless it will lack their whole text, their vector or this model.
		if (a.Hash != "" || source != nil || env.Shard.Count > 0) && a.Label != "" && !a.Answers(a.Label) {
			a.Why = explain(whole, a.Vector)
		}
	}}, err
}

// embeddings returns nil for a model that needs no vectors.
func (b builtin) embeddings(model *classify.Model, env *Env) (*embeddings.Source, error) {
	dir := b.CacheDir()
	if _, err := os.Stat(dir); err != nil && env.CacheDir != "" {
		dir = env.CacheDir
	}
	return embeddings.For(model, embeddings.Options{Spec: b.Subject.Builtin.Server(), CacheDir: dir, Offline: env.Offline})
}

// withVectors gives each attempt its vector. Without one the suite cannot be
// judged: the words alone are another classifier than the one that runs live.
func (b builtin) withVectors(ctx context.Context, source *embeddings.Source, shard Shard, batches Batches) Batches {
	return func(yield func(*Batch) bool) {
		for batch := range batches {
			batch.Attempts = slices.DeleteFunc(batch.Attempts, func(a sample.Attempt) bool { return !shard.Holds(a.Position) })
			texts := make([]string, len(batch.Attempts))
			for i := range texts {
				texts[i] = batch.Attempts[i].Source.Text
			}
			vectors, err := source.Embed(ctx, texts)
			for i, v := range vectors {
				batch.Attempts[i].Vector = v
			}
			if err != nil {
				batch.Attempts, batch.Errs = batch.Attempts[:0], append(batch.Errs, b.Place.Errorf("some cases have no cached vector: %w", err))
			}
			if !yield(batch) || err != nil {
				return
			}
		}
	}
}

func decidedBy(evidence []classify.Evidence, nearest []classify.Neighbour) string {
	var terms, neighbours []string
	for _, e := range evidence[:min(len(evidence), 4)] {
		terms = append(terms, `"`+e.Term+`"`)
	}
	why := "no word of the text counted for this label"
	if terms != nil {
		why = "decided by " + strings.Join(terms, ", ")
	}
	for _, n := range nearest {
		neighbours = append(neighbours, n.String())
	}
	if neighbours != nil {
		why += "; nearest training cases: " + strings.Join(neighbours, ", ")
	}
	return why
}
