package github

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/githubrunner"
)

const maxResults = 256 << 20

// Comment posts the results.json of the run that started this workflow_run job, and returns the exit status.
// The file is untrusted: its text is escaped, and it has no say in where the comment goes.
func Comment(ctx context.Context, c *console.Console, token, path string, how Commenting) int {
	r := githubrunner.New(c)
	if err := postResults(ctx, r, githubapi.ForWorkflow(token), path, how); err != nil {
		r.Annotate(githubrunner.Annotation{Level: githubrunner.Error, Title: "evalgate could not comment", Message: err.Error()})
		return console.CannotJudge
	}
	return console.Passed
}

func postResults(ctx context.Context, r *githubrunner.Runner, a githubapi.Client, path string, how Commenting) (err error) {
	e, err := readEvent()
	if err != nil {
		return err
	}
	run := e.WorkflowRun
	if run == nil {
		return errors.New("posting a results.json needs a `workflow_run` event to find its pull request; use the recipe fork-comment.yml")
	}
	if run.Event != "pull_request" || how.Mode == never {
		r.Notef("no comment: the run was not for a pull request, or `comment` is `never`")
		return nil
	}
	res, err := readUntrusted(path)
	if err != nil {
		return err
	}
	number, err := pullRequestOf(ctx, a, run)
	if err != nil {
		return err
	}
	if number == 0 {
		r.Notef("no comment: no open pull request is at %s any more", short(run.HeadSHA))
		return nil
	}
	remark := "as reported by the pull request's own run"
	if res.Passed && run.Conclusion != "success" {
		remark += ", **which did not succeed**"
	}
	// Renderers rely on the figures of a result agreeing with each other, and these may not.
	defer func() {
		if recover() != nil {
			err = diag.File(path, errors.New("its figures are inconsistent; post the results.json that evalgate wrote, unedited"))
		}
	}()
	address, err := thread{a, how, number}.post(ctx, draft{res, run.HeadSHA, run.ID, "", remark})
	if githubapi.Refused(err) {
		return fmt.Errorf("%w; give the job the permission `pull-requests: write`", err)
	}
	if address != "" {
		r.Output("comment-url", address)
		r.Notef("commented: %s", address)
	}
	return err
}

func readUntrusted(path string) (*result.Result, error) {
	info, err := os.Lstat(path)
	switch {
	case err != nil:
		return nil, diag.File(path, err)
	case !info.Mode().IsRegular():
		return nil, diag.File(path, errors.New("not a regular file; give the path of a results.json"))
	case info.Size() > maxResults:
		return nil, diag.File(path, fmt.Errorf("larger than %d MiB, too large to post; read the verdict in the summary of the job that wrote it", maxResults>>20))
	}
	res, err := result.ReadSummary(path)
	if err != nil {
		return nil, err
	}
	if !slices.Contains([]result.Verdict{result.Passed, result.Failed, result.Error}, res.Verdict) || res.Passed != (res.Verdict == result.Passed) {
		return nil, diag.File(path, errors.New("has no verdict; post the results.json of a whole run, not a shard's or a baseline"))
	}
	return res, nil
}

// pullRequestOf finds the open pull request that is still at the run's commit, or 0. For a fork the event names none.
func pullRequestOf(ctx context.Context, a githubapi.Client, run *workflowRun) (int, error) {
	owner, _, _ := strings.Cut(run.HeadRepository.FullName, "/")
	pulls, err := githubapi.List[pullRequest](ctx, a, "/pulls?state=open&head="+url.QueryEscape(owner+":"+run.HeadBranch), "")
	if err != nil {
		return 0, err
	}
	pulls = slices.DeleteFunc(pulls, func(pr pullRequest) bool {
		return pr.Head.SHA != run.HeadSHA || pr.Head.Ref != run.HeadBranch || pr.Head.Repo.FullName != run.HeadRepository.FullName
	})
	switch len(pulls) {
	case 0:
		return 0, nil
	case 1:
		return pulls[0].Number, nil
	}
	return 0, fmt.Errorf("%d pull requests are open from %s, and the event does not say which this run evaluated; close all but one", len(pulls), run.HeadBranch)
}
