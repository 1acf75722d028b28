package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/evalgate/evalgate/internal/git"
	"github.com/evalgate/evalgate/internal/githubapi"
)

// base is what to compare with. Its zero value means nothing.
type base struct {
	commit string
	branch string // its name in reports
}

// findBase finds the base that the input or else the event names, and fetches it.
func findBase(ctx context.Context, a githubapi.Client, e event, input string) (base, error) {
	if e.Name == "pull_request_target" && e.PullRequest != nil && mergeParent(ctx, e) == "" && !checkedOut(ctx, e.PullRequest.Head.SHA) {
		return base{}, errors.New("on `pull_request_target` the checkout holds the base, not the change, so any change would pass; run on `pull_request`, and comment on forks from a `workflow_run` job")
	}
	if input == none {
		return base{}, nil
	}
	find := baseFinder(e, input)
	if find == nil {
		return base{}, nil
	}
	if _, err := git.Run(ctx, "rev-parse", "--verify", "HEAD"); err != nil {
		return base{}, fmt.Errorf("there is no git checkout (%w); run `actions/checkout` first, or set the input `base: none`", err)
	}
	b, err := find(ctx, a, e)
	if err == nil && b.commit != "" {
		b.commit, err = fetch(ctx, b.commit, a.Token)
	}
	return b, err
}

func baseFinder(e event, input string) func(context.Context, githubapi.Client, event) (base, error) {
	switch {
	case !noCommit(input):
		return func(context.Context, githubapi.Client, event) (base, error) { return base{input, input}, nil }
	case e.PullRequest != nil || e.Name == "pull_request":
		return pullRequestBase
	case e.Name == "merge_group":
		return mergeGroupBase
	case e.Name == "push":
		return pushBase
	}
	return nil
}

// noCommit reports whether a name is empty, or the zeros that precede a new branch.
func noCommit(name string) bool { return strings.Trim(name, "0") == "" }

func pullRequestBase(ctx context.Context, a githubapi.Client, e event) (base, error) {
	pr := e.PullRequest
	if pr == nil {
		return base{}, errors.New("the event names no pull request; set the input `base`")
	}
	if parent := mergeParent(ctx, e); parent != "" {
		return base{parent, pr.Base.Ref}, nil
	}
	if !checkedOut(ctx, pr.Head.SHA) {
		return base{}, fmt.Errorf("the checkout is neither this pull request's merge commit nor its head %s; remove `ref` from `actions/checkout`, or set the input `base`", short(pr.Head.SHA))
	}
	// The head lacks what the base branch has gained since, and must not be blamed for that.
	target := pr.Base.Ref
	if pr.MergedAt != "" || target == "" {
		target = pr.Base.SHA
	}
	return mergeBaseOf(ctx, a, target, pr.Head.SHA)
}

// mergeParent returns the first parent of the pull request's merge commit, if that is checked out.
// The event's base.sha may be older.
func mergeParent(ctx context.Context, e event) string {
	head := e.PullRequest.Head.SHA
	if p := parents(ctx, "HEAD"); len(p) == 2 && p[1] == head {
		return p[0]
	}
	if merge := os.Getenv("GITHUB_SHA"); e.Name != "pull_request_target" && merge != head && checkedOut(ctx, merge) {
		if p := parents(ctx, merge); len(p) == 2 {
			return p[0]
		}
	}
	return ""
}

func mergeGroupBase(_ context.Context, _ githubapi.Client, e event) (base, error) {
	if e.MergeGroup == nil || e.MergeGroup.BaseSHA == "" {
		return base{}, errors.New("the event names no merge group; set the input `base`")
	}
	return base{e.MergeGroup.BaseSHA, branchName(e.MergeGroup.BaseRef)}, nil
}

// pushBase is the previous commit of the default or a protected branch. Other branches are
// compared with their merge base with the default one, or a second push would hide the first.
func pushBase(ctx context.Context, a githubapi.Client, e event) (base, error) {
	trunk, pushed := e.Repository.DefaultBranch, branchName(e.Ref)
	onTrunk := trunk == "" || pushed == trunk
	switch {
	case strings.HasPrefix(e.Ref, "refs/tags/"), onTrunk && noCommit(e.Before):
		return base{}, nil
	case onTrunk, os.Getenv("GITHUB_REF_PROTECTED") == "true" && !noCommit(e.Before):
		return base{e.Before, pushed}, nil
	}
	return mergeBaseOf(ctx, a, trunk, cmp.Or(e.After, os.Getenv("GITHUB_SHA")))
}

func mergeBaseOf(ctx context.Context, a githubapi.Client, target, head string) (base, error) {
	if !shallow(ctx) {
		if sha, err := git.Run(ctx, "merge-base", "--end-of-options", "origin/"+target, head); err == nil {
			return base{sha, target}, nil
		}
	}
	// A shallow checkout lacks the merge base, so ask GitHub.
	var reply struct {
		Commit struct{ SHA string } `json:"merge_base_commit"`
	}
	err := a.Call(ctx, http.MethodGet, "/compare/"+escapeRef(target)+"..."+escapeRef(head)+"?per_page=1", nil, &reply)
	if err == nil && reply.Commit.SHA == "" {
		err = errors.New("they have no common commit")
	}
	if err != nil {
		return base{}, fmt.Errorf("cannot find the merge base of %s and %s: %w; set the input `base`", short(head), target, err)
	}
	return base{reply.Commit.SHA, target}, nil
}

func escapeRef(ref string) string { return strings.ReplaceAll(url.PathEscape(ref), "%2F", "/") }
