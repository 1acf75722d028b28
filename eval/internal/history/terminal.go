package history

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Terminal writes a line for each trend, and under it the commits at which something changed.
func Terminal(w io.Writer, trends []Trend) error {
	var page strings.Builder
	out := tabwriter.NewWriter(&page, 0, 0, 2, ' ', 0)
	for i, t := range trends {
		if i > 0 && (t.Moved() || trends[i-1].Moved()) {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%s: %s\n", oneLine(t.Suite, 100), oneLine(t.Summary(), 600))
		if t.Moved() {
			fmt.Fprintf(out, "  %s\n", t.Sparkline())
			t.rows(out)
		}
		if len(t.Points) > 0 && t.Points[len(t.Points)-1].Source == fromBaseline {
			fmt.Fprintln(out, "  From the committed baselines, so it moves only when they are refreshed.")
		}
		if t.Missing > 0 {
			fmt.Fprintf(out, "  No results for %s. At %s\n", text.Count(t.Missing, "commit"), oneLine(t.Why, 600))
		}
	}
	_ = out.Flush() // a builder takes every write
	for line := range strings.Lines(page.String()) {
		if _, err := fmt.Fprintln(w, console.Safe(strings.TrimRight(line, " \n"))); err != nil {
			return err
		}
	}
	return nil
}

func (t Trend) rows(out io.Writer) {
	for i, p := range t.Points {
		var change string
		var notes []string
		if i > 0 {
			if by := p.Value - t.Points[i-1].Value; by < 0 {
				change = "−" + t.Metric.Unit.Change(by)
			} else if by > 0 {
				change = "+" + t.Metric.Unit.Change(by)
			}
			notes = p.notes()
		}
		if i > 0 && i < len(t.Points)-1 && change == "" && notes == nil {
			continue
		}
		fmt.Fprintf(out, "  %s\t%s\t%s\t%s\t%s\n", p.Short(), p.Date.Format(time.DateOnly), t.Metric.Unit.Format(p.Value), change, oneLine(p.Title, 60))
		for _, note := range notes {
			fmt.Fprintf(out, "\t\t\t\t%s\n", oneLine(note, 300))
		}
	}
}

// notes says what happened at a commit, beside the value.
func (p Point) notes() (notes []string) {
	if len(p.AcceptedDrops) > 0 {
		notes = append(notes, "▼ accepted: "+p.AcceptedDrops[0])
	}
	if len(p.TestChanges) > 0 {
		notes = append(notes, "◆ tests: "+strings.Join(p.TestChanges, ", "))
	}
	return notes
}

func oneLine(s string, most int) string {
	return text.Excerpt(text.OneLine(mask.Text(s)), most)
}
