package weights

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The longest text and the most extreme weights would show a carry from one column into the next.
func TestRowsAddUpWhateverTheirLayout(t *testing.T) {
	lexicon, err := NewLexicon(nil)
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	for i := range MaxWords {
		text.WriteString("w" + strconv.Itoa(i) + " ")
	}
	var features Features
	features.Read(text.String(), lexicon)
	random := rand.New(rand.NewPCG(1, 2))
	for _, columns := range []int{1, 4, 7, 77} {
		var keys []uint64
		var sizes []uint16
		var cells []Cell
		sums := make([]int64, columns)
		for _, term := range features.Terms {
			before, share := len(cells), random.Float64()
			for column := range columns {
				if column == 0 || random.Float64() < share {
					weight := [...]int16{math.MaxInt16, -math.MaxInt16, int16(random.Int32())}[column%3]
					cells = append(cells, NewCell(column, weight))
					sums[column] += int64(term.Strength) * int64(weight)
				}
			}
			keys, sizes = append(keys, term.Key), append(sizes, uint16(len(cells)-before))
		}
		w := &Weights{Header: Header{Bias: make([]int32, columns)}, Lexicon: lexicon,
			Rows: NewRows(columns, keys, make([]uint16, len(keys)), sizes, cells)}
		var ws Workspace
		w.Score(text.String(), &ws)
		weights := make([]int64, columns)
		for column := range columns {
			for _, term := range features.Terms {
				weights[column] += int64(term.Strength) * w.Rows.weight(w.Rows.get(term.Key), column)
			}
			if want := sums[column] * (rootMassOne << 20 / ws.length) >> 20; ws.Scores[column] != want {
				t.Errorf("column %d of %d scores %d, want %d", column, columns, ws.Scores[column], want)
			}
		}
		if !slices.Equal(weights, sums) || !w.Rows.consistent(columns) {
			t.Errorf("%d columns: the rows do not read back as they were written", columns)
		}
	}
}
