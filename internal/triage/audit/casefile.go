package audit

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// adding keeps two clients of one MCP server from overwriting each other's cases.
var adding sync.Mutex

// AddCases adds cases to a YAML or JSON-lines file, which need not exist, and
// returns how many were new. What the file already says is never changed.
func AddCases(path string, made []Case) (added int, err error) {
	adding.Lock()
	defer adding.Unlock()
	at, ext := diag.Place{File: path}, strings.ToLower(filepath.Ext(path))
	if !slices.Contains([]string{".yaml", ".yml", ".jsonl"}, ext) {
		return 0, at.Errorf("cases cannot be added to this kind of file; name a .yaml or .jsonl file")
	}
	data, err := text.ReadFile(path, yamlfile.MaxSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return 0, err
	}
	if made, err = onlyNew(path, data, made); err != nil || len(made) == 0 {
		return 0, err
	}
	if len(data) > 0 && !bytes.HasSuffix(data, []byte("\n")) {
		data = append(data, '\n')
	}
	out := bytes.NewBuffer(data)
	if ext == ".jsonl" {
		for _, c := range made {
			if err := json.NewEncoder(out).Encode(c); err != nil {
				return 0, err
			}
		}
	} else if out, err = appendYAML(data, made); err != nil {
		return 0, at.Errorf("%w", err)
	}
	return len(made), atomicfile.WriteBytes(path, out.Bytes())
}

func onlyNew(path string, data []byte, made []Case) ([]Case, error) {
	var errs diag.List
	known := map[string]cases.Case{}
	if len(data) > 0 {
		for c, err := range cases.Read(path, cases.Options{}) {
			errs.Add(err)
			known[c.ID] = c
		}
	}
	var fresh []Case
	for _, c := range made {
		switch earlier, there := known[c.ID]; {
		case !there:
			known[c.ID], fresh = cases.Case{Label: c.Label}, append(fresh, c)
		case text.Fold(earlier.Label) != text.Fold(c.Label):
			errs.Add(earlier.Place.Errorf("the case %s is labelled both %q and %q; keep one", c.ID, earlier.Label, c.Label))
		}
	}
	return fresh, errs.Err()
}

// appendYAML edits the document's tree, which keeps its comments.
func appendYAML(data []byte, made []Case) (*bytes.Buffer, error) {
	var doc, more yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	out := &bytes.Buffer{}
	if decoder.Decode(&doc) != nil { // empty, or only comments: the faults have been reported
		out.Write(data)
		doc = yaml.Node{Kind: yaml.DocumentNode, Content: []*yaml.Node{{Kind: yaml.SequenceNode}}}
	}
	list := doc.Content[0]
	for i := 0; list.Kind == yaml.MappingNode && i+1 < len(list.Content); i += 2 {
		if key := text.Key(list.Content[i].Value); key == "items" || key == "cases" {
			list = list.Content[i+1]
		}
	}
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" || decoder.Decode(&more) == nil {
		return nil, errors.New("this file is not a single list of cases; name another file")
	}
	if err := more.Encode(made); err != nil {
		return nil, err
	}
	list.Kind, list.Tag, list.Style, list.Value, list.Content = yaml.SequenceNode, "", 0, "", append(list.Content, more.Content...)
	encoder := yaml.NewEncoder(out)
	encoder.SetIndent(2)
	return out, errors.Join(encoder.Encode(&doc), encoder.Close())
}
