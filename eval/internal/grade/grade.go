// Package grade turns a case and its output into scores, each with its reason.
package grade

import (
	"context"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/config"
)

// Grader scores attempts. It is safe for concurrent use, and is closed after an evaluation if it is an io.Closer.
type Grader interface {
	// Scores names the scores that it gives. It opens no file.
	Scores() []string
	// Terms lists what it demands, so that a change that weakens it is noticed. An error means that it cannot grade.
	Terms() ([]check.Term, error)
	// Grade adds its scores to each attempt that it applies to. An error means that the suite cannot be judged.
	Grade(ctx context.Context, attempts []sample.Attempt) error
	// Finish sees the whole suite once, after any shards are merged and before it is measured.
	Finish(*result.Suite) error
}

// registry has a constructor for each grader, which returns nil where the suite does not use it.
// base is the suite as the base commit has it, or nil.
var registry = []func(s, base *config.Suite) Grader{newExpected, newActions, newChecks}

// For returns the graders of a suite: first those of `graders`, in order.
func For(s, base *config.Suite) []Grader {
	var graders []Grader
	for _, g := range s.Graders {
		graders = append(graders, newNamed(g, s))
	}
	for _, construct := range registry {
		if g := construct(s, base); g != nil {
			graders = append(graders, g)
		}
	}
	return graders
}
