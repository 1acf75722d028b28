package datafile

import (
	"bufio"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/evalgate/evalgate/internal/text"
)

// ErrQuote marks a bad record whose open quote may have swallowed the rows below it.
var ErrQuote = errors.New(`put the cell in quotes and write each " inside it as ""`)

// readSheet reads CSV or TSV. start is the beginning of in, not yet consumed,
// and startErr the read error that cut it short, if any.
func (r *reader) readSheet(in *bufio.Reader, start []byte, startErr error) error {
	sample := string(start)
	if !strings.Contains(sample, "\n") && strings.Contains(strings.TrimSpace(sample), "\r") { // Excel's "Macintosh CSV"
		sample, in = strings.Map(crToLF, sample), bufio.NewReader(transform.NewReader(in, runes.Map(crToLF)))
	}
	h, err := r.findHeader(sample)
	if err != nil {
		if startErr != nil && !errors.Is(startErr, io.EOF) {
			return r.readError(1+strings.Count(sample, "\n"), startErr)
		}
		return err
	}
	for range h.line {
		if _, err := in.ReadString('\n'); err != nil && !errors.Is(err, io.EOF) {
			return r.readError(h.line, err)
		}
	}
	source := &meter{Reader: in}
	quotes := &bareQuotes{Reader: source, separator: h.separator}
	var rows io.Reader = quotes
	if h.separator == '\t' {
		rows = source
	}
	parser := newCSV(bufio.NewReaderSize(rows, 64<<10), h.separator)
	parser.ReuseRecord = true
	r.row.Header = h.names
	s := sheet{reader: r, header: h}
	for {
		source.sinceRecord = 0
		next := h.line + source.lineAt(parser.InputOffset())
		cells, err := parser.Read()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && source.sinceRecord > MaxRecord {
			return r.readError(next, bufio.ErrTooLong)
		}
		if quoting, ok := errors.AsType[*csv.ParseError](err); ok {
			err = r.skip(h.line+quoting.StartLine, "a quote is stray or not closed; %w", ErrQuote)
		} else if err != nil {
			return r.readError(next, err)
		} else {
			line, _ := parser.FieldPos(0)
			quotes.restore(cells)
			err = s.take(h.line+line, cells)
		}
		if err != nil {
			return err
		}
	}
}

func crToLF(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// sheet checks each row against the header.
type sheet struct {
	*reader
	header header
	width  int // of the first row: every row must have as many cells
}

func (s *sheet) take(line int, cells []string) error {
	if blank(cells) || s.repeatsHeader(cells) {
		return nil
	}
	names := s.header.names
	// Either the header or the rows may end in spare separators, so long as the rows agree.
	shared := min(len(cells), len(names))
	if s.width == 0 && blank(cells[shared:]) && blank(names[shared:]) {
		s.width = len(cells)
	}
	if s.header.separator == '\t' && slices.ContainsFunc(cells, swallowsRows) {
		return s.skip(line, "a quote is not closed, so the rows below it were read as one cell; %w", ErrQuote)
	}
	if len(cells) != s.width && len(cells) < len(names) {
		return s.skip(line, "this row has %s and the header has %d; look for a missing %q or a stray quote",
			text.Count(len(cells), "cell"), len(names), string(s.header.separator))
	}
	if len(cells) != s.width || !blank(cells[shared:]) {
		return s.skip(line, "this row has %s and the header has %d; put quotes around a text that contains %q",
			text.Count(len(cells), "cell"), len(names), string(s.header.separator))
	}
	for i, column := range s.header.columns {
		if column >= 0 {
			s.row.Values[i] = clean(cells[column])
		}
	}
	s.row.Cells = cells
	return s.emit(line)
}

// repeatsHeader spots the header again, as in sheets joined end to end.
func (s *sheet) repeatsHeader(cells []string) bool {
	return len(cells) > 1 && slices.EqualFunc(cells, s.header.names, func(cell, name string) bool {
		return strings.EqualFold(strings.TrimSpace(strings.TrimPrefix(cell, "\ufeff")), name)
	})
}

// swallowsRows spots a later line of a cell that has a tab after text. A stack
// trace has tabs too, but as indentation.
func swallowsRows(cell string) bool {
	_, below, _ := strings.Cut(cell, "\n")
	for line := range strings.Lines(below) {
		if strings.Contains(strings.TrimSpace(line), "\t") {
			return true
		}
	}
	return false
}

func blank(cells []string) bool {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			return false
		}
	}
	return true
}
