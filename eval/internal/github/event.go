package github

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/githubapi"
)

// event is what started the workflow.
type event struct {
	Name string `json:"-"`

	Repository  repository   `json:"repository"`
	PullRequest *pullRequest `json:"pull_request"`
	MergeGroup  *mergeGroup  `json:"merge_group"`
	WorkflowRun *workflowRun `json:"workflow_run"`

	// Of a push.
	Ref     string `json:"ref"`
	Before  string `json:"before"`
	After   string `json:"after"`
	Commits []struct {
		ID string `json:"id"`
	} `json:"commits"`
}

type repository struct {
	FullName      string `json:"full_name"`
	DefaultBranch string `json:"default_branch"`
}

type pullRequest struct {
	State       string            `json:"state"`
	Number      int               `json:"number"`
	Head        branch            `json:"head"`
	Base        branch            `json:"base"`
	MergedAt    string            `json:"merged_at"`
	MergeCommit string            `json:"merge_commit_sha"`
	Labels      []githubapi.Label `json:"labels"`
}

type branch struct {
	Ref  string     `json:"ref"`
	SHA  string     `json:"sha"`
	Repo repository `json:"repo"` // empty once a fork is deleted
}

type mergeGroup struct {
	HeadRef string `json:"head_ref"`
	BaseRef string `json:"base_ref"`
	BaseSHA string `json:"base_sha"`
}

type workflowRun struct {
	ID             int64      `json:"id"`
	Event          string     `json:"event"`
	Conclusion     string     `json:"conclusion"`
	HeadSHA        string     `json:"head_sha"`
	HeadBranch     string     `json:"head_branch"`
	HeadRepository repository `json:"head_repository"`
}

func readEvent() (event, error) {
	e := event{Name: os.Getenv("GITHUB_EVENT_NAME")}
	path := os.Getenv("GITHUB_EVENT_PATH")
	if path == "" {
		return e, nil
	}
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &e)
	}
	if err != nil {
		return event{}, diag.File(path, err)
	}
	return e, nil
}

// Fork reports whether this is a workflow run from which GitHub withholds the
// secrets: that of a pull request from a fork, or one that Dependabot started.
func Fork() bool {
	e, err := readEvent()
	return err == nil && e.fork()
}

func (e event) fork() bool {
	if e.PullRequest == nil {
		return e.Name == "push" && byDependabot()
	}
	if e.Name == "pull_request_target" {
		return false
	}
	return byDependabot() || !strings.EqualFold(e.PullRequest.Head.Repo.FullName, e.PullRequest.Base.Repo.FullName)
}

func byDependabot() bool { return os.Getenv("GITHUB_ACTOR") == "dependabot[bot]" }

func branchName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// short abbreviates a commit's name as GitHub does.
func short(sha string) string { return sha[:min(7, len(sha))] }
