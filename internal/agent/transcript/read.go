package transcript

import (
	"bytes"
	"iter"
	"path/filepath"
	"slices"
	"strings"
)

var lookedFor = "looked, at any depth, for records in the formats " + strings.Join(Formats(), ", ")

// Read streams the runs of one file, whose format it recognises from the content.
// A file with no run is an error. Runs and further errors may follow an error.
func Read(path string, o Options) iter.Seq2[*Run, error] { return ReadAll([]string{path}, o) }

// ReadAll is Read for several files. Recordings with the same run id are one run, as are
// spans with the same trace id, in whichever files they lie; such runs come last.
func ReadAll(paths []string, o Options) iter.Seq2[*Run, error] {
	return read(paths, o, (*fileReader).readFile)
}

// ReadBytes is Read for JSON or JSON lines in memory, in UTF-8. The name is for places in errors.
func ReadBytes(name string, data []byte, o Options) iter.Seq2[*Run, error] {
	return read([]string{name}, o, func(r *fileReader) error { return r.readFrom(bytes.NewReader(data)) })
}

func read(paths []string, o Options, readFile func(*fileReader) error) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		out := &output{Options: o, yield: yield}
		shared := &logs{}
		for _, files := range withSubagents(paths) {
			if out.stopped {
				return
			}
			path := files[0]
			r := fileReader{finder: finder{Options: o, formats: o.readers(), logs: shared}, out: out}
			sent := out.sent
			if err := r.read(files, readFile); err != nil {
				out.send(nil, err)
				shared.cannotRead(path + " could not be read to its end")
			}
			if shared.isFull() {
				return
			}
			shared.endFile(path, out.sent > sent, out)
		}
		shared.end(out)
	}
}

// withSubagents lists each file with those that continue it: Claude Code logs
// the subagents of SESSION.jsonl in SESSION/subagents/, or further below.
func withSubagents(paths []string) [][]string {
	groups, index := make([][]string, len(paths)), map[string]int{}
	for i, path := range paths {
		groups[i], index[filepath.Clean(path)] = []string{path}, i
	}
	for i, path := range paths {
		dir := filepath.Dir(path)
		for filepath.Base(dir) != "subagents" && filepath.Dir(dir) != dir {
			dir = filepath.Dir(dir)
		}
		session, ok := index[filepath.Dir(dir)+".jsonl"]
		if ok && filepath.Base(dir) == "subagents" && filepath.Ext(path) == ".jsonl" {
			groups[session], groups[i] = append(groups[session], groups[i]...), nil
		}
	}
	return slices.DeleteFunc(groups, func(files []string) bool { return files == nil })
}

type output struct {
	Options
	yield   func(*Run, error) bool
	stopped bool
	sent    int
}

func (o *output) send(r *Run, err error) {
	o.sent++
	o.stopped = o.stopped || !o.yield(r, err)
}

func (o *output) run(r *Run) {
	o.check(r)
	o.send(r, nil)
}
