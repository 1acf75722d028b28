package weights

import "slices"

// A dense body has 16 bits for each column, padded to whole blocks. Weights are
// stored plus an offset, so that none is negative and one addition sums several.
const (
	weightSize   = 2
	blockColumns = 4
	blockSize    = blockColumns * weightSize
	offset       = 1 << 15
)

func denseSize(columns int) int { return (columns + blockColumns - 1) / blockColumns * blockSize }

func appendDense(data []byte, columns int, cells []Cell) []byte {
	start := len(data)
	for range denseSize(columns) / weightSize {
		data = le.AppendUint16(data, offset)
	}
	for _, c := range cells {
		le.PutUint16(data[start+c.column()*weightSize:], uint16(c.weight()+offset))
	}
	return data
}

func denseWeight(body []byte, column int) int64 {
	return int64(le.Uint16(body[column*weightSize:])) - offset
}

// denseRow is where a body starts in the data, and the strength of its term.
type denseRow struct{ at, strength uint32 }

// addDense adds rows to the scores, which are padded as the rows are.
func addDense(scores []int64, data []byte, rows []denseRow) {
	const most = 1 << 32 / (2 * offset * FullStrength) // keeps each column's sum within 32 bits
	for some := range slices.Chunk(rows, most) {
		var excess int64
		for _, r := range some {
			excess += int64(r.strength) * offset
		}
		for column := 0; column < len(scores); column += 2 * blockColumns {
			second := min(blockSize, (len(scores)-column-blockColumns)*weightSize) // 0 if there is none
			sums := sumBlocks(data[column*weightSize:], uint32(second), some)
			sums[0].addTo(scores[column:], excess)
			if second > 0 {
				sums[1].addTo(scores[column+blockColumns:], excess)
			}
		}
	}
}

// blockSum holds the sums of four columns. Blocks are added whole, with the columns carrying
// into each other, and their odd columns alone, 32 bits each. The difference is the even ones.
type blockSum struct{ all, odd uint64 }

func (s blockSum) addTo(scores []int64, excess int64) {
	even, block := s.all-s.odd<<16, scores[:blockColumns]
	block[0] += int64(uint32(even)) - excess
	block[1] += int64(uint32(s.odd)) - excess
	block[2] += int64(even>>32) - excess
	block[3] += int64(s.odd>>32) - excess
}

// sumBlocks sums two blocks of each row in one pass: its first, and that second bytes on.
//
//go:noinline
func sumBlocks(data []byte, second uint32, rows []denseRow) [2]blockSum {
	const alternate = 0x0000ffff0000ffff
	var allA, oddA, allB, oddB uint64
	for _, r := range rows {
		both, strength := data[r.at:int(r.at)+blockSize+int(second)], uint64(r.strength)
		a, b := le.Uint64(both), le.Uint64(both[len(both)-blockSize:])
		allA += a * strength
		oddA += a >> 16 & alternate * strength
		allB += b * strength
		oddB += b >> 16 & alternate * strength
	}
	return [2]blockSum{{allA, oddA}, {allB, oddB}}
}
