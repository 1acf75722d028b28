package weights

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

// Features holds the distinct terms of one text. Reuse it to avoid allocations.
type Features struct {
	Words []Token // the sender's own, then the rest
	Terms []Term
	Reading

	seen     keySet
	passages []passage
	part     part // being read
	strength int  // of that part
	sentence sentence
	trouble  trouble
	prose    int // the number of terms that are Prose
	pairs    int // the total strength of the Phrase terms
}

// Reading is what a text's layout and cues say, apart from any weights.
type Reading struct {
	Sentences []Span // the sender's own
	// LateAlarms are those, after the opening, that report trouble as real and present.
	LateAlarms []Span
	Discounted bool // its trouble is denied, over, planned, only asked about, a figure of speech, an advert's or an everyday one
	AtStake    bool // it has words of a buyer or a lawyer
	Formatted  bool // it has headings or code, as an issue does
}

// Read replaces the features with those of text. The lexicon of a format 1 model
// has no roles, and such a model reads a text as one run of words.
func (f *Features) Read(text string, lexicon *Lexicon) {
	f.Words, f.Terms, f.sentence.first, f.prose, f.pairs = f.Words[:0], f.Terms[:0], 0, 0, 0
	f.Reading, f.trouble = Reading{Sentences: f.Sentences[:0], LateAlarms: f.LateAlarms[:0]}, trouble{}
	f.seen.reset(len(text))
	if lexicon.roles == nil || strings.IndexByte(text, '\n') < 0 {
		f.readPassage(text, passage{0, len(text), body}, FullStrength, lexicon)
		f.addGist()
		return
	}
	f.passages = appendPassages(f.passages[:0], text)
	// A term counts where it is first seen, and strength fades, so the sender's own words go first.
	for _, own := range [...]bool{true, false} {
		for _, p := range f.passages {
			if p.part.own() == own {
				f.readPassage(text, p, int(strengths[p.part]), lexicon)
			}
		}
	}
	f.addGist()
	if hasHeading(text) {
		f.Formatted = true
		f.add(Layout, uint64(heading), 0, 0)
	}
}

func (f *Features) readPassage(text string, p passage, strength int, lexicon *Lexicon) {
	f.part, f.strength = p.part, strength
	first, end := len(f.Words), p.start
	clause, s := first, words.Scan(text[:p.end])
	for s.End = p.start; len(f.Words) < MaxWords && s.Next(); end = s.End {
		at, gap := len(f.Words), text[end:s.Start]
		if s.Break {
			if clause, f.sentence.near = at, 0; endsSentence(gap) {
				f.endSentence(isQuestion(gap))
			}
		}
		spelling, plain := hash(s.Word()), s.Word()[0] > '9' && s.Word()[len(s.Word())-1] > '9'
		stem := hash(words.Stem(s.Word()))
		f.Words = append(f.Words, Token{})
		w := &f.Words[at] // filled in place, as a term is
		w.Start, w.End, w.Stem, w.spelling, w.family = s.Start, s.End, stem, spelling, stem
		if f.add(Word, spelling, at, at) && plain && p.part.own() && (gap == "" || gap[len(gap)-1] <= ' ') {
			f.Terms[len(f.Terms)-1].Prose = true
			f.prose++
		}
		if at == clause {
			f.add(Opening, stem, at, at)
		}
		if gap != " " {
			f.addMarks(gap, at)
		}
		f.addFamilies(lexicon, clause, at)
		f.addPairs(clause, at, lexicon.roles == nil)
		if p.part == title {
			f.add(Title, f.Words[at].family, at, at)
			if at == clause { // "Add …", "How …"
				f.add(Title, join(uint64(Opening), f.Words[at].family), at, at)
			}
		}
	}
	n := len(f.Words)
	if n > 0 && n < MaxWords {
		f.addMarks(text[end:p.end], n-1)
	}
	f.endSentence(n < MaxWords && isQuestion(text[end:p.end]))
	if n > first && !p.part.own() {
		f.strength, f.Formatted = FullStrength, f.Formatted || p.part == code
		f.add(Layout, uint64(p.part), 0, 0)
	}
}

func endsSentence(gap string) bool {
	for i := range len(gap) {
		switch gap[i] {
		case '.', '!', '?', ';', '\n':
			return true
		}
	}
	return false
}

func isQuestion(gap string) bool { return gap != "" && gap[0] == '?' }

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
		if !lexicon.mayHave(key) {
			continue
		}
		main := true
		for families := lexicon.index.get(key); families != 0; families >>= 8 {
			family := int(families & 0xff)
			role := lexicon.role(family)
			if role&exact != 0 && lexicon.index.get(spellingKey(f.Words[first:])) == 0 {
				continue
			}
			if main {
				f.Words[at].family, main = uint64(family), false
			}
			if f.add(Family, uint64(family), first, at); role != 0 {
				f.sentence.note(role, family, first, at)
			}
		}
	}
}

func (f *Features) addPairs(clause, at int, format1 bool) {
	b := &f.Words[at]
	if at > clause && f.add(Phrase, join(f.Words[at-1].Stem, b.Stem), at-1, at) {
		f.pairs += int(f.Terms[len(f.Terms)-1].Strength)
	}
	if at >= paired {
		return
	}
	for first := at - 1; first >= max(0, at-nearby); first-- {
		a := &f.Words[first]
		if format1 || first < at-1 { // neighbours are a Phrase already
			f.add(Near, a.Stem+b.Stem, first, at)
		}
		if first >= clause && (a.family != a.Stem || b.family != b.Stem) {
			f.add(FamilyPair, join(a.family, b.family), first, at)
		}
	}
	if first := at - nearby - 1; format1 && first >= 0 { // it reaches one word further
		f.add(Near, f.Words[first].Stem+b.Stem, first, at)
	}
}

// add counts a term once, and reports whether it is new. Strength fades along a long text,
// whose point is usually in its title and first lines rather than in the logs pasted below.
func (f *Features) add(kind Kind, id uint64, first, last int) bool {
	key := join(uint64(kind), id)
	if !f.seen.add(key) {
		return false
	}
	strength := f.strength
	if last > lead {
		strength = min(strength, FullStrength/4+FullStrength*3/4*lead/last)
	}
	// Filled in place: copying a term that was just built stalls the processor.
	f.Terms = append(f.Terms, Term{})
	t := &f.Terms[len(f.Terms)-1]
	t.Key, t.First, t.Last, t.Kind, t.Strength = key, uint16(first), uint16(last), kind, uint8(strength)
	return true
}
