package eval

import (
	"context"
	"os"

	"github.com/evalgate/evalgate/eval/internal/github"
	"github.com/evalgate/evalgate/internal/console"
)

// actionCommand takes its inputs from the environment, as action.yml sets it, and the token from standard input.
type actionCommand struct{}

func (actionCommand) Run(ctx context.Context, c *console.Console) error {
	return console.Exit(github.Action(ctx, c))
}

type commentCommand struct {
	Results string `arg:"" help:"The results.json that the pull request's run uploaded."`
	Mode    string `default:"always" enum:"always,on-failure" help:"When to comment: always or on-failure."`
	Key     string `help:"The comment-key input of the job that wrote the results."`
	Label   string `default:"evalgate:accept" help:"The label that accepts changes, or none."`
}

func (m *commentCommand) Help() string {
	return `For a workflow_run job, with a token that may write in GITHUB_TOKEN. The pull
request is found from the event; nothing in the file is trusted. The exit status
is 0 whatever the verdict, and 2 if it could not be posted.

Example:

  evalgate comment "$RUNNER_TEMP/evalgate/results.json"`
}

func (m *commentCommand) Run(ctx context.Context, c *console.Console) error {
	how := github.Commenting{Mode: m.Mode, Key: m.Key, Label: m.Label}
	return console.Exit(github.Comment(ctx, c, os.Getenv("GITHUB_TOKEN"), m.Results, how))
}
