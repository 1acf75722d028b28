package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Files resolves paths and globs. One that finds nothing is an error.
func Files(patterns []yamlfile.At[string], dir string) ([]string, error) {
	var paths []string
	var errs diag.List
	for _, pattern := range patterns {
		resolve := func(path string) string {
			if filepath.IsAbs(path) {
				return filepath.Clean(path)
			}
			return filepath.Join(dir, path)
		}
		written := strings.TrimSpace(pattern.Value)
		path := resolve(written)
		if _, err := os.Stat(path); err == nil {
			paths = append(paths, path)
			continue
		}
		// Only what was written is a pattern: dir may have brackets in its name.
		root, glob := doublestar.SplitPattern(filepath.ToSlash(written))
		found, err := doublestar.Glob(os.DirFS(resolve(root)), glob, doublestar.WithFilesOnly())
		if err != nil || len(found) == 0 {
			errs.Add(pattern.Place.Errorf("no file matches %q; a path is relative to this file", pattern.Value))
		}
		for _, name := range found {
			paths = append(paths, filepath.Join(resolve(root), name))
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), errs.Err()
}

// oneFile is Files for a key that takes one; it returns "" if none was named.
func oneFile(patterns []yamlfile.At[string], dir string) (string, error) {
	paths, err := Files(patterns, dir)
	switch {
	case err != nil || len(paths) == 0:
		return "", err
	case len(paths) > 1:
		return "", patterns[0].Place.Errorf("only one file is allowed here, but %s and %s both match; give each a suite of its own", paths[0], paths[1])
	}
	return paths[0], nil
}
