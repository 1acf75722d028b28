package price

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/glob"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Spec is the config's `prices:`: a path or glob, prices written inline, or a list of these.
type Spec struct{ sources []source }

type source struct {
	path   string
	inline *list
	place  diag.Place
}

// UnmarshalNode implements yamlfile.Unmarshaler.
func (s *Spec) UnmarshalNode(n yamlfile.Node) error {
	items := []yamlfile.Node{n}
	if n.Kind == yaml.SequenceNode {
		items = n.Items()
	}
	var errs diag.List
	for _, item := range items {
		switch {
		case item.IsEmpty():
		case item.Kind == yaml.ScalarNode:
			s.sources = append(s.sources, source{path: strings.TrimSpace(item.Value), place: item.Place()})
		default:
			l, err := decodeOwn(item)
			errs.Add(err)
			if err == nil {
				s.sources = append(s.sources, source{inline: l})
			}
		}
	}
	return errs.Err()
}

// Load returns the embedded table, overlaid by the user's prices. Paths are relative to dir.
func (s Spec) Load(dir string) (*Table, error) {
	t := &Table{}
	var errs diag.List
	for _, src := range s.sources {
		if src.inline != nil {
			t.own = append(t.own, src.inline)
			continue
		}
		paths, err := src.files(dir)
		errs.Add(err)
		for _, path := range paths {
			l, err := readFile(path)
			errs.Add(err)
			t.own = append(t.own, l)
		}
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	if len(t.own) > 0 {
		sum := sha256.New()
		for _, l := range t.own {
			fmt.Fprintln(sum, l.models) // in key order, so layout and comments do not count
		}
		t.fingerprint = fmt.Sprintf("%.8x", sum.Sum(nil))
	}
	return t, nil
}

func (s source) files(dir string) ([]string, error) {
	paths := glob.Files(dir, s.path)
	if len(paths) == 0 {
		return nil, s.place.Errorf("no prices file matches %q", s.path)
	}
	return paths, nil
}

func readFile(path string) (*list, error) {
	data, err := text.ReadFile(path, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return parse(path, data)
}

// parse recognises the format from the content.
func parse(path string, data []byte) (*list, error) {
	if !json.Valid(data) {
		return parseOwn(path, data)
	}
	var l *list
	file, today := gjson.ParseBytes(data), time.Now().UTC().Format(time.DateOnly)
	switch {
	case file.IsArray():
		l = readGenAI(file, today)
	case file.Get("providers").IsArray():
		l = readGenAI(file.Get("providers"), today)
	case strings.Contains(file.Raw, `"input_cost_per_token"`):
		l = readLiteLLM(file)
	default:
		return parseOwn(path, data)
	}
	if len(l.models) == 0 {
		return nil, diag.Place{File: path, Line: 1}.Errorf("no prices here; looked for genai-prices' providers " +
			"with input_mtok and output_mtok, and LiteLLM's input_cost_per_token and output_cost_per_token")
	}
	return l, nil
}
