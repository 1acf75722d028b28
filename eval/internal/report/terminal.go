package report

import (
	"cmp"
	"io"
	"strings"

	"github.com/olekukonko/tablewriter"
	"github.com/olekukonko/tablewriter/renderer"
	"github.com/olekukonko/tablewriter/tw"

	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/console"
)

// The styles, as parameters of a terminal's SGR code.
const (
	plain  = ""
	bold   = "1"
	faint  = "2"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
)

// Terminal writes the short form. The caller prints r.Errors, which belong on stderr.
func Terminal(w io.Writer, r *result.Result, colour bool) error {
	t := screen{colour: colour, said: map[string]bool{}}
	shown := true // the latest suite is, in full
	for _, s := range outline.Of(r) {
		switch s.Topic {
		case outline.Verdict:
			t.verdict(outline.VerdictOf(r), s.Title)
		case outline.Figures:
			// Failed suites come first. Beside them, one that passed gets a line.
			brief := !r.Passed && s.Suite.Verdict == result.Passed && s.Suite.NotEvaluated == ""
			if shown || !brief {
				t.line(plain, "")
			}
			if shown = !brief; brief {
				t.line(plain, outline.Icon(outline.SuiteVerdict(s.Suite))+" "+s.Title+": "+outline.Sentence(s.Suite.Headline))
				continue
			}
			t.line(styleOf(outline.SuiteVerdict(s.Suite)), s.Title)
		case outline.Reasons, outline.Accepted, outline.Notes, outline.SideBySide:
			t.line(plain, "")
			t.line(bold, s.Title)
			s = s.Shortened(20)
		case outline.Routing, outline.ChangedCalls:
			if !shown {
				continue
			}
			t.line(bold, "  "+s.Title)
			s = t.asLists(s)
		case outline.Slices:
			if !shown {
				continue
			}
			s = s.Shortened(5)
		default:
			continue
		}
		for _, block := range s.Blocks {
			t.block(block)
		}
	}
	if t.err != nil {
		return t.err
	}
	_, err := io.WriteString(w, t.String())
	return err
}

// asLists shortens a section, and turns its table of tickets, which is too wide, into a list of those not yet named.
func (t *screen) asLists(s outline.Section) outline.Section {
	const most = 5
	if s.Topic != outline.Routing {
		return s.Shortened(3)
	}
	last := &s.Blocks[len(s.Blocks)-1]
	if last.Table == nil {
		return s
	}
	tickets := outline.List{More: last.Table.More + len(last.Table.Rows)}
	for i, row := range last.Table.Rows {
		ticket := s.Suite.Impact.Tickets[i]
		e := outline.Entry{Lead: cmp.Or(outline.Name(ticket.ID), `"`+outline.Line(ticket.Text, 60)+`"`), Text: outline.Sentence(ticket.String())}
		if t.said[string(row.Link)+e.Text] {
			tickets.More--
		} else if len(tickets.Entries) < most {
			tickets.Entries, tickets.More = append(tickets.Entries, e), tickets.More-1
		}
	}
	if *last = (outline.Block{List: &outline.List{}}); len(tickets.Entries) > 0 {
		last.List.Entries = []outline.Entry{{Text: "such as:", Items: tickets}}
	}
	return s
}

func styleOf(v result.Verdict) string {
	switch v {
	case result.Passed:
		return green
	case result.Failed:
		return red
	}
	return yellow
}

type screen struct {
	strings.Builder
	colour bool
	said   map[string]bool // the link and text of each entry printed
	err    error
}

// line is the only way onto the screen: texts that are safe apart may spell a runner command together.
func (t *screen) line(style, s string) {
	if s = strings.TrimRight(console.Safe(s), " "); t.colour && style != plain {
		s = "\x1b[" + style + "m" + s + "\x1b[0m"
	}
	t.WriteString(s + "\n")
}

func (t *screen) verdict(v result.Verdict, headline string) {
	word := strings.ToUpper(outline.Word(v))
	if !strings.HasPrefix(strings.ToUpper(headline), word) {
		headline = word + "  " + headline
	}
	t.line(styleOf(v), headline)
}

func (t *screen) block(b outline.Block) {
	switch {
	case b.List != nil:
		t.list(b.List, "  ", "- ")
	case b.Table != nil:
		t.table(b.Table)
	default:
		t.line(plain, "  "+b.Text)
	}
}

func (t *screen) list(l *outline.List, indent, bullet string) {
	for _, e := range l.Entries {
		t.line(plain, indent+bullet+e.String())
		t.said[string(e.Link)+e.Text] = true
		for _, f := range e.Facts {
			t.fact(indent+"    ", f)
		}
		t.list(&e.Items, indent+"    ", "")
		if e.Hint != "" {
			t.line(faint, indent+"  → "+e.Hint)
		}
	}
	if l.More > 0 {
		t.line(faint, indent+outline.LeftOut(l.More))
	}
}

func (t *screen) fact(indent string, f outline.Fact) {
	line := console.Safe(indent + f.String())
	for _, s := range f.Spans {
		if style := map[outline.Mark]string{outline.Removed: red, outline.Added: green}[s.Mark]; t.colour && style != plain {
			before, after, _ := strings.Cut(line, s.String())
			t.WriteString(before + "\x1b[" + style + "m" + s.String() + "\x1b[0m")
			line = after
		}
	}
	t.WriteString(line + "\n")
}

func (t *screen) table(from *outline.Table) {
	var titles []string
	var alignment tw.Alignment
	for _, column := range from.Columns {
		align := tw.AlignLeft
		if column.Kind == outline.Number {
			align = tw.AlignRight
		}
		titles, alignment = append(titles, column.Title), append(alignment, align)
	}
	var b strings.Builder
	table := tablewriter.NewTable(&b, tablewriter.WithAlignment(alignment),
		tablewriter.WithHeaderAutoFormat(tw.Off), tablewriter.WithHeaderAutoWrap(tw.WrapNone), tablewriter.WithRowAutoWrap(tw.WrapNone),
		tablewriter.WithRenderer(renderer.NewBlueprint(tw.Rendition{Borders: tw.BorderNone, Settings: tw.Settings{Lines: tw.LinesNone, Separators: tw.SeparatorsNone}})))
	table.Header(titles)
	for _, row := range from.Rows {
		if err := table.Append(row.Cells); err != nil {
			t.err = err
		}
	}
	if err := table.Render(); err != nil {
		t.err = err
	}
	for i, line := range strings.Split(strings.TrimSuffix(b.String(), "\n"), "\n") {
		switch {
		case i == 0:
			t.line(faint, " "+line)
		case i <= len(from.Rows) && from.Rows[i-1].Failed:
			t.line(red, " "+line)
		default:
			t.line(plain, " "+line)
		}
	}
	if from.More > 0 {
		t.line(faint, "  "+outline.LeftOut(from.More))
	}
}
