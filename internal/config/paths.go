package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Paths is a path, a glob, a folder or a list of them.
type Paths []yamlfile.At[string]

// ErrNoMatch is the cause when a path or glob names no file.
var ErrNoMatch = errors.New("no file matches")

// Resolve joins a path from the config to its folder. Empty stays empty.
func Resolve(dir, path string) string {
	if path = filepath.FromSlash(strings.TrimSpace(path)); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Files lists the files, each once: in the order written, and by name within a glob.
// As in a shell, a wildcard passes over files such as .gitkeep and .DS_Store.
func (p Paths) Files(dir string) ([]string, error) {
	return p.list(dir, func(name string) bool { return strings.HasPrefix(name, ".") })
}

// EveryFile is Files with the hidden ones, for files that are hashed rather than read.
func (p Paths) EveryFile(dir string) ([]string, error) {
	return p.list(dir, func(name string) bool { return name == ".git" || name == ".evalgate" })
}

func (p Paths) list(dir string, hidden func(name string) bool) ([]string, error) {
	var files []string
	var errs diag.List
	seen := map[string]bool{}
	for _, pattern := range p {
		matches, err := match(dir, pattern.Value, hidden)
		if err == nil && len(matches) == 0 {
			err = fmt.Errorf("%w %q (paths are relative to this file)", ErrNoMatch, pattern.Value)
		}
		if err != nil {
			errs.Add(pattern.Place.Errorf("%w", err))
		}
		for _, file := range matches {
			if !seen[file] {
				seen[file], files = true, append(files, file)
			}
		}
	}
	return files, errs.Err()
}

func match(dir, pattern string, hidden func(name string) bool) ([]string, error) {
	root, glob := Resolve(dir, pattern), "**"
	info, err := os.Stat(root)
	if err == nil && !info.IsDir() {
		return []string{root}, nil
	}
	if err != nil {
		root, glob = doublestar.SplitPattern(filepath.ToSlash(strings.TrimSpace(pattern)))
		root = Resolve(dir, root)
	}
	matches, err := doublestar.Glob(os.DirFS(root), glob, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	if err != nil {
		return nil, fmt.Errorf("cannot list %q: %w", pattern, err)
	}
	if !strings.Contains("/"+glob, "/.") {
		matches = slices.DeleteFunc(matches, func(m string) bool { return slices.ContainsFunc(strings.Split(m, "/"), hidden) })
	}
	slices.Sort(matches)
	for i, m := range matches {
		matches[i] = filepath.Join(root, filepath.FromSlash(m))
	}
	return matches, nil
}

func scripts(command []string, dir string) (files []string) {
	for i, word := range command {
		if info, err := os.Stat(Resolve(dir, word)); err == nil && info.Mode().IsRegular() && (i > 0 || !filepath.IsAbs(word)) {
			files = append(files, word)
		}
	}
	return files
}
