// Package subject produces the outputs that are graded: it reads a suite's cases,
// and has a classifier, a file, a command, a hosted model, an agent or recordings answer them.
package subject

import (
	"context"
	"time"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Subject is the system under test.
type Subject interface {
	// Describe says what the subject is. It opens no file.
	Describe() Description
	// Cases yields the cases without answers, and asks no program or server.
	Cases(ctx context.Context, env *Env) Batches
	// Start prepares to answer those cases.
	Start(ctx context.Context, env *Env, cases Batches) (Stream, error)
}

// kinds registers each subject under its key in the config.
var kinds = map[string]func(*config.Suite) Subject{
	"builtin":     func(s *config.Suite) Subject { return builtin{caseFiles{Suite: s, needText: true}} },
	"column":      func(s *config.Suite) Subject { return column{caseFiles{Suite: s}} },
	"predictions": func(s *config.Suite) Subject { return predictions{caseFiles{Suite: s}} },
	"command":     func(s *config.Suite) Subject { return command{caseFiles{Suite: s, needText: true}} },
	"openai":      func(s *config.Suite) Subject { return hostedModel{caseFiles{Suite: s, needText: true}} },
	"anthropic":   func(s *config.Suite) Subject { return hostedModel{caseFiles{Suite: s, needText: true}} },
	"scenarios":   func(s *config.Suite) Subject { return scenarios{s} },
	"transcripts": func(s *config.Suite) Subject { return transcripts{s} },
}

// For returns the subject of a suite whose config is valid.
func For(s *config.Suite) Subject {
	if s.RunsScenarios() {
		return kinds["scenarios"](s)
	}
	return kinds[s.Subject.Kind()](s)
}

// Description says what a subject is, and what determines its answers.
type Description struct {
	Title string // for people: "built-in classifier", "column strong"
	Kind  string // result.OfCases or result.OfTranscripts
	// HasTrials means that samples with one id are trials of a task, where otherwise they are an error.
	HasTrials bool
	// Recorded means that the cases come from recordings, whose prompts may differ from run to run.
	Recorded bool

	CaseFiles config.Paths // the files of the cases
	Files     config.Paths // the other files that determine the answers
	// Outside says what else determines them, if anything. The base can be evaluated only without it.
	Outside string
}

// Env is one evaluation of a subject.
type Env struct {
	Console *console.Console
	Shard   Shard
	// OnBase means that the suite is the base commit's.
	OnBase bool
	// Compared means that there is a baseline to compare routing with, so cases with rules need no labels.
	Compared bool
	// BaseRules, if set, route the answers too, beside the suite's own.
	BaseRules *policy.Rules
	// Recording says what an agent's run may do to its recorded model calls.
	Recording modelcalls.Plan
	// CacheDir is the work tree's cache, for the suite of another commit, which may have none of its own.
	CacheDir string
	// Offline means that no server may be asked: what is not cached is an error.
	Offline bool
	// Result takes the subject's notes.
	Result *result.Suite
}

// Shard is one part of Count, from 1. The zero value is the whole.
type Shard struct{ Index, Count int }

// Holds reports whether the attempt at a position, from 0, is in the shard.
func (s Shard) Holds(position int) bool { return s.Count == 0 || position%s.Count == s.Index-1 }

// Stream is a subject at work. Its attempts are answered either as they are
// yielded, or by Answer, which is called on all cores for those in the shard.
type Stream struct {
	Batches Batches
	Answer  func(*sample.Attempt)
}

// paths makes a list of those paths that are not empty.
func paths(named ...string) config.Paths {
	var all config.Paths
	for _, path := range named {
		if path != "" {
			all = append(all, yamlfile.At[string]{Value: path})
		}
	}
	return all
}

func milliseconds(d time.Duration) *float64 { return new(float64(d) / float64(time.Millisecond)) }
