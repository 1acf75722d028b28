package modelcalls

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	format      = 1
	maxFileSize = 256 << 20
	lineWidth   = 140
)

// recording is the file of one trial, or of one shared call.
type recording struct {
	Format   int     `json:"evalgate_model_calls"`
	Scenario string  `json:"scenario,omitempty"`
	Trial    int     `json:"trial,omitempty"`
	Calls    []*call `json:"calls"`
}

var (
	unsafeInName = regexp.MustCompile(`[^a-z0-9_-]+`)
	deviceName   = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d|)$`)
)

// FileName is the name of a trial's recording. Different ids get different names on every file system.
func FileName(scenario string, trial int) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(strings.ToLower(scenario), "-"), "-")
	if name = name[:min(len(name), 60)]; name != scenario || deviceName.MatchString(name) {
		name = fmt.Sprintf("%s+%.4x", name, sha256.Sum256([]byte(scenario)))
	}
	return fmt.Sprintf("%s.%d.json", name, trial)
}

// load reads a file's calls. A missing file has none.
func load(path string) ([]*call, error) {
	data, err := text.ReadFile(path, maxFileSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var r recording
	at := diag.Place{File: path, Line: 1}
	err = decode(data, &r)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		at.Line += bytes.Count(data[:max(0, syntax.Offset-1)], []byte("\n"))
	}
	switch {
	case r.Format > format:
		return nil, at.Errorf("this recording has format %d, and this evalgate reads format %d; upgrade evalgate", r.Format, format)
	case err == nil && r.Format < 1:
		err = errors.New("`evalgate_model_calls` is missing")
	case err == nil:
		err = expand(r.Calls)
	}
	if err != nil {
		return nil, at.Errorf("not a valid recording: %w; restore the file, or delete it and run with `--record`", err)
	}
	return r.Calls, nil
}

// expand restores what each request repeats from the one before it.
func expand(calls []*call) error {
	var previous object
	for i, c := range calls {
		if c == nil || c.Response == nil && len(c.Events) == 0 || c.LatencyMS < 0 || c.Status != 0 && c.Status/100 != 4 {
			return fmt.Errorf("call %d has no valid response", i+1)
		}
		if c.Request == nil {
			c.Request = object{}
		}
		for _, field := range c.Same {
			c.Request[field] = previous[field]
		}
		for field, n := range c.SameFirst {
			before, _ := previous[field].([]any)
			added, _ := c.Request[field].([]any)
			if n < 0 || n > len(before) {
				return fmt.Errorf("call %d repeats more of `%s` than the call before it has", i+1, field)
			}
			c.Request[field] = slices.Concat(before[:n], added)
		}
		for j := range c.Events {
			c.Events[j].Data = compact(c.Events[j].Data)
		}
		c.Same, c.SameFirst, c.Response, c.position, previous = nil, nil, compact(c.Response), i+1, c.Request
	}
	return nil
}

// after returns c without what it repeats from the previous request, so that a prompt is stored once in a file.
func (c call) after(previous object) *call {
	c.Request, c.SameFirst = maps.Clone(c.Request), map[string]int{}
	for _, field := range slices.Sorted(maps.Keys(c.Request)) {
		before, _ := previous[field].([]any)
		now, _ := c.Request[field].([]any)
		if old, had := previous[field]; had && reflect.DeepEqual(old, c.Request[field]) {
			c.Same = append(c.Same, field)
			delete(c.Request, field)
		} else if n := commonPrefix(before, now); n > 0 {
			c.SameFirst[field], c.Request[field] = n, now[n:]
		}
	}
	return &c
}

func commonPrefix(a, b []any) (n int) {
	for n < min(len(a), len(b)) && reflect.DeepEqual(a[n], b[n]) {
		n++
	}
	return n
}

func (r recording) save(path string) error {
	calls := r.Calls
	r.Format, r.Calls = format, nil
	var previous object
	for _, c := range calls {
		r.Calls, previous = append(r.Calls, c.after(previous)), c.Request
	}
	return atomicfile.WriteBytes(path, append(layOut(nil, gjson.ParseBytes(encode(r)), ""), '\n'))
}

// layOut indents JSON, but keeps short values, vectors and streamed events on one line each.
func layOut(out []byte, v gjson.Result, indent string) []byte {
	if v.Type != gjson.JSON || indent != "" && len(indent)+len(v.Raw) <= lineWidth || v.IsArray() && v.Get("0").Type == gjson.Number || v.Get("data").IsObject() {
		return append(out, v.Raw...)
	}
	separator := v.Raw[:1]
	v.ForEach(func(name, item gjson.Result) bool {
		if out = append(out, separator+"\n  "+indent...); v.IsObject() {
			out = append(out, name.Raw+": "...)
		}
		out, separator = layOut(out, item, indent+"  "), ","
		return true
	})
	if separator != "," {
		return append(out, v.Raw...)
	}
	return append(out, "\n"+indent+v.Raw[len(v.Raw)-1:]...)
}
