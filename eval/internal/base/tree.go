// Package base checks out the commit that a change is compared with. It writes
// nothing in the user's work tree, index, stash or refs.
package base

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/internal/git"
)

// Tree is a commit's files, in a temporary folder.
type Tree struct {
	Commit string
	root   string // of the copy
	repo   string // the user's work tree
	temp   string
}

// Checkout copies out the commit that ref names, in the repository that holds path.
func Checkout(ctx context.Context, path, ref string) (*Tree, error) {
	dir, _ := existingFolder(path)
	top, err := git.Repo{Dir: dir}.Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return nil, fmt.Errorf("`--base` needs a git repository: %w", err)
	}
	t := &Tree{}
	if t.repo, err = filepath.EvalSymlinks(top); err != nil {
		return nil, err
	}
	if t.Commit = (git.Repo{Dir: t.repo}).Commit(ctx, ref); t.Commit == "" {
		return nil, errors.Join(ctx.Err(), fmt.Errorf("`--base`: %q is not a commit in this repository; check the name, or in a shallow clone fetch it first", ref))
	}
	if t.temp, err = os.MkdirTemp("", "evalgate-base-"); err != nil {
		return nil, err
	}
	if err := t.fill(ctx); err != nil {
		t.Close()
		return nil, errors.Join(ctx.Err(), fmt.Errorf("`--base`: cannot check out %s: %w", ref, err))
	}
	return t, nil
}

func (t *Tree) fill(ctx context.Context) error {
	temp, err := filepath.EvalSymlinks(t.temp)
	if err != nil {
		return err
	}
	t.root = filepath.Join(temp, "tree")
	if err := os.Mkdir(t.root, 0o700); err != nil {
		return err
	}
	if _, err := t.git(ctx, "read-tree", t.Commit); err != nil {
		return err
	}
	_, err = t.git(ctx, "checkout-index", "--all", "--force", "--index")
	return err
}

// Move makes the copy that of another commit, and rewrites only the files that differ.
// It returns where a file of the copy is then, following a rename.
func (t *Tree) Move(ctx context.Context, commit, path string) (string, error) {
	from, held := t.Commit, t.Holds(path)
	if _, err := t.git(ctx, "read-tree", "--reset", "-u", "--no-recurse-submodules", commit); err != nil {
		return "", fmt.Errorf("cannot check out %s: %w", commit, err)
	}
	if t.Commit = commit; !held || t.Holds(path) {
		return path, nil
	}
	renames, err := t.git(ctx, "diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", from, commit)
	for fields := strings.Split(renames, "\x00"); len(fields) >= 3; fields = fields[3:] {
		if filepath.Join(t.root, fields[1]) == path {
			return filepath.Join(t.root, fields[2]), nil
		}
	}
	return path, err
}

// Close removes the copy.
func (t *Tree) Close() { _ = os.RemoveAll(t.temp) }

// git runs on the copy, with an index of its own and none of the user's hooks.
func (t *Tree) git(ctx context.Context, args ...string) (string, error) {
	options := []string{"--work-tree", t.root}
	for _, setting := range []string{"core.sparseCheckout=false", "core.splitIndex=false", "core.fsmonitor=", "core.hooksPath=" + filepath.Join(t.temp, "none")} {
		options = append(options, "-c", setting)
	}
	return git.Repo{Dir: t.repo, Env: []string{"GIT_INDEX_FILE=" + filepath.Join(t.temp, "index")}}.Run(ctx, append(options, args...)...)
}

// existingFolder splits a path into its deepest folder that exists, links resolved, and the rest.
func existingFolder(path string) (dir, rest string) {
	dir, _ = filepath.Abs(path) // without a working directory, git fails with the reason
	for {
		dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			return resolved, rest
		}
		if dir == filepath.Dir(dir) {
			return dir, rest
		}
	}
}

// Twin returns the commit's copy of a file of the work tree, or "" if it has none.
func (t *Tree) Twin(path string) string {
	dir, rest := existingFolder(path)
	relative, err := filepath.Rel(t.repo, filepath.Join(dir, rest))
	if twin := filepath.Join(t.root, relative); err == nil && t.Holds(twin) {
		return twin
	}
	return ""
}

// Holds reports whether a path is a file of the commit. A link that leads out of the copy is not.
func (t *Tree) Holds(path string) bool {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	relative, err := filepath.Rel(t.root, resolved)
	return err == nil && filepath.IsLocal(relative)
}

// Plain removes the temporary folder from the paths in a message.
func (t *Tree) Plain(message string) string {
	return strings.NewReplacer(t.root+string(filepath.Separator), "", filepath.ToSlash(t.root)+"/", "").Replace(message)
}

// Name gives a path in the work tree as git names it.
func (t *Tree) Name(path string) string {
	return filepath.ToSlash(strings.TrimPrefix(path, t.repo+string(filepath.Separator)))
}

// DeletedYAML lists the commit's YAML files that the work tree no longer has, as paths in the copy.
func (t *Tree) DeletedYAML(ctx context.Context) ([]string, error) {
	had, err := t.git(ctx, "ls-files", "-z", "--full-name", "--", ":/*.yaml", ":/*.yml")
	if err != nil {
		return nil, err
	}
	// A sparse checkout marks with S the files that it leaves out.
	has, err := git.Repo{Dir: t.repo}.Run(ctx, "ls-files", "-z", "-t", "--", "*.yaml", "*.yml")
	if err != nil {
		return nil, err
	}
	var deleted []string
	for name := range strings.SplitSeq(had, "\x00") {
		if _, err := os.Lstat(filepath.Join(t.repo, name)); err != nil && !strings.Contains("\x00"+has, "\x00S "+name+"\x00") {
			deleted = append(deleted, filepath.Join(t.root, name))
		}
	}
	return deleted, nil
}
