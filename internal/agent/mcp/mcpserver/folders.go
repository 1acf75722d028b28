package mcpserver

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/mcp/graphtools"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const maxWorkflow = 8 << 20

// folders are where workflows may come from: the working directory, then the
// ones named. Neither .. nor a symbolic link leads out of them.
type folders []*os.Root

func openFolders(named []string) (folders, error) {
	var all folders
	for _, dir := range append([]string{"."}, named...) {
		root, err := os.OpenRoot(dir)
		if err != nil {
			all.close()
			return nil, diag.File(dir, err)
		}
		all = append(all, root)
	}
	return all, nil
}

func (all folders) close() {
	for _, root := range all {
		root.Close()
	}
}

// read finds a file by a path that is absolute, or relative to any of the folders.
func (all folders) read(path string) ([]byte, error) {
	for _, root := range all {
		for _, name := range namesWithin(root, path) {
			if _, err := root.Stat(name); err == nil {
				return readWithin(root, name, path, maxWorkflow)
			}
		}
	}
	var places, found []string
	for i, root := range all {
		dir, _ := filepath.Abs(root.Name())
		places = append(places, dir)
		if i > 0 {
			names, _ := fs.Glob(root.FS(), "*.md")
			found = append(found, names...)
		}
	}
	return nil, fmt.Errorf("there is no file %q within %s, the only folders that workflows load from%s",
		text.Excerpt(path, 200), strings.Join(places, " or "), diag.Suggest(path, found))
}

// namesWithin lists what path may be called inside root. Root itself checks each of them.
func namesWithin(root *os.Root, path string) []string {
	names := []string{path}
	whole, _ := filepath.Abs(path)
	dir, _ := filepath.Abs(root.Name())
	resolved, _ := filepath.EvalSymlinks(dir)
	for _, base := range []string{dir, resolved} {
		if name, err := filepath.Rel(base, whole); err == nil {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return !filepath.IsLocal(name) })
}

func readWithin(root *os.Root, name, shown string, limit int) ([]byte, error) {
	// Opening a pipe would block.
	if info, err := root.Stat(name); err == nil && !info.Mode().IsRegular() {
		return nil, diag.File(shown, errors.New("this is not a regular file; name the workflow's file"))
	}
	f, err := root.Open(name)
	if err != nil {
		return nil, diag.File(shown, err)
	}
	defer f.Close()
	return text.ReadAll(shown, f, limit)
}

// graphs loads the YAML files that have steps, directly in the named folders.
func (all folders) graphs() ([]*graphtools.Graph, error) {
	var graphs []*graphtools.Graph
	var errs diag.List
	named := map[string]diag.Place{}
	for _, root := range all[1:] {
		entries, err := fs.ReadDir(root.FS(), ".")
		errs.Add(err)
		for _, entry := range entries {
			if !graphdef.IsFile(entry.Name()) || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				continue
			}
			docs, err := documents(root, entry.Name())
			errs.Add(err)
			for _, doc := range slices.DeleteFunc(docs, hasNoSteps) {
				g, err := graphtools.Compile(graphdef.Decode(doc))
				if first, taken := named[text.Fold(g.Name)]; taken && err == nil {
					err = g.Place.Errorf("a graph named %s is also at %s; rename one", g.Name, first)
				}
				errs.Add(err)
				graphs, named[text.Fold(g.Name)] = append(graphs, g), g.Place
			}
		}
	}
	return graphs, errs.Err()
}

func documents(root *os.Root, name string) ([]yamlfile.Node, error) {
	shown := filepath.Join(root.Name(), name)
	source, err := readWithin(root, name, shown, graphdef.MaxSize)
	if err != nil {
		return nil, err
	}
	return yamlfile.ParseAll(shown, source)
}

func hasNoSteps(doc yamlfile.Node) bool {
	return doc.Kind != yaml.MappingNode || !slices.ContainsFunc(doc.Pairs(), func(p yamlfile.Pair) bool { return text.Key(p.Key.Value) == "steps" })
}
