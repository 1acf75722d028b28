// Package eval is the gate: it grades a classifier or an agent, and compares the result
// with a baseline. Its interface is the command line, evalgate.yaml and results.json.
package eval

import (
	"cmp"
	"context"
	"fmt"

	"github.com/evalgate/evalgate/eval/internal/github"
	"github.com/evalgate/evalgate/eval/internal/job"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
)

// Commands is the gate's part of a command line, for cmd/eval and cmd/evalgate to embed.
type Commands struct {
	Run      runCommand      `cmd:"" help:"Run the gate, and write the reports."`
	Baseline baselineCommand `cmd:"" help:"Refresh the committed baseline."`
	Merge    mergeCommand    `cmd:"" help:"Merge the shards' results, and run the gate on them."`
	History  historyCommand  `cmd:"" help:"Show how the metrics moved over the last commits."`
	Comment  commentCommand  `cmd:"" help:"Post a fork's results on its pull request."`
	Action   actionCommand   `cmd:"" hidden:""`
}

type gateFlags struct {
	Config        string  `default:"evalgate.yaml" placeholder:"FILE" help:"The config (default: evalgate.yaml)."`
	Out           string  `default:"reports" placeholder:"DIR" help:"Where to write the reports (default: reports)."`
	Base          *string `placeholder:"REF" help:"Compare with this commit."`
	Baseline      *string `placeholder:"FILE" help:"Compare with an earlier results.json."`
	AcceptChanges bool    `help:"Accept regressions and changes to the tests. Floors, ceilings and errors still hold."`
}

// gate runs the job, or one shard of it, or the merge of shards.
func (f gateFlags) gate(ctx context.Context, c *console.Console, o job.Options, shard *string) error {
	// An unset shell variable must not switch the comparison off.
	var errs diag.List
	given := func(flag string, value *string) string {
		if value == nil {
			return ""
		}
		if *value == "" {
			errs.Add(fmt.Errorf("%s is empty; give it a value, or leave it out", flag))
		}
		return *value
	}
	o.Config, o.Out, o.Fork = f.Config, cmp.Or(f.Out, "."), github.Fork()
	o.Base, o.Baseline, o.Shard = given("--base", f.Base), given("--baseline", f.Baseline), given("--shard", shard)
	o.Accepts = func(result.Finding) bool { return f.AcceptChanges }
	if err := errs.Err(); err != nil {
		return exit(job.Fail(c, o, err))
	}
	return exit(job.Run(ctx, c, o))
}

func exit(r *result.Result) error {
	if status := r.Verdict.Status(); status != console.Passed {
		return console.Exit(status)
	}
	return nil
}

type runCommand struct {
	Flags gateFlags `embed:""`
	Shard *string   `placeholder:"I/N" help:"Evaluate only part I of N, and leave the verdict to 'evalgate merge'."`

	Record    bool `help:"Send an agent's unrecorded model calls to the provider, and store them."`
	RecordAll bool `help:"Record all of an agent's model calls again."`
	Prune     bool `help:"Delete the recorded model calls that the run did not use."`
}

func (r *runCommand) Help() string {
	return `Exit status: 0 passed, 1 the gate failed, 2 could not evaluate.

Examples:

  evalgate run
  evalgate run --base origin/main
  evalgate run --record --prune
  evalgate run --baseline main/results.json --out reports`
}

func (r *runCommand) Run(ctx context.Context, c *console.Console) error {
	plan := modelcalls.Plan{Prune: r.Prune}
	if r.RecordAll {
		plan.Mode = modelcalls.RecordAll
	} else if r.Record {
		plan.Mode = modelcalls.Record
	}
	return r.Flags.gate(ctx, c, job.Options{Recording: plan}, r.Shard)
}

type mergeCommand struct {
	Flags   gateFlags `embed:""`
	Results []string  `arg:"" help:"Each shard's results.json, as files, globs or folders."`
}

func (m *mergeCommand) Help() string {
	return `Example:

  evalgate run --shard 1/2 --out shards/1
  evalgate run --shard 2/2 --out shards/2
  evalgate merge --base origin/main shards/*/results.json`
}

func (m *mergeCommand) Run(ctx context.Context, c *console.Console) error {
	return m.Flags.gate(ctx, c, job.Options{Merge: m.Results}, nil)
}

type baselineCommand struct {
	Config string `default:"evalgate.yaml" placeholder:"FILE" help:"The config, which names the baseline (default: evalgate.yaml)."`
	From   string `placeholder:"FILE" help:"Take the results from a results.json instead of evaluating."`
}

func (b *baselineCommand) Help() string {
	return `Examples:

  evalgate baseline
  evalgate baseline --from reports/results.json`
}

func (b *baselineCommand) Run(ctx context.Context, c *console.Console) error {
	return job.Refresh(ctx, c, b.Config, b.From)
}
