package result

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// scanner cuts a stream of JSON into values without parsing them. A json.Decoder
// would take longer over a large baseline than the gate takes over the suite.
type scanner struct {
	in      io.Reader
	buffer  []byte
	at      int // in buffer
	dropped int // lines before buffer
	start   int // of the last token, in buffer
	err     error
}

// line is where the last token starts.
func (s *scanner) line() int { return 1 + s.dropped + bytes.Count(s.buffer[:s.start], []byte("\n")) }

// fill reads on, and keeps what is not yet consumed.
func (s *scanner) fill() bool {
	if s.err != nil {
		return false
	}
	s.dropped += bytes.Count(s.buffer[:s.at], []byte("\n"))
	s.buffer, s.at, s.start = append(s.buffer[:0], s.buffer[s.at:]...), 0, 0
	s.buffer = slices.Grow(s.buffer, max(256<<10, len(s.buffer)))
	n, err := io.ReadFull(s.in, s.buffer[len(s.buffer):cap(s.buffer)])
	if s.buffer, s.err = s.buffer[:len(s.buffer)+n], err; errors.Is(err, io.EOF) {
		s.err = io.ErrUnexpectedEOF
	}
	return n > 0
}

// peek gives the next byte that is no space, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.at < len(s.buffer) || s.fill(); s.at++ {
		if s.start = s.at; s.buffer[s.at] > ' ' {
			return s.buffer[s.at]
		}
	}
	return 0
}

func (s *scanner) expect(want byte) error {
	switch got := s.peek(); got {
	case want:
		s.at++
		return nil
	case 0:
		return s.err
	default:
		return fmt.Errorf("expected %q, found %q", want, got)
	}
}

// each calls element for each part of a list or an object.
func (s *scanner) each(open, end byte, element func() error) error {
	err := s.expect(open)
	for first := true; err == nil && s.peek() != end; first = false {
		if !first {
			err = s.expect(',')
		}
		if err == nil {
			err = element()
		}
	}
	if err != nil {
		return err
	}
	return s.expect(end)
}

// value gives the bytes of the next value, which the next call may overwrite.
func (s *scanner) value() ([]byte, error) {
	for s.peek() != 0 {
		if n := valueLength(s.buffer[s.at:]); n >= 0 {
			s.at += n
			return s.buffer[s.at-n : s.at], nil
		}
		if !s.fill() {
			break
		}
	}
	return nil, s.err
}

// valueLength finds the separator that ends the value at the start of b, or gives -1.
func valueLength(b []byte) int {
	for i, depth := 0, 0; i < len(b); i++ {
		switch b[i] {
		case '"':
			n := stringLength(b[i:])
			if n < 0 {
				return -1
			}
			i += n - 1
		case '{', '[':
			depth++
		case '}', ']':
			if depth--; depth < 0 {
				return i
			} else if depth == 0 {
				return i + 1
			}
		case ',', ':':
			if depth == 0 {
				return i
			}
		}
	}
	return -1
}

// stringLength measures the string at the start of b with its quotes, or gives -1.
func stringLength(b []byte) int {
	for i := 1; ; i++ {
		n := bytes.IndexByte(b[i:], '"')
		if n < 0 {
			return -1
		}
		i += n
		if escapes := i - len(bytes.TrimRight(b[:i], `\`)); escapes%2 == 0 {
			return i + 1
		}
	}
}
