package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/job"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/githubrunner"
)

// step is one run of the Action.
type step struct {
	inputs
	runner *githubrunner.Runner
	api    githubapi.Client
	event  event
}

// Action runs the gate as action.yml describes. It publishes whatever happened, and only then returns the exit status.
func Action(ctx context.Context, c *console.Console) int {
	s := step{runner: githubrunner.New(c)}
	token, tokenErr := s.runner.Token()
	s.api = githubapi.ForWorkflow(token)
	var inputErr, eventErr, dirErr error
	s.inputs, inputErr = readInputs(s.runner)
	s.event, eventErr = readEvent()
	// Label events fire on closed pull requests too. Their checkout is no longer the change, and their comment is final.
	if pr := s.event.PullRequest; pr != nil && pr.State == "closed" {
		c.Notef("Skipped: the pull request is closed.")
		s.runner.Output("verdict", "skipped")
		s.runner.Output("status", strconv.Itoa(console.Passed))
		return console.Passed
	}
	if s.post != "" && inputErr == nil {
		return Comment(ctx, c, token, s.post, s.Commenting)
	}
	if err := os.Chdir(s.dir); err != nil {
		dirErr = fmt.Errorf("the input `working-directory`: %w", diag.File(s.dir, err))
	}

	trustCheckout()

	// Lazy, since most runs have nothing to accept.
	accepted := sync.OnceValue(func() acceptance { return findAcceptance(ctx, s.runner, s.api, s.event, s.Commenting) })
	options := job.Options{
		Config: s.config, Out: s.out, Shard: s.shard, Merge: s.merge, Fork: s.event.fork(), Recording: s.recording,
		Accepts: func(f result.Finding) bool { return slices.Contains(accepted().covered, f.ID) },
	}
	var b base
	err := errors.Join(tokenErr, inputErr, eventErr, dirErr)
	if err == nil && s.shard == "" {
		b, err = findBase(ctx, s.api, s.event, cmp.Or(s.base, s.queuedPushBase(ctx)))
		options.Base, options.BaseName, options.Baseline = b.commit, b.branch, s.baseline
	}
	var res *result.Result
	if err != nil {
		res = job.Fail(c, options, err)
	} else {
		res = job.Run(ctx, c, options)
	}

	s.publish(ctx, res, b, accepted)
	if s.reportOnly && res.Verdict == result.Failed {
		return console.Passed
	}
	return res.Verdict.Status()
}

func (s step) publish(ctx context.Context, res *result.Result, b base, accepted func() acceptance) {
	outputResult(s.runner, res)
	outputPaths(s.runner, s.out)
	if res.Verdict == result.Partial {
		return
	}
	level, remark, footer := githubrunner.Error, "", ""
	listed := s.Label != none && len(acceptable(res)) > 0
	if listed && s.event.PullRequest != nil {
		footer = s.advice(res, accepted().labelled, accepted().covered)
	}
	if s.reportOnly && res.Verdict == result.Failed {
		level, remark = githubrunner.Warning, "report only: this does not fail the job"
		footer += "\n<sub>" + remark + "</sub>\n"
	}
	trend := s.trend(ctx, res, b)
	writeSummary(s.runner, res, trend+footer)
	// The merging job reports a shard's error, and a cancelled run has no result.
	if s.event.PullRequest != nil && s.shard == "" && ctx.Err() == nil && !s.comment(ctx, res, trend, remark) && listed {
		s.runner.Annotate(s.findingsNotice(res))
	}
	annotateResult(ctx, s.runner, res, level)
}

// comment reports whether it wrote one.
func (s step) comment(ctx context.Context, res *result.Result, trend, remark string) bool {
	if s.Mode == never {
		return false
	}
	pr := s.event.PullRequest
	run, _ := strconv.ParseInt(os.Getenv("GITHUB_RUN_ID"), 10, 64)
	address, err := thread{s.api, s.Commenting, pr.Number}.post(ctx, draft{res, pr.Head.SHA, run, trend, remark})
	switch {
	case errors.Is(err, errSuperseded):
		s.runner.Notef("no comment: %v", err)
	case githubapi.Refused(err) && s.event.fork():
		s.runner.Notef("no comment: the token of this pull request is read-only. The verdict is in the job's summary, and a `workflow_run` job can post it.")
	case githubapi.Refused(err):
		s.runner.Warnf("cannot comment: %v; give the job the permission `pull-requests: write`, or set the input `comment: never`", err)
	case err != nil:
		s.runner.Warnf("cannot comment: %v", err)
	case address != "":
		s.runner.Output("comment-url", address)
		return true
	}
	return false
}
