package markdown

import (
	"strings"
	"unicode/utf8"

	"github.com/olekukonko/ll"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/evalgate/evalgate/eval/internal/report/outline"
)

// widestAligned is the longest cell that the others of its column are padded to.
const widestAligned = 40

// table drives tablewriter's renderer itself: a tablewriter.Table pads every
// cell to the longest of its column, which would waste a comment's bytes.
func table(b *strings.Builder, t *outline.Table, aligned bool) {
	lines := make([][]string, 1, 1+len(t.Rows))
	for _, column := range t.Columns {
		lines[0] = append(lines[0], Escape(column.Title))
	}
	for _, row := range t.Rows {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			if t.Columns[i].Kind == outline.Code {
				cells[i] = code(cell)
			} else {
				cells[i] = sentence(cell)
			}
		}
		lines = append(lines, cells)
	}
	widths, cells := tw.NewMapper[int, int](), map[int]tw.CellContext{}
	for i, column := range t.Columns {
		widths[i] = 3
		for _, line := range lines {
			if n := utf8.RuneCountInString(line[i]); aligned && n <= widestAligned {
				widths[i] = max(widths[i], n+2)
			}
		}
		cell := tw.CellContext{Align: tw.AlignLeft, Padding: tw.PaddingDefault, Width: widths[i]}
		if column.Kind == outline.Number {
			cell.Align = tw.AlignRight
		}
		cells[i] = cell
	}
	out := renderer.NewMarkdown()
	out.Logger(ll.New("").Suspend()) // one that is only disabled still formats each row
	_ = out.Start(b)                 // it only keeps the writer
	format := tw.Formatting{NormalizedWidths: widths, Row: tw.RowContext{Position: tw.Header, Widths: widths, Current: cells}}
	out.Header(lines[:1], format)
	format.Row.Position = tw.Row
	for _, line := range lines[1:] {
		out.Row(line, format)
	}
	if t.More > 0 {
		b.WriteString("\n" + outline.LeftOut(t.More) + "\n")
	}
}
