package transcript

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
)

// logs gathers the runs whose records are scattered: MCP sessions and traces.
type logs struct {
	byKey      map[logKey]*logEntry
	shared     []*logEntry // those that another file may add to
	inFile     []*logEntry // those with a record in the file being read
	withoutRun []logFile   // the files that have given no run so far
	last       *logEntry   // the one that was added to last
	held       int         // about how many bytes they all hold

	hasToolSpans bool // in any trace
}

// maxGathered bounds the memory of scattered runs, none of which is known to be whole until the reading ends.
var maxGathered = 1 << 30

// About what a run takes, and a span or a call in it, besides their content.
const (
	runBytes    = 1200
	recordBytes = 400
)

type logKey struct {
	format, id string
	file       string // set if the run lies in that file alone
}

// logRun is a run being gathered.
type logRun interface {
	cannotRead(note string)
	isRun() bool // it holds something of an agent's, and not, say, HTTP spans alone
	size() int   // about how many bytes it holds
	finish() *Run
}

type logEntry struct {
	logRun
	key  logKey
	file string // the last one that added to it
	held int    // its part of logs.held
}

type logFile struct {
	path    string
	entries []*logEntry
}

// logged counts a span or an MCP message against the limit on memory. It returns true.
func (f *finder) logged(n *node) bool {
	f.taken++
	if e := f.logs.last; e != nil {
		size := runBytes + e.size()
		f.logs.held, e.held = f.logs.held+size-e.held, size
	}
	if f.logs.isFull() {
		f.refusal = diag.Place{File: f.path, Line: n.Line}.Errorf(
			"spans and MCP logs are held in memory, and pass the limit of %d MiB here; split the files over several suites", maxGathered>>20)
	}
	return true
}

func (l *logs) isFull() bool { return l.held > maxGathered }

// gather returns the run under key, and opens it at n if it is new.
func gather[T logRun](f *finder, key logKey, n *node, open func(Run) T) T {
	l := f.logs
	e := l.byKey[key]
	if e == nil {
		if l.byKey == nil {
			l.byKey = map[logKey]*logEntry{}
		}
		key.id = strings.Clone(key.id)
		e = &logEntry{logRun: open(Run{Place: diag.Place{File: f.path, Line: n.Line}, Format: key.format}), key: key}
		if l.byKey[key] = e; key.file == "" {
			l.shared = append(l.shared, e)
		}
	}
	if l.last = e; e.file != f.path {
		e.file, l.inFile = f.path, append(l.inFile, e)
	}
	return e.logRun.(T)
}

// cannotRead marks every run in the file, since any may have lost a record. It reports whether there is one.
func (l *logs) cannotRead(note string) bool {
	for _, e := range l.inFile {
		e.cannotRead(note)
	}
	return len(l.inFile) > 0
}

// endFile sends the runs that end with the file. Whether it held no run at all may depend on later files.
func (l *logs) endFile(path string, gaveOutput bool, out *output) {
	if !gaveOutput && l.inFile == nil {
		out.send(nil, errNoRun(path))
	} else if !gaveOutput && !slices.ContainsFunc(l.inFile, (*logEntry).isRun) {
		l.withoutRun = append(l.withoutRun, logFile{path, l.inFile})
	}
	for _, e := range l.inFile {
		if e.file = ""; e.key.file != "" {
			l.send(e, out)
		}
	}
	l.inFile = nil
}

func (l *logs) end(out *output) {
	for _, f := range l.withoutRun {
		if !slices.ContainsFunc(f.entries, (*logEntry).isRun) {
			out.send(nil, errNoRun(f.path))
		}
	}
	for i, e := range l.shared {
		l.send(e, out)
		l.shared[i] = nil
	}
}

func errNoRun(path string) error {
	return diag.Place{File: path, Line: 1}.Errorf("no agent run in this file; %s", lookedFor)
}

func (l *logs) send(e *logEntry, out *output) {
	l.held, l.last = l.held-e.held, nil
	if delete(l.byKey, e.key); e.isRun() {
		out.run(e.finish())
	}
}
