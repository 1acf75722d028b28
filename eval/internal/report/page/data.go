package page

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/flowchart"
)

// explorable is what the script is given of a suite. Its texts are masked, and its figures already written out.
type explorable struct {
	Totals  totals           `json:"totals"`
	Labels  []string         `json:"labels,omitempty"` // the first is "", for none
	Cases   []example        `json:"cases,omitempty"`
	Matrix  *matrix          `json:"matrix,omitempty"`
	Latency []bar            `json:"latency,omitempty"`
	Traces  []trace          `json:"traces,omitempty"`
	Chart   *flowchart.Chart `json:"chart,omitempty"`
}

// totals count the whole suite, of which Cases or Traces may be a part.
type totals struct {
	All      int  `json:"all"`
	Failing  int  `json:"failing"`
	Broke    int  `json:"broke"`
	Fixed    int  `json:"fixed"`
	Compared bool `json:"compared"`
}

// example names its labels by their positions in Labels.
type example struct {
	ID       string        `json:"id,omitempty"`
	Text     string        `json:"text"`
	Place    string        `json:"place,omitempty"`
	Expected int           `json:"label"`
	Got      int           `json:"got"`
	Was      int           `json:"was,omitempty"`
	Why      string        `json:"why,omitempty"`
	Change   result.Change `json:"change,omitempty"`
	Failing  bool          `json:"failing,omitempty"`
	Critical bool          `json:"critical,omitempty"`
}

type matrix struct {
	Labels []int    `json:"labels"` // the rows and the columns
	Of     int      `json:"of"`     // how many labels there are
	Cells  [][3]int `json:"cells"`  // row, column and count, where that is not 0
}

type bar struct {
	UpTo  string `json:"upTo"`
	Count int    `json:"count"`
}

func explore(s *result.Suite) *explorable {
	flips := outline.Changes(s)
	x := &explorable{Totals: totals{s.Cases, s.Totals.Failing, flips.Broke, flips.Fixed, s.Comparison != nil}, Labels: []string{""}}
	if s.TaskCount > 0 {
		// The page lists runs, and flips count tasks.
		x.Totals.Failing, x.Totals.Broke, x.Totals.Fixed = s.Totals.FailedRuns, 0, 0
	}
	positions := map[string]int{"": 0}
	label := func(name string) int {
		i, known := positions[name]
		if !known {
			i, x.Labels = len(x.Labels), append(x.Labels, outline.Name(name))
			positions[name] = i
		}
		return i
	}
	all := outline.Cases(s)
	x.Cases = make([]example, len(all))
	for i := range all {
		e := &all[i]
		x.Cases[i] = example{ID: outline.Name(e.ID), Text: outline.Sentence(e.Text), Expected: label(e.Expected), Got: label(e.Got), Was: label(e.Was),
			Why: outline.Sentence(cmp.Or(e.Error, e.Why)), Change: e.Change, Failing: e.Failing, Critical: e.Critical}
		if e.Failing || e.ID == "" {
			x.Cases[i].Place = outline.Place(e.Place)
		}
	}
	if outline.Square(s) {
		x.Matrix = matrixOf(s, label)
	}
	for _, bucket := range s.Latency {
		x.Latency = append(x.Latency, bar{metric.Milliseconds.Format(bucket.UpToMS), bucket.Count})
	}
	for i := range s.Traces {
		x.Traces = append(x.Traces, traceOf(s, &s.Traces[i]))
	}
	return x
}

func matrixOf(s *result.Suite, label func(string) int) *matrix {
	m := &matrix{Of: len(s.Labels), Cells: [][3]int{}}
	shown := mostMistaken(s.Confusion, 100)
	for row, i := range shown {
		m.Labels = append(m.Labels, label(s.Labels[i]))
		for column, j := range shown {
			if n := s.Confusion[i][j]; n > 0 {
				m.Cells = append(m.Cells, [3]int{row, column, n})
			}
		}
	}
	return m
}

// mostMistaken picks the n labels that take part in the most mistakes, and keeps their order.
func mostMistaken(confusion [][]int, n int) []int {
	order, mistakes := make([]int, len(confusion)), make([]int, len(confusion))
	for i, row := range confusion {
		order[i] = i
		for j, count := range row {
			if count != 0 && i != j {
				mistakes[i] += count
				mistakes[j] += count
			}
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(mistakes[b], mistakes[a]) })
	order = order[:min(n, len(order))]
	slices.Sort(order)
	return order
}
