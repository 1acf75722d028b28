package check

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/glob"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Files resolves paths and globs. One that finds nothing is an error.
func Files(patterns []yamlfile.At[string], dir string) ([]string, error) {
	var paths []string
	var errs diag.List
	for _, pattern := range patterns {
		found := glob.Files(dir, strings.TrimSpace(pattern.Value))
		if len(found) == 0 {
			errs.Add(pattern.Place.Errorf("no file matches %q; a path is relative to this file", pattern.Value))
		}
		paths = append(paths, found...)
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
