package train

import "github.com/evalgate/evalgate/internal/classifier/weights"

// maxRows keeps a model small enough to commit: past it, the rarest rows are left out.
const maxRows = 250_000

// vocabulary numbers the terms, stems and pieces of all the texts, which are
// so read only once. It holds no counts: each fold makes its own.
type vocabulary []row

type row struct {
	key      uint64
	emphasis float64
	parts    []int32 // of a word: its stem and pieces
	loose    bool    // a pair of a kind so plentiful that one sighting means nothing
}

// occurrence is a term of one text.
type occurrence struct {
	row      int32
	kind     weights.Kind
	strength uint8
}

// newVocabulary also fills in each example's terms.
func newVocabulary(examples []example, lexicon *weights.Lexicon) (v vocabulary) {
	ids := map[uint64]int32{}
	number := func(r row) int32 {
		id, known := ids[r.key]
		if !known {
			id = int32(len(v))
			ids[r.key], v = id, append(v, r)
		}
		return id
	}
	var features weights.Features
	for i := range examples {
		e := &examples[i]
		features.Read(e.Text, lexicon)
		e.terms = make([]occurrence, len(features.Terms))
		for j, t := range features.Terms {
			id := number(row{key: t.Key, emphasis: termEmphasis[t.Kind], loose: t.Kind == weights.Near || t.Kind == weights.FamilyPair})
			e.terms[j] = occurrence{id, t.Kind, t.Strength}
			if t.Kind != weights.Word || v[id].parts != nil {
				continue
			}
			word := features.Words[t.First]
			parts := []int32{number(row{key: word.StemKey(), emphasis: termEmphasis[weights.Word]})}
			for _, key := range weights.AppendPieces(nil, e.Text[word.Start:word.End]) {
				parts = append(parts, number(row{key: key, emphasis: pieceEmphasis}))
			}
			v[id].parts = parts
		}
	}
	return v
}

// count returns how many of the examples have each row.
func (v vocabulary) count(examples []example) []int32 {
	counts, lastSeen := make([]int32, len(v)), make([]int32, len(v))
	for i, e := range examples {
		for _, o := range e.terms {
			counts[o.row]++
			if o.kind != weights.Word {
				continue
			}
			for _, part := range v[o.row].parts {
				if text := int32(i + 1); lastSeen[part] != text {
					lastSeen[part] = text
					counts[part]++
				}
			}
		}
	}
	return counts
}

// keep lists the rows that are common enough. A word's parts are at least as
// common as the word, and so are kept with it.
func (v vocabulary) keep(counts []int32) (kept []int32) {
	for least := int32(1); ; least += 1 + least/4 {
		kept = kept[:0]
		for id, n := range counts {
			if n >= least && (n > 1 || !v[id].loose) {
				kept = append(kept, int32(id))
			}
		}
		if len(kept) <= maxRows {
			return kept
		}
	}
}
