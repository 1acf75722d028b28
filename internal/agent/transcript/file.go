package transcript

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// fileReader reads one file, with any that continue it.
type fileReader struct {
	finder
	out      *output
	records  sequence
	document int               // which top-level value is being read
	lastLine int               // of the last record
	damaged  []jsontree.Record // lines that were not valid JSON, and have not been accounted for
}

func (r *fileReader) at(line int) diag.Place { return diag.Place{File: r.path, Line: line} }

func (r *fileReader) read(files []string, readFile func(*fileReader) error) error {
	runs := chains{path: files[0], emit: r.out.run}
	r.records = sequence{finder: &r.finder, emit: func(conv *conversation) { runs.add(conv, r.document) }}
	for _, r.path = range files {
		if err := readFile(r); err != nil {
			return err
		}
	}
	r.records.end()
	runs.end()
	for _, note := range r.records.unknown.unread {
		r.logs.cannotRead(note)
	}
	if r.lostSpan != "" {
		r.logs.cannotRead(r.lostSpan)
	}
	return nil
}

func (r *fileReader) readFile() error {
	file, err := os.Open(r.path)
	if err != nil {
		return diag.File(r.path, err)
	}
	defer file.Close()
	if isZip(file) {
		return r.readInspectArchive(file)
	}
	in := text.NewReader(file)
	if ext := strings.ToLower(filepath.Ext(r.path)); ext == ".yaml" || ext == ".yml" {
		if in, err = yamlAsJSON(r.path); err != nil {
			return err
		}
	}
	return r.readFrom(in)
}

func (r *fileReader) readFrom(in io.Reader) error {
	scanner, list := jsontree.NewScanner(in), 0
	for r.refusal == nil {
		if r.isStopped() {
			return nil
		}
		record, err := scanner.Next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return r.readError(scanner.Line(), err)
		}
		if record.List != list {
			r.records.end()
			list, r.records.inList = record.List, record.List != 0
		}
		if r.document, r.lastLine = -list, record.Line; list == 0 {
			r.document = record.Line
		}
		switch {
		case record.Value != nil:
			r.records.add(record.Value)
		case record.Fault != nil:
			r.damage(record, record.Fault)
		default:
			r.logLine(record)
		}
	}
	r.accountForDamage()
	return r.refusal
}

func (r *fileReader) isStopped() bool {
	select {
	case <-r.Stop:
		r.out.stopped = true
	default:
	}
	return r.out.stopped
}

func (r *fileReader) readError(line int, err error) error {
	if _, ok := errors.AsType[*os.PathError](err); ok {
		return diag.File(r.path, err)
	}
	return text.ReadError(r.at(line), err)
}

// logLine reads the JSON that follows a prefix, as in a log or server-sent events. Other text is skipped.
func (r *fileReader) logLine(record jsontree.Record) {
	defer func() { r.prefix = "" }()
	for rest := record.Text; rest != ""; {
		start := objectStart(rest)
		// Keys before the first brace are the end of a record whose start was lost.
		r.prefix = rest[:start]
		if isTail := strings.Contains(r.prefix, `":`) && strings.HasSuffix(rest, "}"); isTail && rest == record.Text || opensRecord(r.prefix) {
			r.damage(record, errors.New("not valid JSON: this is only part of a record"))
			return
		}
		value, after, err := jsontree.ParsePrefix(rest[start:], record.Line)
		if err != nil {
			if opensRecord(rest) {
				r.damage(record, err)
			}
			return
		}
		r.records.add(value)
		rest = after
	}
}

// objectStart is where the first JSON object with a key opens, or the end of the text.
func objectStart(s string) int {
	for i := range len(s) {
		if s[i] == '{' && strings.HasPrefix(strings.TrimLeft(s[i+1:], " "), `"`) {
			return i
		}
	}
	return len(s)
}

// damage keeps a line that is not valid JSON until it is known which runs the file holds.
func (r *fileReader) damage(record jsontree.Record, fault error) {
	if len(r.damaged) < maxPending {
		record.Text, record.Fault = strings.Clone(text.Excerpt(record.Text, 4096)), fault
		r.damaged = append(r.damaged, record)
	}
	if r.records.open != nil {
		r.accountForDamage()
	}
}

// accountForDamage marks the runs that a damaged line may belong to. A line that was a run of its own is an error.
func (r *fileReader) accountForDamage() {
	for _, d := range r.damaged {
		switch {
		case d.Line == r.lastLine && len(r.logs.inFile) > 0 && losesNoCall(d.Text): // the recorder was killed
		case r.records.open != nil && !r.records.hasRuns:
			r.records.damage(d.Line, d.Fault)
		case r.logs.cannotRead(fmt.Sprintf("%s: %v", r.at(d.Line), d.Fault)):
		case !r.records.hasRuns && !strings.HasPrefix(d.Text, "{"): // it may be no transcript at all
			r.refusal = r.at(d.Line).Errorf("%w; %s", d.Fault, lookedFor)
			return
		default:
			r.out.send(nil, r.at(d.Line).Errorf("%w; each line must hold one whole record", d.Fault))
		}
	}
	r.damaged = nil
}
