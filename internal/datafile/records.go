// Package datafile reads lists of records from CSV, TSV, JSON, JSON lines and
// YAML, however they were saved. All but YAML are streamed.
package datafile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// MaxRecord is the size of the largest record, in bytes.
const MaxRecord = 16 << 20

// Field is a value wanted from each record.
type Field struct {
	// Names are its column names or keys, best first, matched as text.Key does.
	// In JSON and YAML a dot reaches into an object.
	Names []string
	// Required fields find a sheet's header row. A file that has one nowhere is an error.
	Required bool
	// Guarded refuses a key that nearly is the first name, since the field would be lost without a word.
	Guarded bool
}

// Spec says what to read.
type Spec struct {
	Fields []Field
	Lists  []string // keys of a top-level object under which the records may be; failing those, its only list of records is read
}

// Row is one record. The reader reuses it, but not its strings.
type Row struct {
	Line   int
	Values []string // one for each field, trimmed; "" if absent or null; a list or object as JSON
	JSON   string   // the whole record, from JSON
	Header []string // the whole record, from a sheet
	Cells  []string

	yaml    yamlfile.Node // the whole record, from YAML
	members []member      // from JSON or YAML
}

// All yields each column or top-level key of the record, as text.Key spells it, with its value.
func (r *Row) All(yield func(key, value string) bool) {
	for i, name := range r.Header {
		cell := ""
		if i < len(r.Cells) {
			cell = r.Cells[i]
		}
		if !yield(text.Key(name), clean(cell)) {
			return
		}
	}
	for _, m := range r.members {
		if !yield(m.key, clean(m.value)) {
			return
		}
	}
}

// BadRecord marks an error that cost one record only: reading goes on after it.
type BadRecord struct{ error }

func (b BadRecord) Unwrap() error { return b.error }

// ReadFile yields the records of a file, and an error for each problem.
func ReadFile(path string, spec Spec) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		f, err := os.Open(path)
		if err != nil {
			yield(nil, diag.File(path, err))
			return
		}
		defer f.Close()
		Read(path, f, spec)(yield)
	}
}

// Read is ReadFile for a stream. The format comes from the name's ending, else from the first character.
func Read(name string, in io.Reader, spec Spec) iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		r := newReader(name, spec, yield)
		var err error
		switch ext := strings.ToLower(filepath.Ext(name)); ext {
		case ".yaml", ".yml":
			err = r.readYAML(in)
		case ".xlsx", ".xls", ".ods", ".numbers", ".parquet":
			err = r.at(0).Errorf("%s files are not read; export it as CSV", ext)
		default:
			err = r.readStream(ext, in)
		}
		if err == nil {
			err = r.missingField()
		}
		if err != nil && !errors.Is(err, errStopped) {
			yield(nil, err)
		}
	}
}

var errStopped = errors.New("the caller has stopped reading")

// reader holds what the formats share: the fields wanted and the current row.
type reader struct {
	name  string
	spec  Spec
	names [][]string // each field's names as keys
	yield func(*Row, error) bool
	row   Row

	found     []bool   // by field: some record had it
	firstKeys []string // of the first object, for suggestions
	firstLine int
}

func newReader(name string, spec Spec, yield func(*Row, error) bool) *reader {
	r := &reader{name: name, spec: spec, yield: yield, found: make([]bool, len(spec.Fields))}
	r.row.Values = make([]string, len(spec.Fields))
	for _, field := range spec.Fields {
		keys := make([]string, len(field.Names))
		for i, n := range field.Names {
			keys[i] = text.Key(n)
		}
		r.names = append(r.names, keys)
	}
	return r
}

func (r *reader) readStream(ext string, in io.Reader) error {
	source := &sticky{Reader: text.NewReader(in)}
	buffered := bufio.NewReaderSize(source, 256<<10)
	start, _ := buffered.Peek(buffered.Size())
	if bytes.IndexByte(start[:min(len(start), 4)], 0) >= 0 {
		return r.at(1).Errorf("%w", text.ErrBinary)
	}
	first := bytes.TrimSpace(start)
	switch {
	case ext == ".jsonl" || ext == ".ndjson":
		if !bytes.HasPrefix(first, []byte("[")) {
			return r.readLines(buffered)
		}
		return r.readJSON(buffered)
	case ext == ".json", ext != ".csv" && ext != ".tsv" && len(first) > 0 && (first[0] == '[' || first[0] == '{'):
		return r.readJSON(buffered)
	case len(first) == 0 && errors.Is(source.err, io.EOF):
		return nil
	}
	return r.readSheet(buffered, start, source.err)
}

// sticky remembers a read error, which bufio.Reader.Peek would otherwise use up.
type sticky struct {
	io.Reader
	err error
}

func (s *sticky) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.Reader.Read(p)
	}
	return n, s.err
}

func (r *reader) at(line int) diag.Place { return diag.Place{File: r.name, Line: line} }

func (r *reader) emit(line int) error {
	r.row.Line = line
	if !r.yield(&r.row, nil) {
		return errStopped
	}
	return nil
}

func (r *reader) skip(line int, format string, args ...any) error {
	if !r.yield(nil, BadRecord{r.at(line).Errorf(format, args...)}) {
		return errStopped
	}
	return nil
}

func (r *reader) isList(key string) bool { return slices.Contains(r.spec.Lists, text.Key(key)) }

func (r *reader) missingField() error {
	for i, field := range r.spec.Fields {
		if field.Required && r.firstLine > 0 && !r.found[i] {
			return r.at(r.firstLine).Errorf("no record has the key %s; the first has %s", anyOf(field.Names), listed(r.firstKeys))
		}
	}
	return nil
}

func anyOf(names []string) string {
	if len(names) == 1 {
		return fmt.Sprintf("%q", names[0])
	}
	return fmt.Sprintf("%q (or %s)", names[0], strings.Join(names[1:], ", "))
}

func listed(names []string) string {
	if len(names) == 0 {
		return "none"
	}
	return text.Excerpt(strings.Join(names, ", "), 200)
}

// clean makes a value the same whichever line ends and outer spaces it was saved with.
func clean(s string) string {
	if strings.IndexByte(s, '\r') >= 0 {
		s = strings.ReplaceAll(s, "\r\n", "\n")
	}
	return strings.TrimSpace(s)
}
