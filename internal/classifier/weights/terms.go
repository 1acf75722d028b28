package weights

// Kind is the sort of a term.
type Kind uint8

// The kinds of terms. Words have families, such as "money", from a Lexicon.
// Models store these numbers.
const (
	Word       Kind = iota
	Phrase          // two words side by side
	Near            // two words a little apart, in either order
	Family          // the family of a word or phrase
	FamilyPair      // a family near a word or another family
	Opening         // the first word of a clause
	Mark            // punctuation, such as a question mark
	Stem            // part of a word's row, never a term of a text
	Piece           // likewise: a run of letters
	Scope           // a word for trouble, with the cue that negates or dates it
	Title           // a word or family of the first line
	Layout          // a part that the text has, such as a quotation
	Gist            // why a text's words for trouble report none
	Kinds
)

// MaxWords is the number of words of a text that are read.
const MaxWords = 2000

// FullStrength is the strength of a term near the start of a text.
const FullStrength = 16

// Distances, in words.
const (
	nearby  = 3   // the reach of a Near pair or a FamilyPair
	opening = 8   // a sentence that starts after this many words is late
	lead    = 48  // strength fades from here
	paired  = 128 // from here, only neighbours make pairs
)

// Term is one piece of evidence in a text.
type Term struct {
	Key         uint64
	First, Last uint16 // its first and last word, as indexes of Features.Words
	Kind        Kind
	Strength    uint8
	Prose       bool // a Word that the sender wrote as a word, rather than in code or a quotation
}

// Token is one word of a text.
type Token struct {
	Start, End int
	Stem       uint64
	spelling   uint64
	family     uint64 // or the stem, for a word that has none
}
