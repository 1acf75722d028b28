// Package glob finds the files that a user's path or pattern names.
package glob

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"
)

// Files returns the path if it exists, and otherwise the files that it matches, sorted. A malformed pattern matches none.
// A relative pattern starts at dir, which is never read as a pattern: it may have brackets in its name.
func Files(dir, pattern string) []string {
	resolve := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(dir, path)
	}
	if _, err := os.Stat(resolve(pattern)); err == nil {
		return []string{resolve(pattern)}
	}
	root, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	matches, _ := doublestar.Glob(os.DirFS(resolve(root)), rest, doublestar.WithFilesOnly())
	for i, name := range matches {
		matches[i] = filepath.Join(resolve(root), name)
	}
	slices.Sort(matches)
	return matches
}
