package github

import (
	"context"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/githubapi"
)

// maxCommits is how many of a push's last commits are traced to their pull requests.
const maxCommits = 100

// pullRequests lists the pull requests whose changes an event brings. With an error it may list some.
func pullRequests(ctx context.Context, a githubapi.Client, e event) ([]int, error) {
	switch {
	case e.PullRequest != nil:
		return []int{e.PullRequest.Number}, nil
	case e.MergeGroup != nil:
		return queued(ctx, a, e.MergeGroup)
	case e.Name == "push":
		pulls, err := pushed(ctx, a, e)
		var numbers []int
		for _, pr := range pulls {
			numbers = append(numbers, pr.Number)
		}
		return numbers, err
	}
	return nil, nil
}

// queued follows the queue's branches, each named pr-NUMBER-PARENT, from the group's head down to its base.
func queued(ctx context.Context, a githubapi.Client, group *mergeGroup) ([]int, error) {
	type reference struct {
		Ref    string
		Object struct{ SHA string }
	}
	var numbers []int
	var queue []reference
	for ref := group.HeadRef; ; {
		cut := strings.LastIndex(ref, "/pr-")
		if cut < 0 {
			return numbers, nil
		}
		digits, parent, _ := strings.Cut(ref[cut+len("/pr-"):], "-")
		number, _ := strconv.Atoi(digits)
		if number < 1 || slices.Contains(numbers, number) {
			return numbers, nil
		}
		if numbers = append(numbers, number); parent == group.BaseSHA {
			return numbers, nil
		}
		if queue == nil {
			prefix := "heads/" + branchName(ref[:cut+1])
			if err := a.Call(ctx, http.MethodGet, "/git/matching-refs/"+escapeRef(prefix), nil, &queue); err != nil {
				return numbers, err
			}
		}
		ref = ""
		if i := slices.IndexFunc(queue, func(r reference) bool { return r.Object.SHA == parent }); i >= 0 {
			ref = queue[i].Ref
		}
	}
}

// pushed lists a push's pull requests, newest first. It asks GitHub rather than commit messages, which anyone can write.
func pushed(ctx context.Context, a githubapi.Client, e event) ([]pullRequest, error) {
	commits := []string{e.After}
	for _, c := range slices.Backward(e.Commits) {
		if c.ID != e.After && len(commits) < maxCommits {
			commits = append(commits, c.ID)
		}
	}
	var found []pullRequest
	for _, commit := range commits {
		pulls, err := githubapi.List[pullRequest](ctx, a, "/commits/"+commit+"/pulls", "")
		if err != nil {
			return found, err
		}
		for _, pr := range pulls {
			mergedHere := pr.MergedAt != "" && pr.Base.Ref == branchName(e.Ref)
			openFromHere := pr.Head.SHA == e.After && pr.Head.Ref == branchName(e.Ref) && strings.EqualFold(pr.Head.Repo.FullName, a.Repository)
			if (mergedHere || openFromHere) && !slices.ContainsFunc(found, func(p pullRequest) bool { return p.Number == pr.Number }) {
				found = append(found, pr)
			}
		}
	}
	return found, nil
}
