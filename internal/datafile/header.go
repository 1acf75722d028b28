package datafile

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// headerWithin is how many lines of titles and notes may stand above the header.
const headerWithin = 50

// header is a candidate for a sheet's row of column names.
type header struct {
	line      int
	separator rune
	names     []string
	columns   []int // by field; -1 if the sheet lacks it
	matched   int
	lacks     *Field // the first required field that is not there
}

// findHeader returns the line, and the separator, under which most wanted fields are named.
func (r *reader) findHeader(start string) (header, error) {
	var best header
	lines := strings.SplitN(start, "\n", headerWithin+1)
	for i, line := range lines[:min(len(lines), headerWithin)] {
		for _, separator := range ",\t;|" {
			parser := newCSV(strings.NewReader(line), separator)
			parser.LazyQuotes = true // one line has no rows to swallow
			names, err := parser.Read()
			if err != nil {
				continue
			}
			if h := r.matchHeader(i+1, separator, names); best.names == nil || h.beats(best) {
				best = h
			}
		}
		// A title may be a lone wanted word, but two of them make a header.
		if best.lacks == nil && best.matched > 1 {
			break
		}
	}
	if best.lacks != nil {
		return best, r.at(best.line).Errorf("no column is named %s; the header has %s", anyOf(best.lacks.Names), listed(best.names))
	}
	if best.matched == 0 {
		return best, r.at(1).Errorf("no header row with known column names was found in the first %d lines; add one, such as `text,label`", headerWithin)
	}
	return best, r.checkColumns(best)
}

func (h header) beats(other header) bool {
	if (h.lacks == nil) != (other.lacks == nil) {
		return h.lacks == nil
	}
	return h.matched > other.matched || h.matched == other.matched && h.line == other.line && len(h.names) > len(other.names)
}

func (r *reader) matchHeader(line int, separator rune, names []string) header {
	h := header{line: line, separator: separator, names: names}
	keys := make([]string, len(names))
	for i, name := range names {
		names[i], keys[i] = strings.TrimSpace(name), text.Key(name)
	}
	for f, wanted := range r.names {
		column := -1
		for _, name := range wanted {
			if column = slices.Index(keys, name); column >= 0 {
				break
			}
		}
		if column >= 0 && !slices.Contains(h.columns, column) {
			h.matched++
		}
		if column < 0 && r.spec.Fields[f].Required && h.lacks == nil {
			h.lacks = &r.spec.Fields[f]
		}
		h.columns = append(h.columns, column)
	}
	return h
}

func (r *reader) checkColumns(h header) error {
	for field, column := range h.columns {
		for _, name := range h.names {
			if err := r.misspelt(field, text.Key(name)); err != nil && column < 0 {
				return r.at(h.line).Errorf("%w", err)
			}
		}
		for other := column + 1; column >= 0 && other < len(h.names); other++ {
			if text.Key(h.names[other]) == text.Key(h.names[column]) {
				return r.at(h.line).Errorf("columns %d and %d are both named %q; rename one", column+1, other+1, h.names[column])
			}
		}
	}
	return nil
}

// newCSV returns a parser. Tab-separated files are often written with no
// quoting at all, and there a leading tab is an empty cell, not a space.
func newCSV(in io.Reader, separator rune) *csv.Reader {
	parser := csv.NewReader(in)
	parser.Comma, parser.FieldsPerRecord = separator, -1
	parser.LazyQuotes, parser.TrimLeadingSpace = separator == '\t', separator != '\t'
	return parser
}
