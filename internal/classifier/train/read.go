package train

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evalgate/evalgate/engine/classify/corpus"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/glob"
	"github.com/evalgate/evalgate/internal/text"
)

// Files expands paths and globs, and lists each file once.
func Files(patterns []string) ([]string, error) {
	var files []string
	var errs diag.List
	for _, pattern := range patterns {
		matches := glob.Files("", pattern)
		if len(matches) == 0 {
			errs.Add(diag.Place{File: pattern}.Errorf("no file has this name or matches it"))
		}
		files = append(files, matches...)
	}
	slices.Sort(files)
	return slices.Compact(files), errs.Err()
}

// ReadOptions says which cases to take from the files, and with which labels.
type ReadOptions struct {
	Columns        cases.Columns
	Labels         []string // the entries of --labels
	MultiLabel     bool
	SkipUnlabelled bool // an empty label is otherwise an error, though an empty list of labels is not
}

// Read returns the files' cases, what it left out, and every error.
func Read(files []string, o ReadOptions) ([]cases.Case, *LeftOut, error) {
	chosen, err := parseChoices(o.Labels)
	r := reader{o, chosen, &LeftOut{Labels: map[string]int{}, combined: map[string]int{}}}
	if err != nil {
		return nil, r.left, err
	}
	var all []cases.Case
	var errs diag.List
	for _, file := range files {
		empty := true
		for c, err := range cases.Read(file, cases.Options{Columns: o.Columns, NeedText: true, NeedLabel: true, Training: true}) {
			if empty = false; err == nil {
				err = r.relabel(&c)
			}
			if errs.Add(err); err == nil && c.Label != "" {
				all = append(all, c)
			}
		}
		if empty {
			errs.Add(diag.Place{File: file, Line: 1}.Errorf("there are no cases in this file; add some, or leave the file out"))
		}
	}
	if err := errs.Err(); err != nil {
		return nil, r.left, err
	}
	return all, r.left, chosen.checkUsed(r.left.Labels)
}

type reader struct {
	ReadOptions
	chosen choices
	left   *LeftOut
}

// relabel gives a case the labels to learn, or none if it is left out.
func (r reader) relabel(c *cases.Case) error {
	written, isList := r.labelsIn(c.Label)
	switch c.Label = ""; {
	case c.PullRequest:
		r.left.PullRequests++
		return nil
	case len(written) == 0 && !isList && !r.SkipUnlabelled && len(r.chosen) == 0:
		return c.Place.Errorf("this case has no label; give it one, or pass `--skip-unlabelled`")
	case len(written) == 0:
		r.left.Unlabelled++
		return nil
	}
	var names []string
	for _, label := range written {
		if err := cases.CheckLabel(label, c.Place); err != nil {
			return err
		}
		if name := r.chosen.name(label); name == "" {
			r.left.Labels[label]++
		} else if !slices.ContainsFunc(names, func(other string) bool { return text.Fold(other) == text.Fold(name) }) {
			names = append(names, name)
		}
	}
	if len(names) > 1 {
		names = slices.DeleteFunc(names, func(name string) bool { return text.Fold(name) == weights.None })
	}
	switch {
	case len(names) == 0:
		r.left.NotChosen++
	case len(names) > 1 && !r.MultiLabel:
		r.left.SeveralLabels++
		for _, name := range names {
			r.left.combined[name]++
		}
	default:
		c.Label, c.MoreLabels = names[0], names[1:]
	}
	return nil
}

// labelsIn reads a label column. Plain text is one label, unless several are expected and `--labels` does not name it whole.
func (r reader) labelsIn(cell string) (labels []string, isList bool) {
	if labels, isList = cases.LabelList(cell); isList || cell == "" {
		return labels, isList
	}
	named := slices.ContainsFunc(r.chosen, func(c choice) bool { return text.Fold(c.pattern) == text.Fold(cell) })
	if named || !r.MultiLabel && len(r.chosen) == 0 {
		return []string{cell}, false
	}
	return cases.SplitLabels(cell), false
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
