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
		for column := 0; column < len(scores); column += blockColumns {
			even, odd := sumBlocks(data[column*weightSize:], some)
			block := scores[column:][:blockColumns]
			block[0] += int64(uint32(even)) - excess
			block[1] += int64(uint32(odd)) - excess
			block[2] += int64(even>>32) - excess
			block[3] += int64(odd>>32) - excess
		}
	}
}

// sumBlocks returns the sums of four columns, 32 bits each. It adds the blocks whole, with the
// columns carrying into each other, and their odd columns alone. The difference is the even ones.
//
//go:noinline
func sumBlocks(data []byte, rows []denseRow) (even, odd uint64) {
	const alternate = 0x0000ffff0000ffff
	var all uint64
	for _, r := range rows {
		block := le.Uint64(data[r.at : int(r.at)+blockSize])
		all += block * uint64(r.strength)
		odd += block >> 16 & alternate * uint64(r.strength)
	}
	return all - odd<<16, odd
}
