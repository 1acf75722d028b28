package outline

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/text"
)

// The most labels that are all listed, and that make a matrix narrow enough to read.
const (
	mostLabels = 20
	widest     = 12
)

func labels(s *result.Suite) Section {
	section := Section{Topic: Labels, Title: counted("Labels", len(s.PerLabel))}
	worst := WorstFirst(s.PerLabel)
	if len(worst) <= mostLabels {
		section.table(LabelTable(s, worst), len(worst))
		return section
	}
	changed := where(worst, func(l *metric.LabelScore) bool { return l.F1Change != nil && *l.F1Change != 0 })
	slices.SortStableFunc(changed, func(a, b metric.LabelScore) int { return cmp.Compare(math.Abs(*b.F1Change), math.Abs(*a.F1Change)) })
	if len(changed) > 0 {
		section.say("The most changed:")
		section.table(LabelTable(s, first(changed, fewRows)), len(changed))
	}
	section.say("The worst:")
	section.table(LabelTable(s, worst[:fewRows]), len(worst))
	return section
}

// WorstFirst sorts by F1. A label that no case expects scores 0 by definition, and goes last.
func WorstFirst(scores []metric.LabelScore) []metric.LabelScore {
	return slices.SortedStableFunc(slices.Values(scores), func(a, b metric.LabelScore) int {
		return cmp.Or(min(b.Support, 1)-min(a.Support, 1), cmp.Compare(a.F1, b.F1))
	})
}

// LabelTable has a row for each of the labels.
func LabelTable(s *result.Suite, scores []metric.LabelScore) *Table {
	t := newTable(prose("Label"), number("Precision"), number("Recall"), number("F1"), number("F1 change"), number("Cases"))
	for _, l := range scores {
		change := ""
		if l.F1Change != nil {
			change = signed(metric.Share, *l.F1Change)
		}
		t.add(Name(l.Label), metric.Share.Format(l.Precision), metric.Share.Format(l.Recall), metric.Share.Format(l.F1), change, text.Grouped(l.Support)).Link = LinkTo(s, "show", "all", "expected", l.Label)
	}
	return t
}

// Square reports whether a suite has a confusion matrix with a row and a column for each label.
func Square(s *result.Suite) bool {
	n := len(s.Labels)
	return n > 0 && len(s.Confusion) == n && !slices.ContainsFunc(s.Confusion, func(row []int) bool { return len(row) != n })
}

// WholeMatrix reports whether the outline has a suite's matrix, rather than its most confused labels.
func WholeMatrix(s *result.Suite) bool { return len(s.Labels) <= widest && Square(s) }

func matrix(s *result.Suite) Section {
	if !WholeMatrix(s) {
		return confused(s)
	}
	section := Section{Topic: Matrix, Title: "Confusion matrix"}
	// Past a few labels, columns go by the number of their row.
	numbered := len(s.Labels) > 4
	t := newTable(prose("Expected ↓ Got →"))
	t.Columns = append(t.Columns, make([]Column, len(s.Labels))...)
	for i, label := range s.Labels {
		title, cells := Name(label), []string{Name(label)}
		if numbered {
			title = strconv.Itoa(i + 1)
			cells[0] = "(" + title + ") " + cells[0]
		}
		t.Columns[i+1] = number(title)
		for _, n := range s.Confusion[i] {
			cells = append(cells, cmp.Or(when(n != 0, text.Grouped(n)), "·"))
		}
		t.add(cells...)
	}
	section.table(t, len(s.Labels))
	return section
}

func confused(s *result.Suite) Section {
	section := Section{Topic: Matrix, Title: "Most confused labels"}
	t := newTable(prose("Expected"), prose("Got"), number("Cases"))
	for _, pair := range first(s.Confused, fewRows) {
		t.add(Name(pair.Expected), Name(pair.Got), text.Grouped(pair.Count)).Link = LinkTo(s, "show", "all", "expected", pair.Expected, "got", pair.Got)
	}
	t.Link = LinkTo(s, "show", "failing")
	section.table(t, max(len(s.Confused), s.Totals.ConfusedPairs))
	return section
}

func slicesOf(s *result.Suite) Section {
	section := Section{Topic: Slices, Title: sliceFigure(s) + " by slice"}
	section.table(SliceTable(s, mostRows), len(s.Slices))
	return section
}

func sliceFigure(s *result.Suite) string {
	if len(s.Graders) > 0 {
		return "Score"
	}
	return "Accuracy"
}

// SliceTable has a row for each of a suite's n worst slices.
func SliceTable(s *result.Suite, n int) *Table {
	t := newTable(prose("Slice"), prose("Metric"), number("Cases"), number("Base"), number(sliceFigure(s)), number("Change"))
	for _, one := range first(s.Slices, n) {
		var before, change string
		if one.Before != nil && one.After != nil {
			before, change = metric.Share.Format(*one.Before), signed(metric.Share, *one.After-*one.Before)
		}
		name := when(len(s.Graders) > 0, cmp.Or(Name(one.Grader), metric.Accuracy))
		t.add(Name(one.Name()), name, text.Grouped(one.Cases), before, metric.Share.Format(one.Mean), change).Link = LinkTo(s, "show", "all", "slice", one.Name())
	}
	return t
}
