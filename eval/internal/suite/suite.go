// Package suite is the pipeline: case → subject → output → graders → scores → metrics.
package suite

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/evidence"
	"github.com/evalgate/evalgate/eval/internal/grade"
	"github.com/evalgate/evalgate/eval/internal/parallel"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/progress"
)

// Suite is a suite of a config, ready to run. Its files load when first needed.
type Suite struct {
	*config.Suite
	subject.Description
	subject subject.Subject
	graders []grade.Grader
}

// Load reads a config, and also checks its limits against each suite's metrics.
func Load(path string) (*config.Config, error) { return config.Load(path, validateLimits) }

// Open prepares a suite of a config that Load accepted.
func Open(cfg *config.Suite) *Suite {
	s := subject.For(cfg)
	return &Suite{cfg, s.Describe(), s, grade.For(cfg, nil)}
}

// Terms lists what the suite's graders demand. An error means that their files cannot be read.
func (s *Suite) Terms() ([]check.Term, error) {
	var all []check.Term
	var errs diag.List
	for _, g := range s.graders {
		terms, err := g.Terms()
		all = append(all, terms...)
		errs.Add(err)
	}
	return all, errs.Err()
}

// Options says how to evaluate.
type Options struct {
	subject.Env
	// ListOnly lists the cases, and asks no subject or grader.
	ListOnly bool
	// Base, if set, has the graders also apply the base's terms, so that failing a new one is no regression.
	Base *config.Suite
	// Like, if set, has cases that the suite probably shares, which saves memory.
	Like *sample.Store
}

// Blank is the suite's result before anything is known.
func (s *Suite) Blank() *result.Suite {
	return &result.Suite{Name: s.Name, Kind: s.Kind, Subject: s.Title, Varies: s.IsVarying(), Graders: s.GraderTerms(), Metrics: map[string]float64{}, Samples: &sample.Store{}}
}

// Evaluate gives the graded samples, without figures. It reports every fault in the input at once.
func (s *Suite) Evaluate(ctx context.Context, o Options) (*result.Suite, error) {
	mask.Environment(s.SecretVariables()...)
	var errs diag.List
	r, graders, tally := s.Blank(), s.graders, evidence.NewTally()
	if o.Result, r.Samples.Like = r, o.Like; o.Base != nil {
		graders = grade.For(s.Suite, o.Base)
	}
	_, err := s.Terms()
	errs.Add(err)
	stream := subject.Stream{Batches: s.subject.Cases(ctx, &o.Env)}
	if err == nil && !o.ListOnly {
		var started subject.Stream
		if started, err = s.subject.Start(ctx, &o.Env, stream.Batches); err == nil {
			stream = started
		}
		errs.Add(err)
	}
	if err != nil || o.ListOnly {
		graders = nil
	}
	bar := progress.Start(o.Console.Err, s.Name, -1)
	defer bar.Stop()
	work := func(b *subject.Batch) *subject.Batch {
		if o.Shard.Count > 0 {
			b.Attempts = slices.DeleteFunc(b.Attempts, func(a sample.Attempt) bool { return !o.Shard.Holds(a.Position) })
		}
		for i := 0; i < len(b.Attempts) && stream.Answer != nil; i++ {
			stream.Answer(&b.Attempts[i])
		}
		for i := 0; i < len(b.Attempts) && len(s.Graders) > 0; i++ {
			b.Fail(grade.Expect(s.Suite, &b.Attempts[i]))
		}
		for _, g := range graders {
			b.Fail(g.Grade(ctx, b.Attempts))
		}
		for i := 0; i < len(b.Attempts) && graders != nil; i++ {
			b.Attempts[i].Describe()
		}
		return b
	}
	keep := func(b *subject.Batch) bool {
		defer b.Release()
		errs.Add(errors.Join(b.Errs...))
		bar.Add(len(b.Attempts))
		for i := range b.Attempts {
			r.Samples.Keep(&b.Attempts[i])
			tally.Add(&b.Attempts[i])
			if err := subject.TooManyLabels(r.Samples); err != nil {
				errs.Add(err)
				return false
			}
		}
		return true
	}
	err = parallel.InOrder(ctx, stream.Batches, work, keep)
	for _, g := range graders {
		if closer, is := g.(io.Closer); is {
			errs.Add(closer.Close())
		}
	}
	if err != nil {
		return r, err
	}
	r.Cases, r.Tally, r.Coverage = r.Samples.Len(), &tally.Tally, tally.Coverage
	errs.Add(s.CheckIDs(r))
	return r, errs.Err()
}

// CheckIDs refuses two cases with one id, unless they are trials.
func (s *Suite) CheckIDs(r *result.Suite) error {
	if s.HasTrials {
		return nil
	}
	return r.Samples.UniqueIDs()
}
