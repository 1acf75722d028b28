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

// cell counts the cases with the same expected label and answer. It has one entry, unless those are sets of labels.
type cell struct {
	entries []entry
	count   int
}

// entry is a place in the confusion matrix. Its column is -1 for an errored case or a missed label, and its row for an extra label.
type entry struct{ row, column int }

// entriesOf matches the labels that are in both sets. One missed label beside one extra label is a confusion of the two.
func entriesOf(p pair, index map[string]int) (entries []entry) {
	var missed, extra []int
	for _, label := range sample.Members(p.got, p.expected) {
		extra = append(extra, index[label])
	}
	for _, label := range sample.Members(p.expected, "") {
		if at := slices.Index(extra, index[label]); at >= 0 {
			entries, extra = append(entries, entry{extra[at], extra[at]}), slices.Delete(extra, at, at+1)
		} else {
			missed = append(missed, index[label])
		}
	}
	if len(missed) == 1 && len(extra) == 1 {
		return append(entries, entry{missed[0], extra[0]})
	}
	for _, row := range missed {
		entries = append(entries, entry{row, -1})
	}
	for _, column := range extra {
		entries = append(entries, entry{-1, column})
	}
	return entries
}

func (e entry) compare(other entry) int { return cmp.Or(e.row-other.row, e.column-other.column) }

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
		for _, label := range sample.Members(p.expected, "") {
			uses[label] = use{uses[label].expected + n, uses[label].got}
		}
		for _, label := range sample.Members(p.got, p.expected) {
			uses[label] = use{uses[label].expected, uses[label].got + n}
		}
	}
	spellings := slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(strings.Compare(text.Fold(a), text.Fold(b)), uses[b].expected-uses[a].expected, uses[b].got-uses[a].got, strings.Compare(b, a))
	})
	m := &Matrix{}
	index := map[string]int{}
	for _, s := range spellings {
		if len(m.Labels) == 0 || text.Fold(m.Labels[len(m.Labels)-1]) != text.Fold(s) {
			m.Labels = append(m.Labels, s)
		}
		index[s] = len(m.Labels) - 1
	}
	var cells []cell
	for p, n := range pairs {
		cells = append(cells, cell{entriesOf(p, index), n})
	}
	slices.SortFunc(cells, func(a, b cell) int { return slices.CompareFunc(a.entries, b.entries, entry.compare) })
	for _, c := range cells {
		if last := len(m.cells) - 1; last >= 0 && slices.Equal(m.cells[last].entries, c.entries) {
			m.cells[last].count += c.count
		} else {
			m.cells = append(m.cells, c)
		}
	}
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
		for _, e := range c.entries {
			if e.row >= 0 {
				into[e.row].expected += counts[i]
			}
			if e.column >= 0 {
				into[e.column].predicted += counts[i]
			}
			if e.row == e.column {
				into[e.row].right += counts[i]
			}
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
	for e, n := range m.answered() {
		rows[e.row][e.column] = n
	}
	return rows
}

// answered counts the entries that have both a row and a column.
func (m *Matrix) answered() map[entry]int {
	counts := map[entry]int{}
	for _, c := range m.cells {
		for _, e := range c.entries {
			if e.row >= 0 && e.column >= 0 {
				counts[e] += c.count
			}
		}
	}
	return counts
}

// MostConfused lists the commonest mistakes.
func (m *Matrix) MostConfused() []Confused {
	const listed = 20
	var pairs []Confused
	counts := m.answered()
	for _, e := range slices.SortedFunc(maps.Keys(counts), entry.compare) {
		if e.column != e.row {
			pairs = append(pairs, Confused{Expected: m.Labels[e.row], Got: m.Labels[e.column], Count: counts[e]})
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
