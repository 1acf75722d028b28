package ingest

import (
	"bytes"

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
