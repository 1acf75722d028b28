package transcript

import (
	"iter"
	"path/filepath"
	"slices"
)

const lookedFor = "looked, at any depth, for messages with a role (OpenAI, Anthropic, tau-bench), Responses items, " +
	"Claude Code events, GenAI or OpenInference spans, MCP JSON-RPC messages and ATIF steps"

// Read streams the runs of one file, whose format it recognises from the content.
// A file with no run is an error. Runs and further errors may follow an error.
func Read(path string, o Options) iter.Seq2[*Run, error] { return ReadAll([]string{path}, o) }

// ReadAll is Read for several files. Recordings with the same run id are one run, as are
// spans with the same trace id, in whichever files they lie; such runs come last.
func ReadAll(paths []string, o Options) iter.Seq2[*Run, error] {
	return func(yield func(*Run, error) bool) {
		out := &output{yield: yield}
		shared := &logs{}
		for _, files := range withSubagents(paths) {
			if out.stopped {
				return
			}
			path := files[0]
			r := fileReader{finder: finder{Options: o, logs: shared}, out: out}
			sent := out.sent
			if err := r.read(files); err != nil {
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
	yield   func(*Run, error) bool
	stopped bool
	sent    int
}

func (o *output) send(r *Run, err error) {
	o.sent++
	o.stopped = o.stopped || !o.yield(r, err)
}

func (o *output) run(r *Run) { o.send(r, nil) }
