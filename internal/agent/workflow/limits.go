package workflow

import (
	"bytes"

	"github.com/evalgate/evalgate/internal/text"
)

// Limits on one workflow.
const (
	maxSize  = 8 << 20
	maxLines = 50_000
	maxItems = 10_000 // headings and entries together
	maxDepth = 100
)

// withinLimits looks at the lines before Markdown is parsed, which takes cubic time on deep lists.
func (r *reader) withinLimits(source []byte) bool {
	number := 0
	for line := range bytes.Lines(source) {
		if number++; number > maxLines {
			r.fail(number, "the workflow is over the limit of %s lines; split it", text.Grouped(maxLines))
			return false
		}
		if depth(line) > maxDepth {
			r.fail(number, "lists and quotes are nested deeper than the limit of %d levels; flatten them", maxDepth)
			return false
		}
	}
	return true
}

// depth is the most lists and quotes that can be open on a line that starts one.
func depth(line []byte) int {
	marks := line[:len(line)-len(bytes.TrimLeft(line, " \t>-*+.)0123456789"))]
	if len(bytes.TrimSpace(marks)) == 0 {
		return 0
	}
	return bytes.Count(marks, []byte(">")) + bytes.Count(marks, []byte(" "))/2 + 2*bytes.Count(marks, []byte("\t"))
}
