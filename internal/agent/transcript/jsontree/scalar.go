package jsontree

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
)

func (p *parser) quoted() error {
	s, i := p.s, p.i+1
	for {
		i = plain(s, i)
		p.i = i
		switch {
		case i < len(s) && s[i] == '"':
			p.i++
			return nil
		case i == len(s) || s[i] != '\\':
			return p.unexpected("the end of a string")
		}
		if p.i++; p.i == len(s) {
			return errShort
		}
		switch s[p.i] {
		case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		case 'u':
			for range 4 {
				if p.i++; p.i == len(s) || !isDigit(s[p.i]) && (s[p.i]|0x20 < 'a' || s[p.i]|0x20 > 'f') {
					return p.unexpected("a hexadecimal digit")
				}
			}
		default:
			return p.unexpected("an escape")
		}
		i = p.i + 1
	}
}

// plain skips to the next quote, backslash or control character. Most of a
// transcript is text, so it tests eight bytes at a time.
func plain(s string, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(s); i += 8 {
		b := s[i : i+8]
		w := uint64(b[0]) | uint64(b[1])<<8 | uint64(b[2])<<16 | uint64(b[3])<<24 |
			uint64(b[4])<<32 | uint64(b[5])<<40 | uint64(b[6])<<48 | uint64(b[7])<<56
		if found := ((w - ones*' ') | ((w ^ ones*'"') - ones) | ((w ^ ones*'\\') - ones)) &^ w & highs; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(s) && s[i] >= ' ' && s[i] != '"' && s[i] != '\\' {
		i++
	}
	return i
}

// unquote gives the text of a string that quoted has accepted.
func unquote(raw string) string {
	s := raw[1 : len(raw)-1]
	if strings.IndexByte(s, '\\') < 0 {
		return s
	}
	var b strings.Builder
	b.Grow(len(s))
	for i := plain(s, 0); i < len(s); i = plain(s, 0) {
		b.WriteString(s[:i])
		c := s[i+1]
		switch s = s[i+2:]; c {
		case '"', '\\', '/':
			b.WriteByte(c)
		case 'u':
			r := hex4(s)
			if s = s[4:]; utf16.IsSurrogate(r) && strings.HasPrefix(s, `\u`) && utf16.IsSurrogate(hex4(s[2:])) {
				r, s = utf16.DecodeRune(r, hex4(s[2:])), s[6:]
			}
			b.WriteRune(r)
		default:
			b.WriteByte("\n\t\r\b\f"[strings.IndexByte("ntrbf", c)])
		}
	}
	b.WriteString(s)
	return b.String()
}

func hex4(s string) rune {
	v, _ := strconv.ParseUint(s[:4], 16, 16)
	return rune(v)
}

func (p *parser) scalar() error {
	rest := p.s[p.i:]
	if rest != "" && !isDigit(rest[0]) {
		words := []string{"null", "true", "false", "NaN", "Infinity", "-Infinity"}
		if p.check {
			words = words[:3] // the others are Python's
		}
		for _, word := range words {
			if strings.HasPrefix(rest, word) {
				p.i += len(word)
				return nil
			}
			if strings.HasPrefix(word, rest) {
				return errShort
			}
		}
	}
	p.accept("-")
	if !p.accept("0") && !p.digits() {
		return p.unexpected("a value")
	}
	if p.accept(".") && !p.digits() {
		return p.unexpected("a digit")
	}
	if p.accept("eE") {
		if p.accept("+-"); !p.digits() {
			return p.unexpected("a digit")
		}
	}
	return nil
}

func (p *parser) accept(set string) bool {
	ok := p.i < len(p.s) && strings.IndexByte(set, p.s[p.i]) >= 0
	if ok {
		p.i++
	}
	return ok
}

func (p *parser) digits() bool {
	start := p.i
	for p.i < len(p.s) && isDigit(p.s[p.i]) {
		p.i++
	}
	return p.i > start
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
