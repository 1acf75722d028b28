package metric

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

// pair is an expected label and an answer, as spelt. The answer is empty for an errored case.
type pair struct{ expected, got string }

// cell is a count in the confusion matrix. Its column is -1 for errored cases.
type cell struct{ row, column, count int }

// Matrix is a sparse confusion matrix over the labels expected or predicted.
type Matrix struct {
	Labels []string
	cells  []cell
}

// LabelScore is one label's figures.
type LabelScore struct {
	Label     string   `json:"label"`
	Precision float64  `json:"precision"`
	Recall    float64  `json:"recall"`
	F1        float64  `json:"f1"`
	Support   int      `json:"support"`
	F1Change  *float64 `json:"f1_change,omitempty"` // against the baseline, on the cases that both have
}

// Confused is a cell of the matrix off its diagonal.
type Confused struct {
	Expected string `json:"expected"`
	Got      string `json:"got"`
	Count    int    `json:"count"`
}

// Confusion is the matrix of the samples that were graded by label.
func (s *Set) Confusion() *Matrix {
	if s.confusion == nil {
		pairs := map[pair]int{}
		for _, t := range s.tasks {
			for _, one := range t.trials {
				if _, labelled := one.Score(sample.Label); labelled {
					pairs[pair{one.Label, one.Got}] += int(t.copies)
				}
			}
		}
		s.confusion = newMatrix(pairs)
	}
	return s.confusion
}

// newMatrix joins the spellings of a label, and shows the one that most cases expect.
func newMatrix(pairs map[pair]int) *Matrix {
	type use struct{ expected, got int }
	uses := map[string]use{}
	for p, n := range pairs {
		uses[p.expected] = use{uses[p.expected].expected + n, uses[p.expected].got}
		uses[p.got] = use{uses[p.got].expected, uses[p.got].got + n}
	}
	delete(uses, "")
	spellings := slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(strings.Compare(text.Fold(a), text.Fold(b)), uses[b].expected-uses[a].expected, uses[b].got-uses[a].got, strings.Compare(b, a))
	})
	m := &Matrix{}
	index := map[string]int{"": -1}
	for _, s := range spellings {
		if len(m.Labels) == 0 || text.Fold(m.Labels[len(m.Labels)-1]) != text.Fold(s) {
			m.Labels = append(m.Labels, s)
		}
		index[s] = len(m.Labels) - 1
	}
	counts := map[[2]int]int{}
	for p, n := range pairs {
		counts[[2]int{index[p.expected], index[p.got]}] += n
	}
	for at, n := range counts {
		m.cells = append(m.cells, cell{at[0], at[1], n})
	}
	slices.SortFunc(m.cells, func(a, b cell) int { return cmp.Or(a.row-b.row, a.column-b.column) })
	return m
}

func (m *Matrix) counts() []int {
	counts := make([]int, len(m.cells))
	for i, c := range m.cells {
		counts[i] = c.count
	}
	return counts
}

// margin is one label's totals.
type margin struct{ right, expected, predicted int }

func (g margin) f1() float64 { return ratio(2*g.right, g.expected+g.predicted) }

// margins fills into with the totals that the cells would have with these counts.
func (m *Matrix) margins(counts []int, into []margin) []margin {
	clear(into)
	for i, c := range m.cells {
		into[c.row].expected += counts[i]
		if c.column >= 0 {
			into[c.column].predicted += counts[i]
		}
		if c.row == c.column {
			into[c.row].right += counts[i]
		}
	}
	return into
}

// Scores gives each label's figures.
func (m *Matrix) Scores() []LabelScore {
	scores := make([]LabelScore, len(m.Labels))
	for i, g := range m.margins(m.counts(), make([]margin, len(m.Labels))) {
		scores[i] = LabelScore{Label: m.Labels[i], Precision: ratio(g.right, g.predicted), Recall: ratio(g.right, g.expected), F1: g.f1(), Support: g.expected}
	}
	return scores
}

// Dense gives a row for each expected label, and a column for each answer.
func (m *Matrix) Dense() [][]int {
	rows := make([][]int, len(m.Labels))
	for i := range rows {
		rows[i] = make([]int, len(m.Labels))
	}
	for _, c := range m.cells {
		if c.column >= 0 {
			rows[c.row][c.column] = c.count
		}
	}
	return rows
}

// MostConfused lists the commonest mistakes.
func (m *Matrix) MostConfused() []Confused {
	const listed = 20
	var pairs []Confused
	for _, c := range m.cells {
		if c.column >= 0 && c.column != c.row {
			pairs = append(pairs, Confused{Expected: m.Labels[c.row], Got: m.Labels[c.column], Count: c.count})
		}
	}
	slices.SortStableFunc(pairs, func(a, b Confused) int { return b.Count - a.Count })
	return pairs[:min(len(pairs), listed)]
}

// ratio takes 0/0 for 0, as scikit-learn does.
func ratio(part, whole int) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
