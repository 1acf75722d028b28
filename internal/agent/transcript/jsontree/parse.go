package jsontree

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on one record.
const (
	MaxSize   = 128 << 20
	MaxDepth  = 500
	MaxValues = 8_000_000
)

var (
	errShort    = errors.New("not valid JSON: it ends in the middle of a value")
	errTooDeep  = fmt.Errorf("the JSON is nested deeper than the limit of %d levels", MaxDepth)
	errTooMany  = fmt.Errorf("this record is over the limit of %d million values; write one run a line", MaxValues/1_000_000)
	errTooLarge = fmt.Errorf("this record is over the limit of %d MiB; write one run a line, or a list of runs", MaxSize>>20)
)

type parser struct {
	s      string
	i      int
	line   int
	embed  bool // the text lies in a string, all of it on one line
	check  bool // build nothing, and hold to the standard
	values int
	stack  []Node // the children of the containers that are open
	arena  []Node
}

// Parse parses text that was found on one line of a file.
func Parse(s string, line int) (*Node, error) {
	n, rest, err := ParsePrefix(s, line)
	if err == nil && strings.TrimSpace(rest) != "" {
		return nil, errors.New("not valid JSON: text follows the value")
	}
	return n, err
}

// ParsePrefix is Parse for a value that other text may follow.
func ParsePrefix(s string, line int) (n *Node, rest string, err error) {
	p := parser{s: s, line: line, embed: true}
	root, err := p.value(0)
	if err != nil {
		return nil, s, err
	}
	return &root, s[p.i:], nil
}

// Valid reports whether s is standard JSON within the limit on nesting.
func Valid(s string) bool {
	p := parser{s: s, check: true}
	_, err := p.value(0)
	return err == nil && p.peek() == 0 && p.i == len(s)
}

// peek skips white space and returns the next byte, or 0 at the end.
func (p *parser) peek() byte {
	for ; p.i < len(p.s); p.i++ {
		switch c := p.s[p.i]; c {
		case ' ', '\t', '\r':
		case '\n':
			if !p.embed {
				p.line++
			}
		default:
			return c
		}
	}
	return 0
}

func (p *parser) unexpected(want string) error {
	if p.i >= len(p.s) {
		return errShort
	}
	if p.check {
		return errors.ErrUnsupported // nobody reads it, and most text is not JSON
	}
	r, _ := utf8.DecodeRuneInString(p.s[p.i:])
	return fmt.Errorf("not valid JSON: expected %s, found %q", want, r)
}

func (p *parser) value(depth int) (n Node, err error) {
	c := p.peek()
	start := p.i
	n.Line = p.line
	switch c {
	case '{', '[':
		n.Kids, err = p.container(c, depth)
	case '"':
		err = p.quoted()
	default:
		err = p.scalar()
	}
	n.Raw = p.s[start:p.i]
	return n, err
}

func (p *parser) container(open byte, depth int) ([]Node, error) {
	if depth == MaxDepth {
		return nil, errTooDeep
	}
	base, closer := len(p.stack), open+2
	p.i++
	for more := p.peek() != closer; more; {
		if err := p.child(open == '{', depth); err != nil {
			return nil, err
		}
		switch p.peek() {
		case ',':
			p.i++
		case closer:
			more = false
		default:
			return nil, p.unexpected("a comma or " + string(closer))
		}
	}
	p.i++
	kids := p.stack[base:]
	p.stack = p.stack[:base]
	if len(kids) > cap(p.arena)-len(p.arena) {
		p.arena = make([]Node, 0, max(len(kids), min(2*cap(p.arena), 256), 8))
	}
	p.arena = append(p.arena, kids...)
	return p.arena[len(p.arena)-len(kids) : len(p.arena) : len(p.arena)], nil
}

func (p *parser) child(keyed bool, depth int) error {
	var key string
	if keyed {
		if p.peek() != '"' {
			return p.unexpected("a key in double quotes")
		}
		start := p.i
		if err := p.quoted(); err != nil {
			return err
		}
		if key = p.s[start:p.i]; p.peek() != ':' {
			return p.unexpected("a colon")
		}
		p.i++
	}
	n, err := p.value(depth + 1)
	// Lists of numbers, such as token ids, can be vast and hold no record.
	if err != nil || p.check || !keyed && (isDigit(n.Raw[0]) || n.Raw[0] == '-') {
		return err
	}
	if p.values++; p.values > MaxValues {
		return errTooMany
	}
	if keyed {
		n.Key = unquote(key)
	}
	p.stack = append(p.stack, n)
	return nil
}
