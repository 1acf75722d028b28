// Package words splits text into whole words and finds phrases in it, so that
// the classifier and the rules agree on what a word is.
//
// Trained models depend on how words are split and stemmed. A change to either
// needs a new model format.
package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxWord is the number of bytes of a word that count; the rest is skipped.
const MaxWord = 48

// Scanner walks through the words of a text without allocating. A word is a run
// of letters and digits, less any apostrophes inside it. In scripts that are
// written without spaces, each character is a word. A copy of a Scanner goes
// on independently.
type Scanner struct {
	Start, End int  // the current word is text[Start:End]
	Break      bool // a clause or paragraph ended just before it

	text string
	size int
	word [MaxWord]byte
}

// Scan returns a Scanner positioned before the first word.
func Scan(text string) Scanner { return Scanner{text: text} }

// Word is the current word in lower case. It holds until Next, and the caller may change it.
func (s *Scanner) Word() []byte { return s.word[:s.size] }

// Next moves to the next word, and reports whether there is one.
func (s *Scanner) Next() bool {
	if at := s.End; at+1 < len(s.text) && s.text[at] == ' ' && lowerASCII(s.text[at+1]) != 0 {
		s.Start, s.Break = at+1, false
	} else {
		s.skipGap()
	}
	// Most words are plain letters up to a space.
	rest, n := s.text[s.Start:], 0
	for ; n < len(rest) && n < MaxWord && lowerASCII(rest[n]) != 0; n++ {
		s.word[n] = lowerASCII(rest[n])
	}
	s.size, s.End = n, s.Start+n
	if n < len(rest) && rest[n] != ' ' {
		s.finishWord()
	}
	return s.End > s.Start
}

// finishWord reads the rest of a word, in any script.
func (s *Scanner) finishWord() {
	at, full, combines := s.End, false, false
	for at < len(s.text) {
		if c := lowerASCII(s.text[at]); c != 0 {
			if s.size < MaxWord && !full {
				s.word[s.size] = c
				s.size++
			}
			at++
			continue
		}
		r, width := utf8.DecodeRuneInString(s.text[at:])
		if isIgnored(r) && at+width < len(s.text) && lowerASCII(s.text[at+width]) != 0 {
			at += width
			continue
		}
		alone := isUnspaced(r)
		if !isWordRune(r) || alone && at > s.Start {
			break
		}
		r = unicode.ToLower(r)
		if full = full || s.size+utf8.RuneLen(r) > MaxWord; !full {
			s.size += utf8.EncodeRune(s.word[s.size:], r)
		}
		combines = combines || isCombining(r)
		if at += width; alone && !startsWithVoicing(s.text[at:]) || isVoicing(r) {
			break
		}
	}
	if combines { // macOS writes é as e and an accent
		s.size = copy(s.word[:], norm.NFC.String(string(s.Word())))
		for !utf8.Valid(s.Word()) { // a few marks grow, and the cut may fall inside one
			s.size--
		}
	}
	s.End = at
}

// skipGap sets Start and Break. Punctuation ends a clause only before a space,
// unlike that in "example.com", and one line end is just wrapped text.
func (s *Scanner) skipGap() {
	at, stop, lines := s.End, false, 0
	s.Break = false
	for at < len(s.text) && lowerASCII(s.text[at]) == 0 {
		r, width := utf8.DecodeRuneInString(s.text[at:])
		switch r {
		case '\n':
			lines++
			s.Break = s.Break || stop || lines > 1
		case ' ', '\t', '\u00a0':
			s.Break = s.Break || stop
		case '.', ',', ';', ':', '!', '?':
			stop = true
		case '。', '、', '，', '！', '？':
			s.Break = true
		default:
			if isWordRune(r) && !unicode.IsMark(r) {
				s.Start = at
				return
			}
		}
		at += width
	}
	s.Start = at
}

// lowerASCII returns 0 for all but ASCII letters and digits.
func lowerASCII(c byte) byte { return lowered[c] }

var lowered = func() (table [256]byte) {
	for c := byte('a'); c <= 'z'; c++ {
		table[c], table[c-'a'+'A'] = c, c
	}
	for c := byte('0'); c <= '9'; c++ {
		table[c] = c
	}
	return table
}()

// isIgnored reports the apostrophes and the soft hyphen, which do not end a word.
func isIgnored(r rune) bool { return r == '\'' || r == '’' || r == '\u00ad' }

func isWordRune(r rune) bool {
	return r >= utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r))
}

// isCombining reports the accents and the parts of Korean and Japanese syllables that may be written apart.
func isCombining(r rune) bool {
	return 0x300 <= r && r <= 0x36f || 0x1100 <= r && r <= 0x11ff || isVoicing(r)
}

func isVoicing(r rune) bool { return r == '\u3099' || r == '\u309a' }

func startsWithVoicing(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return isVoicing(r)
}

func isUnspaced(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}
