package audit

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
)

// share is a part of a whole.
type share struct{ part, whole int }

func (s share) value() float64 { return float64(s.part) / float64(s.whole) }

func (s share) String() string {
	if s.whole == 0 {
		return "-"
	}
	return fmt.Sprintf("%.1f%% (%s)", 100*s.value(), text.Grouped(s.part))
}

// change marks a difference of over three standard errors. The bar is high because a report has dozens of rows.
func change(before, now share) string {
	if before.whole == 0 || now.whole == 0 {
		return ""
	}
	both, difference := share{before.part + now.part, before.whole + now.whole}.value(), now.value()-before.value()
	written := fmt.Sprintf("%+.1f", 100*difference)
	if math.Abs(difference) > 3*math.Sqrt(both*(1-both)*(1/float64(before.whole)+1/float64(now.whole))) {
		written += " *"
	}
	return written
}

// Write prints the two periods side by side.
func (r *Report) Write(w io.Writer) error {
	before, now := r.Previous, r.Current
	var out bytes.Buffer
	table := tabwriter.NewWriter(&out, 0, 0, 3, ' ', 0)
	row := func(cells ...string) { fmt.Fprintln(table, strings.Join(cells, "\t")) }
	heading := func(name string) { row("", "", "", ""); row(name, "", "", "") }
	total := func(name string, of func(*Period) int) {
		row(name, text.Grouped(of(before)), text.Grouped(of(now)), "")
	}
	shares := func(name string, of func(*Period) share) {
		row("  "+console.Safe(text.Excerpt(name, 40)), of(before).String(), of(now).String(), change(of(before), of(now)))
	}
	confidence := func(name string, before, now *float64) {
		cells := []string{"  " + name, "-", "-", ""}
		for i, value := range []*float64{before, now} {
			if value != nil {
				cells[1+i] = fmt.Sprintf("%.1f%%", 100**value)
			}
		}
		if before != nil && now != nil {
			cells[3] = fmt.Sprintf("%+.1f", 100*(*now-*before))
		}
		row(cells...)
	}

	const layout = "2006-01-02 15:04"
	row("From (UTC)", before.From.Format(layout), now.From.Format(layout), "Change, in points")
	total("Items", func(p *Period) int { return p.Items })
	shares("live", func(p *Period) share { return share{p.Live, p.Items} })
	shares("needed a human", func(p *Period) share { return share{p.NeedsHuman, p.Items} })
	shares("had an action held", func(p *Period) share { return share{p.Held, p.Items} })
	shares("the model server failed", func(p *Period) share { return share{p.Fallbacks, p.Items} })
	total("Reviews", func(p *Period) int { return p.Reviewed })
	shares("corrected the label", func(p *Period) share { return share{p.Corrected, p.Reviewed} })
	total("Actions", func(p *Period) int { return p.Actions })
	shares("failed", func(p *Period) share { return share{p.Failed, p.Actions} })
	heading("Confidence")
	confidence("mean", before.Mean, now.Mean)
	confidence("10th percentile", before.Lowest, now.Lowest)
	heading("Labels")
	labels := keysOfBoth(before.Categories, now.Categories)
	slices.SortStableFunc(labels, func(a, b string) int { return now.Categories[b] - now.Categories[a] })
	for _, label := range labels {
		shares(label, func(p *Period) share { return share{p.Categories[label], p.Items} })
	}
	heading("Priorities")
	for _, priority := range keysOfBoth(before.Priorities, now.Priorities) {
		shares(fmt.Sprint("P", priority), func(p *Period) share { return share{p.Priorities[priority], p.Items} })
	}
	_ = table.Flush() // a buffer does not fail

	var page strings.Builder
	for line := range strings.Lines(out.String()) {
		page.WriteString(strings.TrimRight(line, " \n") + "\n")
	}
	if strings.Contains(page.String(), " *\n") {
		page.WriteString("\n* Unlikely to be chance: over three standard errors.\n")
	}
	for _, version := range now.Versions {
		if before.Items > 0 && !slices.Contains(before.Versions, version) {
			fmt.Fprintf(&page, "New in this period: %s.\n", console.Safe(version))
		}
	}
	_, err := io.WriteString(w, page.String())
	return err
}

func keysOfBoth[K cmp.Ordered](a, b map[K]int) []K {
	both := maps.Clone(a)
	maps.Copy(both, b)
	return slices.Sorted(maps.Keys(both))
}
