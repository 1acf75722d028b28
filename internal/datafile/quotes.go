package datafile

import (
	"bytes"
	"io"
	"strings"
	"unicode"
)

// hiddenQuote is a byte that valid UTF-8 never holds.
const hiddenQuote = "\xff"

// bareQuotes hides from the CSV parser each quote inside an unquoted cell, as in
// 5" disk. LazyQuotes would also accept an unclosed quote, which swallows rows.
type bareQuotes struct {
	io.Reader
	separator rune

	quoted     bool
	justClosed bool // the last byte closed a quoted cell, unless it was the first of ""
	inCell     bool // the current cell has had something other than spaces
	hidden     bool
}

func (b *bareQuotes) Read(p []byte) (int, error) {
	n, err := b.Reader.Read(p)
	for rest := p[:n]; ; {
		before, after, found := bytes.Cut(rest, []byte{'"'})
		b.justClosed = b.justClosed && len(before) == 0
		if said := bytes.TrimRightFunc(before, func(r rune) bool { return r != '\n' && unicode.IsSpace(r) }); len(said) > 0 {
			last := rune(said[len(said)-1])
			b.inCell = last != b.separator && last != '\n'
		}
		switch {
		case !found:
			return n, err
		case b.quoted:
			b.quoted, b.justClosed = false, true
		case b.justClosed || !b.inCell:
			b.quoted, b.justClosed = true, false
		default:
			rest[len(before)], b.hidden = hiddenQuote[0], true
		}
		rest, b.inCell = after, true
	}
}

func (b *bareQuotes) restore(cells []string) {
	for i := 0; b.hidden && i < len(cells); i++ {
		cells[i] = strings.ReplaceAll(cells[i], hiddenQuote, `"`)
	}
}
