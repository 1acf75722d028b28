package train

import (
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/weights"
)

// entry is one value of a sparse vector.
type entry struct {
	feature int32
	value   float32
}

// matrix is the training texts as vectors of features.
//
// A model stores rows, not features. A word's row is the sum of the features
// of its stem and its pieces, so that scoring it takes one look-up; every other
// row is one feature.
type matrix struct {
	keys     []uint64 // by row
	parts    []entry  // the features of every row, end to end
	starts   []int32  // by row, and one more: where its parts start
	masses   []uint16 // by row
	unknown  [weights.Kinds]uint16
	vectors  [][]entry // by text
	entries  []entry   // the vectors, end to end, so that reading them in order is fast
	features int
}

func newMatrix(v vocabulary, examples []example, s style) *matrix {
	counts := v.count(examples)
	kept := v.keep(counts)
	m := &matrix{keys: make([]uint64, len(kept)), starts: make([]int32, len(kept)+1), masses: make([]uint16, len(kept))}
	rowOf, features := slices.Repeat([]int32{-1}, len(v)), make([]entry, len(kept))
	for i, id := range kept {
		rowOf[id], m.keys[i] = int32(i), v[id].key
		features[i] = entry{int32(i), float32(v[id].emphasis * s.favour(int(counts[id]), len(examples)))}
	}
	for i, id := range kept {
		for _, part := range v[id].parts {
			m.parts = append(m.parts, features[rowOf[part]])
		}
		if v[id].parts == nil {
			m.parts = append(m.parts, features[i])
		}
		m.starts[i+1] = int32(len(m.parts))
		squares := 0.0
		for _, part := range m.row(int32(i)) {
			squares += float64(part.value * part.value)
		}
		m.masses[i] = mass(squares)
	}
	// Unknown terms have mass too, so a text that is mostly unknown gets weak scores.
	for kind, emphasis := range termEmphasis {
		m.unknown[kind] = mass(emphasis * emphasis / 2)
	}
	sums := make([]float64, len(kept))
	size := 0
	for _, id := range kept {
		size += int(counts[id])
	}
	m.entries = make([]entry, 0, size)
	for _, e := range examples {
		vector := m.appendVector(m.entries[len(m.entries):], e.terms, rowOf, sums)
		m.vectors, m.entries = append(m.vectors, vector), m.entries[:len(m.entries)+len(vector)]
	}
	m.features = m.merge()
	return m
}

func (m *matrix) row(i int32) []entry { return m.parts[m.starts[i]:m.starts[i+1]] }

// appendVector does for training what Weights.Score does with rows. It leaves sums all 0, as it found them.
func (m *matrix) appendVector(vector []entry, terms []occurrence, rowOf []int32, sums []float64) []entry {
	total := int64(weights.BaseMass)
	for _, o := range terms {
		row, squared := rowOf[o.row], int64(o.strength)*int64(o.strength)
		if row < 0 {
			total += squared * int64(m.unknown[o.kind])
			continue
		}
		total += squared * int64(m.masses[row])
		for _, part := range m.row(row) {
			if sums[part.feature] == 0 {
				vector = append(vector, entry{feature: part.feature})
			}
			sums[part.feature] += float64(float64(o.strength) * float64(part.value))
		}
	}
	length := math.Sqrt(float64(total) / weights.MassOne)
	for i, e := range vector {
		vector[i].value, sums[e.feature] = float32(sums[e.feature]/length), 0
	}
	return vector
}

func mass(squares float64) uint16 {
	return uint16(max(1, min(math.Round(squares*weights.MassOne), math.MaxUint16)))
}
