package page

import (
	"html"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/report/outline"
)

func (p *page) blocks(blocks []outline.Block) {
	for i, b := range blocks {
		switch {
		case b.List != nil:
			p.list(b.List)
		case b.Table != nil:
			p.table(b.Table)
		case b.Chart != nil:
			p.Suites[len(p.Suites)-1].Chart = b.Chart
			p.put(`<div data-plot="graph"></div><noscript>`) // the drawing lists the branches itself
			p.blocks(blocks[i+1:])
			p.put("</noscript>")
			return
		default:
			p.sentence("<p>", b.Text, "</p>")
		}
		p.put("\n")
	}
}

// sentence writes a text between two pieces of markup, with what it has in backticks as code.
func (p *page) sentence(before, text, after string) {
	p.put(before)
	for _, s := range outline.Quoted(text) {
		if s.Mark == outline.Literal {
			p.element("code", s.Text)
		} else {
			p.put(html.EscapeString(s.Text))
		}
	}
	p.put(after)
}

// link writes a text, as a link if it has somewhere to go.
func (p *page) link(to outline.Link, text string) {
	if to == "" {
		p.put(html.EscapeString(text))
		return
	}
	p.element(`a href="#`+html.EscapeString(string(to))+`"`, text)
}

func (p *page) list(l *outline.List) {
	if len(l.Entries) == 0 && l.More == 0 {
		return
	}
	p.put("<ul>")
	for _, e := range l.Entries {
		p.entry(e)
	}
	if len(l.Rest) > 0 {
		p.put("<li><details>")
		p.element("summary", outline.LeftOut(l.More))
		p.list(&outline.List{Entries: l.Rest, More: l.More - len(l.Rest)})
		p.put("</details></li>")
	} else if l.More > 0 {
		p.put(`<li class="faint">`)
		p.link(l.Link, outline.LeftOut(l.More))
		p.put("</li>")
	}
	p.put("</ul>")
}

var marks = [...]string{outline.Unmarked: "span", outline.Removed: "del", outline.Added: "ins", outline.Literal: "code"}

func (p *page) entry(e outline.Entry) {
	p.put("<li><b>")
	p.link(e.Link, e.Lead)
	if p.put("</b>"); e.Lead != "" && e.Text != "" {
		p.put(": ")
	}
	if p.sentence("", e.Text, " "); e.Place != "" {
		p.element(`code class="place"`, e.Place)
	}
	for _, f := range e.Facts {
		p.put(`<div class="fact">`)
		p.element(`span class="faint"`, f.Label+": ")
		for _, s := range f.Spans {
			p.element(marks[s.Mark], s.Text)
		}
		p.put("</div>")
	}
	if p.list(&e.Items); e.Hint != "" {
		p.sentence(`<p class="hint">`, e.Hint, "</p>")
	}
	p.put("</li>")
}

var classes = [...]string{outline.Prose: "", outline.Number: ` class="number"`, outline.Code: ` class="place"`, outline.Reason: ""}

func (p *page) table(t *outline.Table) {
	p.put(`<div class="scroll"><table class="rows"><thead><tr>`)
	for _, column := range t.Columns {
		p.element("th"+classes[column.Kind], column.Title)
	}
	p.put("</tr></thead><tbody>\n")
	for _, row := range t.Rows {
		if row.Failed {
			p.put(`<tr class="crossed">`)
		} else {
			p.put("<tr>")
		}
		named := false
		for i, cell := range row.Cells {
			column, class := t.Columns[i], classes[t.Columns[i].Kind]
			if class == "" && len(cell) > 32 && strings.Contains(cell, " ") {
				class = ` class="long"`
			}
			// A phone shows each cell under its column's title, but for the one that names the row.
			if named {
				p.sentence("<td"+class+` data-title="`+html.EscapeString(column.Title)+`">`, cell, "</td>")
				continue
			}
			p.put("<th", class, ` scope="row">`)
			if named = column.Title != ""; named {
				p.link(row.Link, cell)
			} else {
				p.link("", cell)
			}
			p.put("</th>")
		}
		p.put("</tr>\n")
	}
	p.put("</tbody></table></div>")
	if t.More > 0 {
		p.put(`<p class="faint">`)
		p.link(t.Link, outline.LeftOut(t.More))
		p.put("</p>")
	}
}
