// Package job is one run of the gate, from the config to the published reports.
package job

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
)

// Options says what to run, and what to compare it with.
type Options struct {
	Config   string
	Out      string
	Baseline string   // a stored result
	Base     string   // a commit that is present locally
	BaseName string   // what the reports call it; by default, Base
	Shard    string   // "I/N"
	Merge    []string // the shards' results, as paths or globs, in place of an evaluation
	// Recording applies to head alone: the base is only ever replayed.
	Recording modelcalls.Plan
	// Accepts is asked about each finding that may be accepted. It may be nil.
	Accepts func(result.Finding) bool
	// Fork means that there are no secrets, so a suite that requires them is skipped.
	Fork bool
}

type job struct {
	Options
	console *console.Console
	config  *config.Config
	result  *result.Result
	errs    diag.List
}

// Run evaluates, writes the reports and prints the short form. Whatever keeps
// it from judging is in the result, whose verdict is then Error.
func Run(ctx context.Context, c *console.Console, o Options) *result.Result {
	j := &job{Options: o, console: c, result: &result.Result{Format: result.Format}}
	j.errs.Add(j.run(ctx))
	if ctx.Err() != nil {
		return Fail(c, o, ctx.Err())
	}
	return j.publish()
}

// Fail publishes, in place of any earlier reports, that the gate could not judge.
func Fail(c *console.Console, o Options, err error) *result.Result {
	j := &job{Options: o, console: c, result: &result.Result{Format: result.Format}}
	j.errs.Add(err)
	if !errors.Is(err, context.Canceled) {
		j.errs.Add(j.clear())
	}
	return j.publish()
}

func (j *job) run(ctx context.Context) error {
	var configErr error
	j.config, configErr = suite.Load(j.Config)
	if err := j.clear(); err != nil {
		return err
	}
	if configErr == nil { // one suite's program may print another's secret
		for _, cfg := range j.config.Suites {
			mask.Environment(cfg.SecretVariables()...)
		}
	}
	missing := errors.Is(configErr, fs.ErrNotExist)
	if missing {
		configErr = diag.Place{File: j.Config}.Errorf("there is no such file; `evalgate init` writes one")
	}
	if configErr != nil && (!missing || j.Base == "") {
		return configErr
	}
	if j.Recording.Prune && j.Shard != "" {
		return errors.New("`--prune` needs every trial in one run, so it cannot be combined with `--shard`; leave one out")
	}
	if j.Shard != "" && configErr == nil {
		return j.runShard(ctx)
	}
	refs, err := j.gatherReferences(ctx)
	defer refs.close()
	switch {
	case err != nil:
		return err
	case missing:
		return j.configRemoved(refs, configErr)
	}
	var merged *result.Result
	if len(j.Merge) > 0 {
		if merged, err = j.merge(ctx); err != nil {
			return err
		}
	}
	refs.findRenamed(ctx, j.config)
	for _, cfg := range j.config.Suites {
		j.result.Suites = append(j.result.Suites, j.gateSuite(ctx, suite.Open(cfg), refs, merged))
	}
	j.result.Findings = append(j.result.Findings, refs.removals(j.config)...)
	j.result.SideBySide = sideBySide(j.result.Suites)
	return nil
}

// evaluate gives a suite's outcomes. On a fork, one that needs secrets only lists its cases.
func (j *job) evaluate(ctx context.Context, s *suite.Suite, o suite.Options) (*result.Suite, error) {
	o.Console, o.Recording = j.console, j.Recording
	unset := unsetVariables(s)
	if unset == "" {
		return s.Evaluate(ctx, o)
	}
	if !j.Fork {
		return s.Blank(), s.Place.Errorf("the suite %q requires %s, which is not set; set it, or remove it from `requires_env`", s.Name, unset)
	}
	o.ListOnly = true
	r, err := s.Evaluate(ctx, o)
	if errors.Is(err, config.ErrNoMatch) { // what the secrets would have recorded
		r, err = s.Blank(), nil
	}
	r.NotEvaluated = fmt.Sprintf("It requires %s, and a fork's pull request has no secrets.", unset)
	return r, err
}

// unsetVariables words which of the variables in `requires_env` have no value, or gives "".
func unsetVariables(s *suite.Suite) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(s.RequiresEnv), func(name string) bool { return os.Getenv(name) != "" }), " and ")
}
