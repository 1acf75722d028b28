package weights

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

const maxEntryWords = 3

// Lexicon sorts words and phrases into families of like meaning, so that what
// is learnt about "invoice" carries over to "receipt". A model holds its own
// copy, and so answers the same under a later release.
type Lexicon struct {
	keys    []uint64
	members []uint32 // up to four families of each key, a byte each, the main one lowest
	roles   []Role   // by family, which are numbered from 1
	index   table
	filter  [1 << 10]uint64 // a bit for each key, which answers for most absent ones
}

// NewLexicon takes each family's entries and role. An entry's first family is its main one.
func NewLexicon(families [][]string, roles ...Role) (*Lexicon, error) {
	if len(families) > math.MaxUint8 {
		return nil, fmt.Errorf("%d families are over the limit of %d", len(families), math.MaxUint8)
	}
	members := map[uint64]uint32{}
	for i, entries := range slices.Backward(families) {
		for _, entry := range entries {
			var stems []uint64
			var tokens []Token
			for s := words.Scan(entry); s.Next(); {
				tokens = append(tokens, Token{spelling: hash(s.Word())})
				stems = append(stems, hash(words.Stem(s.Word())))
			}
			if len(stems) == 0 || len(stems) > maxEntryWords {
				return nil, fmt.Errorf("%q does not have 1 to %d words", entry, maxEntryWords)
			}
			var key uint64
			for _, stem := range slices.Backward(stems) {
				key = join(key, stem)
			}
			if family := uint32(i + 1); members[key]&0xff != family {
				members[key] = members[key]<<8 | family
			}
			if i < len(roles) && roles[i]&exact != 0 {
				members[spellingKey(tokens)] = uint32(i + 1)
			}
		}
	}
	l := &Lexicon{keys: slices.Sorted(maps.Keys(members)), roles: roles}
	for _, key := range l.keys {
		l.members = append(l.members, members[key])
	}
	l.buildIndex()
	return l, nil
}

func (l *Lexicon) buildIndex() {
	l.index = newTable(len(l.keys))
	for i, key := range l.keys {
		l.index.put(key, uint64(l.members[i]))
		l.filter[uint16(key)/64] |= 1 << (key % 64)
	}
}

func (l *Lexicon) mayHave(key uint64) bool { return l.filter[uint16(key)/64]>>(key%64)&1 != 0 }

// exact are the roles whose entries match only as they are spelt: "fixed" ends trouble, and "fix" does not.
const exact = Setting | Ending | Pitch

func spellingKey(phrase []Token) uint64 {
	key := uint64(exact)
	for _, t := range phrase {
		key = join(key, t.spelling)
	}
	return key
}

func (l *Lexicon) role(family int) Role {
	if family < 1 || family > len(l.roles) {
		return 0
	}
	return l.roles[family-1]
}
