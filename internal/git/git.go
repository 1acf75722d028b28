// Package git runs the git command.
package git

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/text"
)

// Repo is where git runs. Its zero value is the working directory.
type Repo struct {
	Dir string
	Env []string // added to the environment
}

// Run runs git in the working directory.
func Run(ctx context.Context, args ...string) (string, error) { return Repo{}.Run(ctx, args...) }

// Run returns git's output without its last line break. The error is git's own message, on one line.
// Git never asks for a password.
func (r Repo) Run(ctx context.Context, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stderr = r.Dir, &stderr
	cmd.Env = append(append(os.Environ(), "GIT_TERMINAL_PROMPT=0", "GCM_INTERACTIVE=never"), r.Env...)
	cmd.WaitDelay = time.Second // a filter such as LFS's may outlive an interrupted git
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) { // git succeeded, and left a helper running
		err = nil
	}
	if message := text.OneLine(stderr.String()); err != nil && message != "" {
		err = errors.New(message)
	}
	return strings.TrimSuffix(string(out), "\n"), err
}

// Commit resolves a branch, tag or hash to a commit that the repository has, or to "".
func (r Repo) Commit(ctx context.Context, name string) string {
	sha, _ := r.Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", name+"^{commit}")
	return sha
}
