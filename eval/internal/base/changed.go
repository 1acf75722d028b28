package base

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evalgate/evalgate/internal/git"
)

// Changed lists the files that were added, edited or deleted since the commit, among those that the
// paths, folders and globs name. It gives paths in the work tree. Line ends and what git ignores do not count.
func (t *Tree) Changed(ctx context.Context, dir string, patterns []string) ([]string, error) {
	had, err := t.git(ctx, "ls-files", "-z", "--stage", "--full-name", "--", ":/")
	if err != nil {
		return nil, err
	}
	has, err := git.Repo{Dir: t.repo}.Run(ctx, "ls-files", "-z", "--stage", "--others", "--exclude-standard")
	if err != nil {
		return nil, err
	}
	before, after := entries(had), entries(has)
	all := maps.Clone(before)
	maps.Copy(all, after)
	named := t.matcher(dir, patterns)
	var changed []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		const submodule = "160000 "
		switch path := filepath.Join(t.repo, name); {
		case strings.HasPrefix(all[name], submodule):
			if before[name] != after[name] && named(name, true) {
				changed = append(changed, path)
			}
		case named(name, false) && !sameText(filepath.Join(t.root, name), path):
			changed = append(changed, path)
		}
	}
	return changed, nil
}

// entries maps each name in the output of ls-files --stage to its mode and hash, which an untracked file lacks.
func entries(listing string) map[string]string {
	byName := map[string]string{}
	for line := range strings.SplitSeq(strings.TrimSuffix(listing, "\x00"), "\x00") {
		if entry, name, staged := strings.Cut(line, "\t"); staged {
			byName[name] = entry
		} else if line != "" {
			byName[line] = ""
		}
	}
	return byName
}

// matcher tests a name as git has it. A folder also matches the patterns that lead into it.
func (t *Tree) matcher(dir string, patterns []string) func(name string, isFolder bool) bool {
	var roots, globs []string
	for _, pattern := range patterns {
		root, glob := strings.TrimSpace(pattern), "**"
		if _, err := os.Stat(filepath.Join(dir, root)); err != nil {
			root, glob = doublestar.SplitPattern(filepath.ToSlash(root))
		}
		if !filepath.IsAbs(root) {
			root = filepath.Join(dir, root)
		}
		existing, rest := existingFolder(root)
		if root = filepath.Join(existing, rest); glob == "**" {
			if target, err := filepath.EvalSymlinks(root); err == nil {
				root = target
			}
		}
		roots, globs = append(roots, filepath.ToSlash(root)), append(globs, glob)
	}
	repo := filepath.ToSlash(t.repo) + "/"
	return func(name string, isFolder bool) bool {
		for i, root := range roots {
			rest, below := strings.CutPrefix(repo+name, root+"/")
			if repo+name == root || below && (isFolder || doublestar.MatchUnvalidated(globs[i], rest) || strings.HasPrefix(rest, globs[i]+"/")) ||
				isFolder && strings.HasPrefix(root, repo+name+"/") {
				return true
			}
		}
		return false
	}
}

func sameText(a, b string) bool {
	read := func(path string) ([]byte, bool) {
		content, err := os.ReadFile(path)
		return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), err == nil
	}
	first, had := read(a)
	second, has := read(b)
	return had == has && bytes.Equal(first, second)
}
