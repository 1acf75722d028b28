package train

import "math"

// merge replaces each group of proportional features with one, and returns how many
// features are left. The terms that only one text has are such a group, and so are the
// pieces of a rare word. The solver finds the same weights, with less to add up.
func (m *matrix) merge() (features int) {
	first, signatures := make([]float32, len(m.keys)), make([]uint64, len(m.keys))
	for text, vector := range m.vectors {
		for _, e := range vector {
			if first[e.feature] == 0 {
				first[e.feature] = e.value
			}
			ratio := uint64(float32(e.value/first[e.feature]*1021) + 0.5)
			mixed := (signatures[e.feature] ^ (uint64(text)<<32 | ratio)) * 0x9e3779b97f4a7c15
			signatures[e.feature] = mixed ^ mixed>>29
		}
	}
	groups, groupOf := map[uint64]int32{}, make([]int32, len(first))
	var leaders []int32
	var squares []float64
	for f, signature := range signatures {
		g, known := groups[signature]
		if !known {
			g = int32(len(leaders))
			groups[signature], leaders, squares = g, append(leaders, int32(f)), append(squares, 0)
		}
		groupOf[f] = g
		squares[g] += float64(float64(first[f]) * float64(first[f]))
	}
	shares := first // of each feature in its group, whose squares add up to 1
	for f, g := range groupOf {
		if squares[g] > 0 {
			shares[f] = float32(float64(first[f]) / math.Sqrt(squares[g]))
		}
	}
	merged := m.entries[:0] // in place, since no vector grows
	for text, vector := range m.vectors {
		start := len(merged)
		for _, e := range vector {
			if g := groupOf[e.feature]; leaders[g] == e.feature {
				merged = append(merged, entry{g, e.value / shares[e.feature]})
			}
		}
		m.vectors[text] = merged[start:len(merged):len(merged)]
	}
	for i, part := range m.parts {
		m.parts[i] = entry{groupOf[part.feature], part.value * shares[part.feature]}
	}
	return len(leaders)
}
