package ingest

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// maxRepairs bounds the work on a sheet that is damaged throughout, since each repair reads it again.
const maxRepairs = 100

var pagedList = pattern(`^\s*\[\s*\[\s*\{`)

// joinPages blanks the outer list of `gh api --paginate --slurp`, which leaves one page after another, each on its line.
func joinPages(data []byte) []byte {
	blank := bytes.Clone(data)
	for i, c := range blank {
		if c != '\n' {
			blank[i] = ' '
		}
	}
	for _, page := range gjson.ParseBytes(data).ForEach {
		copy(blank[page.Index:], page.Raw)
	}
	return blank
}

// dropLine blanks the row whose open quote has swallowed the rows below it.
func (e *export) dropLine() bool {
	lines := bytes.SplitAfterN(e.data, []byte("\n"), e.line+1)
	if e.repairs == maxRepairs || len(lines) <= e.line || bytes.Count(lines[e.line-1], []byte(`"`))%2 == 0 {
		return false
	}
	e.repairs++
	lines[e.line-1] = []byte("\n")
	e.data = bytes.Join(lines, nil)
	return true
}

// splitRecords rewrites what is left of a broken JSON list as one record a line,
// each on the line where it started, so that a broken record costs only itself.
// Records are found by their indentation.
func (e *export) splitRecords() bool {
	lines := bytes.Split(e.data, []byte("\n"))
	opens := func(line []byte) bool { return bytes.HasPrefix(bytes.TrimLeft(line, " \t"), []byte("{")) }
	sample := e.line - 1
	if sample < 0 || !opens(lines[sample]) {
		if sample = 1 + slices.IndexFunc(lines[1:], opens); sample == 0 {
			return false
		}
	}
	opening := lines[sample][:bytes.IndexByte(lines[sample], '{')+1]
	var starts []int
	for i := max(e.line, 1); i < len(lines); i++ {
		if bytes.HasPrefix(lines[i], opening) {
			starts = append(starts, i)
		}
	}
	if len(starts) == 0 {
		return false
	}
	split := make([][]byte, len(lines))
	for n, start := range starts {
		end := len(lines)
		if n+1 < len(starts) {
			end = starts[n+1]
		}
		split[start] = bytes.Join(lines[start:end], []byte(" "))
		var whole json.RawMessage
		if json.NewDecoder(bytes.NewReader(split[start])).Decode(&whole) == nil {
			split[start] = whole
		}
	}
	e.data, e.ext = bytes.Join(split, []byte("\n")), ".jsonl"
	return true
}
