package weights

import (
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

// StemKey is the key of a word's stem, which stands in for a form that training never saw.
func (t Token) StemKey() uint64 { return join(uint64(Stem), t.Stem) }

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
		key := uint64(Piece)
		for n, c := range padded[start:min(start+longestPiece, len(padded))] {
			if key = join(key, uint64(c)); n+1 >= shortestPiece {
				keys = append(keys, key)
			}
		}
	}
	return keys
}
