// Package run takes a suite's cases through its subject, or its transcripts
// through the checker, and gives the outcomes.
package run

import (
	"context"
	"sync"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/eval/internal/metrics"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/llm/price"
)

// Suite is a suite of a config, ready to run. Its files load when first needed.
type Suite struct {
	*config.Suite
	Checker    func() (*check.Checker, error)
	PriceTable func() (*price.Table, error)
}

// Open prepares a suite.
func Open(s *config.Suite) *Suite {
	return &Suite{
		Suite:      s,
		Checker:    sync.OnceValues(func() (*check.Checker, error) { return check.New(s.Checks, s.Dir) }),
		PriceTable: sync.OnceValues(s.PriceTable),
	}
}

// Shard is one part of Count, from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

// Holds reports whether the case or run at a position, from 0, is in the shard.
func (s Shard) Holds(position int) bool { return s.Count == 0 || position%s.Count == s.Index-1 }

// Options says how to evaluate.
type Options struct {
	Console *console.Console
	Shard   Shard
	// Compared means that a comparison was asked for, which gives tickets with rules but no labels something to check.
	Compared bool
	// ExamOnly lists the cases or runs, and asks no subject or server.
	ExamOnly bool
	// The base's rules and checks, to apply beside the suite's own.
	BaseRules   *policy.Rules
	BaseChecker *check.Checker
}

// Blank is the suite's result before anything is known.
func (s *Suite) Blank() *result.Suite {
	r := &result.Suite{Name: s.Name, Kind: result.OfTranscripts, Varies: s.IsVarying(), Metrics: map[string]float64{}}
	if !s.OfTranscripts() {
		r.Kind, r.Subject = result.OfCases, describe(s.Subject)
	}
	return r
}

// Evaluate gives the outcomes, without figures.
func (s *Suite) Evaluate(ctx context.Context, o Options) (*result.Suite, error) {
	r := s.Blank()
	var err error
	if s.OfTranscripts() {
		err = s.evaluateRuns(ctx, o, r)
	} else {
		err = s.evaluateCases(ctx, o, r)
	}
	r.Cases = len(r.Outcomes) + len(r.Runs)
	return r, err
}

// Measure adds the figures to the outcomes of the whole suite.
func (s *Suite) Measure(r *result.Suite) error {
	if s.OfTranscripts() {
		return s.measureRuns(r)
	}
	metrics.Cases(r)
	return nil
}
