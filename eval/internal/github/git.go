package github

import (
	"cmp"
	"context"
	"encoding/base64"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/git"
)

// parents reads the commit itself, since a shallow checkout hides its parents from rev-parse.
func parents(ctx context.Context, commit string) []string {
	object, _ := git.Run(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	var shas []string
	for line := range strings.SplitSeq(header, "\n") {
		if sha, ok := strings.CutPrefix(line, "parent "); ok {
			shas = append(shas, sha)
		}
	}
	return shas
}

// checkedOut reports whether HEAD is the commit, or was made on top of it by an earlier step.
func checkedOut(ctx context.Context, commit string) bool {
	_, err := git.Run(ctx, "merge-base", "--is-ancestor", "--end-of-options", commit, "HEAD")
	return err == nil
}

func shallow(ctx context.Context) bool {
	answer, _ := git.Run(ctx, "rev-parse", "--is-shallow-repository")
	return answer == "true"
}

// fetch resolves a commit, branch or tag, and fetches it if the checkout lacks it.
func fetch(ctx context.Context, name, token string) (string, error) {
	if sha := cmp.Or(git.Repo{}.Commit(ctx, name), git.Repo{}.Commit(ctx, "origin/"+name)); sha != "" {
		return sha, nil
	}
	args := []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules"}
	if shallow(ctx) { // a depth would cut a full history short for the steps that follow
		args = append(args, "--depth=1")
	}
	args = append(args, "--end-of-options", "origin", strings.TrimPrefix(name, "origin/"))
	_, err := git.Run(ctx, args...)
	if server := os.Getenv("GITHUB_SERVER_URL"); err != nil && token != "" && server != "" {
		_, err = git.Repo{Env: credentials(server, token)}.Run(ctx, args...)
	}
	if err != nil {
		return "", fmt.Errorf("cannot fetch the base %s: %w; check that it exists, and that the job has the permission `contents: read`", name, err)
	}
	return git.Run(ctx, "rev-parse", "--verify", "FETCH_HEAD^{commit}")
}

// credentials is the environment in which git sends the token, to that server
// alone. It then appears on no command line and in no file.
func credentials(server, token string) []string {
	header := "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token))
	// The empty value drops a header that the checkout left behind: GitHub refuses two.
	return gitConfig("http."+strings.TrimSuffix(server, "/")+"/.extraheader", "", header)
}

// trustCheckout lets git work in a container job, where the checkout belongs to another user.
func trustCheckout() {
	here, _ := os.Getwd()
	workspace := cmp.Or(os.Getenv("GITHUB_WORKSPACE"), here)
	for _, entry := range gitConfig("safe.directory", here, workspace, workspace+"/*") {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
}

// gitConfig is the environment that adds values to git's configuration.
func gitConfig(key string, values ...string) (env []string) {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for _, value := range values {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
		n++
	}
	return append(env, "GIT_CONFIG_COUNT="+strconv.Itoa(n))
}
