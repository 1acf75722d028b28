// Package markdown lays out an outline as GitHub's Markdown.
package markdown

import (
	"strings"

	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
)

// Whole gives the report with everything in view.
func Whole(r *result.Result) string {
	p := page{verdict: outline.VerdictOf(r), aligned: true}
	var b strings.Builder
	for _, s := range outline.Of(r) {
		b.WriteString(p.section(s))
	}
	return strings.TrimSuffix(b.String(), "\n")
}

// page is how one report is laid out.
type page struct {
	verdict result.Verdict
	aligned bool // tables line up in the source too
	folded  bool
}

// section ends with a blank line, as each of its blocks does, so that any may follow any other.
func (p page) section(s outline.Section) string {
	var b strings.Builder
	// Routing and changed calls stay open: such a change may pass, and they are then all that there is to read.
	folds := p.folded && s.Topic >= outline.Routing
	switch {
	case s.Topic == outline.Verdict:
		// Only a tick and a cross speak for themselves.
		if word := outline.Word(p.verdict); (p.verdict == result.Error || p.verdict == result.WithinNoise) && s.Title != word {
			s.Title = word + ": " + s.Title
		}
		b.WriteString("## " + outline.Icon(p.verdict) + " " + sentence(s.Title))
	case s.Topic == outline.Figures:
		b.WriteString("### " + outline.Icon(outline.SuiteVerdict(s.Suite)) + " " + Escape(s.Title))
	case s.Suite == nil:
		b.WriteString("### " + s.Title)
	case folds && s.Topic <= outline.ChangedCalls:
		b.WriteString("<details open><summary>" + s.Title + "</summary>")
	case folds:
		b.WriteString("<details><summary>" + s.Title + "</summary>")
	default:
		b.WriteString("#### " + s.Title)
	}
	b.WriteString("\n\n")
	for _, block := range s.Blocks {
		switch {
		case block.List != nil:
			list(&b, block.List, "")
		case block.Table != nil:
			table(&b, block.Table, p.aligned)
		case block.Chart != nil:
			b.WriteString("```mermaid\n" + block.Chart.Mermaid() + "```\n")
		default:
			b.WriteString(sentence(block.Text) + "\n")
		}
		b.WriteString("\n")
	}
	if folds {
		b.WriteString("</details>\n\n")
	}
	return b.String()
}

func list(b *strings.Builder, l *outline.List, indent string) {
	for _, e := range l.Entries {
		b.WriteString(indent + "- " + entry(e, indent == "") + "\n")
		for _, f := range e.Facts {
			b.WriteString(indent + "  - " + fact(f) + "\n")
		}
		list(b, &e.Items, indent+"  ")
		if e.Hint != "" {
			b.WriteString(indent + "  - 💡 " + sentence(e.Hint) + "\n")
		}
	}
	if l.More > 0 {
		b.WriteString(indent + "- " + outline.LeftOut(l.More) + "\n")
	}
}

func fact(f outline.Fact) string {
	line := f.Label + ": "
	for _, s := range f.Spans {
		switch s.Mark {
		case outline.Removed:
			line += "~~" + marked(s.Text) + "~~"
		case outline.Added:
			line += "**" + marked(s.Text) + "**"
		case outline.Literal:
			line += code(s.Text)
		default:
			line += Escape(s.Text)
		}
	}
	return line
}

// marked is Escape for a text between marks, where any tilde could pair with them.
func marked(s string) string {
	if s = strings.ReplaceAll(Escape(s), "~ ", `\~ `); strings.HasSuffix(s, "~") {
		s += gap
	}
	return s
}

func entry(e outline.Entry, strong bool) string {
	line := Escape(e.Lead)
	if line != "" && strong {
		line = "**" + line + "**"
	}
	if line != "" && e.Text != "" {
		line += ": "
	}
	line += sentence(e.Text)
	if e.Place != "" {
		line += " (" + code(e.Place) + ")"
	}
	if line == "" {
		return "(blank)" // an empty item under a line of text would underline it as a heading
	}
	return line
}
