package outline

import "slices"

// Table is a table whose rows all have a cell for each column.
type Table struct {
	Columns []Column
	Rows    []Row
	More    int  // left out
	Link    Link // to those
}

// Column is a column's heading and the kind of its cells.
type Column struct {
	Title string
	Kind  Kind
}

// Kind says how a column is set.
type Kind int

// The kinds of column.
const (
	Prose Kind = iota
	Number
	Code
	Reason // prose that is not cut short, since its point may come last
)

// Row is a row of a Table.
type Row struct {
	Cells  []string
	Failed bool // it crossed a limit, or starts or stops paging
	Link   Link // of its first cell that has a title
}

func prose(title string) Column  { return Column{title, Prose} }
func number(title string) Column { return Column{title, Number} }
func code(title string) Column   { return Column{title, Code} }
func why(title string) Column    { return Column{title, Reason} }

func newTable(columns ...Column) *Table { return &Table{Columns: columns} }

func (t *Table) add(cells ...string) *Row {
	for i, cell := range cells {
		if t.Columns[i].Kind == Reason {
			cells[i] = Sentence(cell)
		} else {
			cells[i] = Line(cell, longestCell)
		}
	}
	t.Rows = append(t.Rows, Row{Cells: cells})
	return &t.Rows[len(t.Rows)-1]
}

// table adds the first rows of a table of total rows.
func (s *Section) table(t *Table, total int) {
	if t.WithoutEmptyColumns(); len(t.Columns) > 0 {
		t.More = max(total, len(t.Rows)) - len(t.Rows)
		s.Blocks = append(s.Blocks, Block{Table: t})
	}
}

// WithoutEmptyColumns removes them, and returns the table.
func (t *Table) WithoutEmptyColumns() *Table {
	for i := len(t.Columns) - 1; i >= 0; i-- {
		if slices.ContainsFunc(t.Rows, func(r Row) bool { return r.Cells[i] != "" }) {
			continue
		}
		t.Columns = slices.Delete(t.Columns, i, i+1)
		for j := range t.Rows {
			t.Rows[j].Cells = slices.Delete(t.Rows[j].Cells, i, i+1)
		}
	}
	return t
}
