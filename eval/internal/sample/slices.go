package sample

import (
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// Slices is a case's value in each column that its suite slices by, as lines
// of a column, a tab and a value, so that cases can be compared with ==.
type Slices string

// SlicesOf pairs columns with values.
func SlicesOf(columns []string, values map[string]string) Slices {
	var b strings.Builder
	for _, column := range columns {
		b.WriteString(column + "\t" + text.Excerpt(text.OneLine(values[column]), 100) + "\n")
	}
	return Slices(b.String())
}

// All yields each column with its value.
func (s Slices) All(yield func(column, value string) bool) {
	for line := range strings.Lines(string(s)) {
		if column, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t"); !yield(column, value) {
			return
		}
	}
}

// Moved words the first column of both whose value differs, or gives "".
func (s Slices) Moved(to Slices) string {
	for column, was := range s.All {
		for other, now := range to.All {
			if other == column && text.Fold(was) != text.Fold(now) {
				return column + ": " + text.Change(was, now)
			}
		}
	}
	return ""
}
