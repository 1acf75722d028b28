package datafile

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Node returns the whole record as a mapping whose values know their lines in the
// file. In a sheet, empty cells are left out, and a cell of one of the structured
// columns is parsed as YAML or JSON if it starts with a bracket.
func (r *Row) Node(file string, structured ...string) (yamlfile.Node, error) {
	if r.yaml.Node != nil {
		return r.yaml, nil
	}
	if r.JSON != "" {
		return parseAt(file, r.Line, r.JSON)
	}
	record := yamlfile.Node{Node: &yaml.Node{Kind: yaml.MappingNode, Line: r.Line}, File: file}
	for i, cell := range r.Cells[:min(len(r.Cells), len(r.Header))] {
		if cell = clean(cell); cell == "" {
			continue
		}
		value := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: cell, Line: r.Line}
		if (cell[0] == '{' || cell[0] == '[') && slices.Contains(structured, text.Key(r.Header[i])) {
			parsed, err := parseAt(file, r.Line, cell)
			if err != nil {
				return record, record.Place().Errorf("the cell under %q starts with a bracket, but is %w", r.Header[i], errors.Unwrap(err))
			}
			value = parsed.Node
		}
		record.Content = append(record.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: r.Header[i], Line: r.Line}, value)
	}
	return record, nil
}

// parseAt parses a part of a file that starts on the given line.
func parseAt(file string, line int, source string) (yamlfile.Node, error) {
	root, err := yamlfile.Parse(file, []byte(source))
	if err != nil {
		return root, diag.Place{File: file, Line: line}.Errorf("%w", errors.Unwrap(err))
	}
	seen := map[*yaml.Node]bool{} // an alias shares its anchor's node
	for queue := []*yaml.Node{root.Node}; len(queue) > 0; queue = queue[1:] {
		if n := queue[0]; !seen[n] {
			seen[n], n.Line, n.Column, queue = true, n.Line+line-1, 0, append(queue, n.Content...)
		}
	}
	return root, nil
}

// Object returns the whole record as a JSON object. A sheet's cells are texts.
func (r *Row) Object() string {
	if r.JSON != "" {
		return r.JSON
	}
	var whole any
	if r.yaml.Node != nil {
		whole = r.yaml.JSON()
	} else {
		cells := map[string]string{}
		for i, cell := range r.Cells[:min(len(r.Cells), len(r.Header))] {
			cells[strings.TrimSpace(r.Header[i])] = clean(cell)
		}
		whole = cells
	}
	encoded, _ := json.Marshal(whole) // it holds only what JSON can
	return string(encoded)
}
