package weights

import (
	"unicode"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

// Kind is the sort of a term.
type Kind uint8

// The kinds of terms. Words have families, such as "money", from a Lexicon.
const (
	Word       Kind = iota
	Phrase          // two words side by side
	Near            // two words a little apart, in either order
	Family          // the family of a word or phrase
	FamilyPair      // a family near a word or another family
	Opening         // the first word of a clause
	Mark            // punctuation, such as a question mark
	Kinds
)

// MaxWords is the number of words of a text that are read.
const MaxWords = 2000

// FullStrength is the strength of a term near the start of a text.
const FullStrength = 16

// Distances, in words.
const (
	nearby       = 4   // the reach of a Near pair
	familyNearby = 3   // the reach of a FamilyPair
	lead         = 48  // strength fades from here
	paired       = 128 // from here, only neighbours make pairs
)

// Term is one piece of evidence in a text.
type Term struct {
	Key         uint64
	First, Last uint16 // its first and last word, as indexes of Features.Words
	Kind        Kind
	Strength    uint8
}

// Token is one word of a text.
type Token struct {
	Start, End int
	Stem       uint64
	family     uint64 // or the stem, for a word that has none
}

// Features holds the distinct terms of one text. Reuse it to avoid allocations.
type Features struct {
	Words []Token
	Terms []Term
	seen  keySet
}

// Read replaces the features with those of text.
func (f *Features) Read(text string, lexicon *Lexicon) {
	f.Words, f.Terms = f.Words[:0], f.Terms[:0]
	f.seen.reset(len(text))
	clause, end := 0, 0
	for s := words.Scan(text); len(f.Words) < MaxWords && s.Next(); end = s.End {
		at := len(f.Words)
		if s.Break {
			clause = at
		}
		spelling := hash(s.Word())
		stem := hash(words.Stem(s.Word()))
		f.Words = append(f.Words, Token{Start: s.Start, End: s.End, Stem: stem, family: stem})
		f.add(Word, spelling, at, at)
		if at == clause {
			f.add(Opening, stem, at, at)
		}
		f.addMarks(text[end:s.Start], at)
		f.addFamilies(lexicon, clause, at)
		f.addPairs(clause, at)
	}
	if n := len(f.Words); n > 0 && n < MaxWords {
		f.addMarks(text[end:], n-1)
	}
}

// addMarks leaves out full stops, commas and apostrophes, which every text has.
func (f *Features) addMarks(gap string, at int) {
	for _, c := range gap {
		switch c {
		case ' ':
		case '?', '!', '%', '`', '=', '@', '#', '{', '(', '[', '/', '_', '<', '>', '"', '*', ':', ';', '-', '\\', '|', '&', '+':
			f.add(Mark, uint64(c), at, at)
		case '$', '€', '£', '¥':
			f.add(Mark, '$', at, at)
		case '？', '؟':
			f.add(Mark, '?', at, at)
		case '“', '„', '«':
			f.add(Mark, '"', at, at)
		default:
			if c >= utf8.RuneSelf && unicode.Is(unicode.So, c) { // emoji, among others
				f.add(Mark, uint64(c), at, at)
			}
		}
	}
}

// addFamilies looks up the word and the phrases that it ends. The longest gives it its family.
func (f *Features) addFamilies(lexicon *Lexicon, clause, at int) {
	var key uint64
	for first := at; first >= clause && first > at-maxEntryWords; first-- {
		key = join(key, f.Words[first].Stem)
		families := lexicon.families(key)
		if families != 0 {
			f.Words[at].family = families & 0xff
		}
		for ; families != 0; families >>= 8 {
			f.add(Family, families&0xff, first, at)
		}
	}
}

func (f *Features) addPairs(clause, at int) {
	b := f.Words[at]
	if at > clause {
		f.add(Phrase, join(f.Words[at-1].Stem, b.Stem), at-1, at)
	}
	for first := at - 1; first >= max(0, at-nearby) && at < paired; first-- {
		a := f.Words[first]
		f.add(Near, a.Stem+b.Stem, first, at)
		if first >= max(clause, at-familyNearby) && (a.family != a.Stem || b.family != b.Stem) {
			f.add(FamilyPair, join(a.family, b.family), first, at)
		}
	}
}

// add counts a term once. Strength fades along a long text, whose point is
// usually in its title and first lines rather than in the logs pasted below.
func (f *Features) add(kind Kind, id uint64, first, last int) {
	key := join(uint64(kind), id)
	if !f.seen.add(key) {
		return
	}
	strength := FullStrength
	if last > lead {
		strength = FullStrength/4 + FullStrength*3/4*lead/last
	}
	// Filled in place: copying a term that was just built stalls the processor.
	f.Terms = append(f.Terms, Term{})
	t := &f.Terms[len(f.Terms)-1]
	t.Key, t.First, t.Last, t.Kind, t.Strength = key, uint16(first), uint16(last), kind, uint8(strength)
}

// StemKey is the key of a word's stem, which stands in for a form that training never saw.
func (t Token) StemKey() uint64 { return join(uint64(Kinds), t.Stem) }

const shortestPiece, longestPiece = 3, 4

// AppendPieces appends the keys of a word's runs of characters, which let related
// and misspelt words share evidence. Numbers and codes have none.
func AppendPieces(keys []uint64, written string) []uint64 {
	s := words.Scan(written)
	s.Next()
	var buffer [words.MaxWord + 2]rune
	padded := append(buffer[:0], ' ')
	for word := s.Word(); len(word) > 0; {
		c, width := utf8.DecodeRune(word)
		if '0' <= c && c <= '9' {
			return keys
		}
		padded, word = append(padded, c), word[width:]
	}
	padded = append(padded, ' ')
	for start := range padded {
		key := uint64(Kinds + 1)
		for n, c := range padded[start:min(start+longestPiece, len(padded))] {
			if key = join(key, uint64(c)); n+1 >= shortestPiece {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
