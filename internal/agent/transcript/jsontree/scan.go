package jsontree

import (
	"errors"
	"io"
	"strings"
)

// Record is a top-level object, an element of a top-level list, or a line of other text.
type Record struct {
	Value *Node  // nil for a line of text
	List  int    // which top-level list holds it, from 1; 0 for none
	Text  string // a line that is not JSON
	Fault error  // why Text, which opens as an object does, is not one
	Line  int
}

// Scanner reads a stream a record at a time, and holds little more than one record.
type Scanner struct {
	in    io.Reader
	err   error // from in
	p     parser
	lists int
	place int  // in the open list
	lines bool // a record has been seen to take one line
}

// Places in a top-level list.
const (
	outside = iota
	beforeFirst
	afterElement
)

const chunk = 256 << 10

// NewScanner reads JSON values and lines of text, in any mixture.
func NewScanner(in io.Reader) *Scanner { return &Scanner{in: in, p: parser{line: 1}} }

// Line is the line that has been reached: after an error, the one at fault.
func (s *Scanner) Line() int { return s.p.line }

// Next returns the next record, or io.EOF. Any error ends the stream.
func (s *Scanner) Next() (Record, error) {
	p := &s.p
	for {
		start, line, place, lists := p.i, p.line, s.place, s.lists
		r, err := s.record()
		switch {
		case !errors.Is(err, errShort) && !errors.Is(err, io.EOF):
			return r, err
		case errors.Is(s.err, io.EOF):
			if errors.Is(err, errShort) {
				p.line = line + strings.Count(strings.TrimRight(p.s[start:], " \t\r\n"), "\n")
			}
			return r, err
		case s.err != nil:
			p.line = line + strings.Count(p.s[start:], "\n")
			return r, s.err
		case len(p.s)-start > MaxSize:
			p.i, p.line = start, line
			p.peek()
			return r, errTooLarge
		}
		p.i, p.line, s.place, s.lists = start, line, place, lists
		s.fill()
	}
}

// fill reads on. A record that does not fit is parsed again, so the buffer grows fourfold.
func (s *Scanner) fill() {
	rest := s.p.s[s.p.i:]
	var b strings.Builder
	size := min(max(3*len(rest), min(4*len(s.p.s)+4096, chunk)), MaxSize+1-len(rest))
	b.Grow(len(rest) + size)
	b.WriteString(rest)
	_, s.err = io.CopyN(&b, s.in, int64(size))
	s.p.s, s.p.i = b.String(), 0
}

func (s *Scanner) record() (Record, error) {
	p := &s.p
	for {
		c := p.peek()
		rest := p.s[p.i:]
		switch {
		case s.place != outside && c == ']':
			p.i++
			s.place = outside
		case s.place != outside:
			return s.element()
		case rest == "":
			return Record{}, io.EOF
		case strings.HasPrefix(rest, "\ufeff"): // files joined end to end
			p.i += len("\ufeff")
		case c == '{':
			return s.object()
		case c == '[' && opensList(rest):
			p.i++
			s.lists++
			s.place = beforeFirst
		default:
			return s.text(nil)
		}
	}
}

// opensList tells a list of records from a log's "[info]".
func opensList(s string) bool {
	s = strings.TrimLeft(s[1:], " \t\r\n")
	return s == "" || strings.IndexByte(`{["]`, s[0]) >= 0
}

func (s *Scanner) element() (Record, error) {
	if s.place == afterElement {
		if s.p.peek() != ',' {
			return Record{}, s.p.unexpected("a comma or ]")
		}
		s.p.i++
	}
	n, err := s.value()
	if err == nil && s.p.i == len(s.p.s) {
		err = errShort // a number may go on
	}
	s.place = afterElement
	return Record{Value: n, List: s.lists, Line: n.Line}, err
}

func (s *Scanner) value() (*Node, error) {
	// A new arena, lest each record keep the one before it alive.
	s.p.values, s.p.stack, s.p.arena = 0, s.p.stack[:0], nil
	n, err := s.p.value(0)
	return &n, err
}

// object reads a top-level object. Among records a line, a damaged one costs its line only.
func (s *Scanner) object() (Record, error) {
	p := &s.p
	start, line := p.i, p.line
	n, err := s.value()
	switch {
	case err == nil:
		s.lines = p.line == line
		return Record{Value: n, Line: line}, nil
	case errors.Is(err, errTooDeep), errors.Is(err, errTooMany), errors.Is(err, errShort) && !errors.Is(s.err, io.EOF):
		return Record{}, err
	}
	first, next, _ := strings.Cut(p.s[start:], "\n")
	if next == "" && s.err == nil {
		return Record{}, errShort
	}
	if strings.TrimSpace(first) == "{" || !s.lines && !strings.HasPrefix(strings.TrimLeft(next, "\r\n"), "{") {
		return Record{}, err
	}
	if p.i-start >= len(strings.TrimSpace(first)) {
		err = errShort
	}
	p.i, p.line = start, line
	return s.text(err)
}

func (s *Scanner) text(fault error) (Record, error) {
	line, _, whole := strings.Cut(s.p.s[s.p.i:], "\n")
	if !whole && !errors.Is(s.err, io.EOF) {
		return Record{}, errShort
	}
	s.p.i += len(line)
	return Record{Text: strings.TrimSpace(line), Fault: fault, Line: s.p.line}, nil
}
