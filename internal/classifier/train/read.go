package train

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evalgate/evalgate/engine/classify/corpus"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
)

// Files expands paths and globs, and lists each file once.
func Files(patterns []string) ([]string, error) {
	var files []string
	var errs diag.List
	for _, pattern := range patterns {
		matches := []string{filepath.Clean(pattern)}
		if _, err := os.Stat(pattern); err != nil {
			if matches, _ = doublestar.FilepathGlob(pattern, doublestar.WithFilesOnly()); len(matches) == 0 {
				errs.Add(diag.Place{File: pattern}.Errorf("no file has this name or matches it"))
			}
		}
		files = append(files, matches...)
	}
	slices.Sort(files)
	return slices.Compact(files), errs.Err()
}

// Read returns the files' cases, and every error in them. A case with no label
// is an error, unless skipUnlabelled is set.
func Read(files []string, columns cases.Columns, skipUnlabelled bool) ([]cases.Case, error) {
	var all []cases.Case
	var errs diag.List
	for _, file := range files {
		empty := true
		for c, err := range cases.Read(file, cases.Options{Columns: columns, NeedText: true, NeedLabel: true}) {
			switch empty = false; {
			case err != nil:
				errs.Add(err)
			case c.Label != "":
				all = append(all, c)
			case !skipUnlabelled:
				errs.Add(c.Place.Errorf("this case has no label; give it one, or pass `--skip-unlabelled`"))
			}
		}
		if empty {
			errs.Add(diag.Place{File: file, Line: 1}.Errorf("there are no cases in this file"))
		}
	}
	return all, errs.Err()
}

// BuiltIn returns the cases that the default model is trained on. They have no place.
func BuiltIn() ([]cases.Case, error) {
	names, err := doublestar.Glob(corpus.Files(), "**/*.jsonl")
	if err != nil {
		return nil, err
	}
	var all []cases.Case
	for _, name := range names {
		content, err := fs.ReadFile(corpus.Files(), name)
		if err != nil {
			return nil, err
		}
		for lines := json.NewDecoder(bytes.NewReader(content)); lines.More(); {
			var c cases.Case
			if err := lines.Decode(&c); err != nil {
				return nil, diag.File(name, err)
			}
			all = append(all, c)
		}
	}
	return all, nil
}
