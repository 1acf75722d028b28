package triage

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/deliver"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// WriteDecisions prints the decisions for a person, the most urgent first. Copies are listed under the original.
func WriteDecisions(w io.Writer, decisions []*decide.Decision, now time.Time) error {
	var queue []*decide.Decision
	copies := map[string][]*decide.Decision{}
	for _, d := range decisions {
		same := fmt.Sprint(d.Fingerprint, d.Priority)
		if copies[same] = append(copies[same], d); len(copies[same]) == 1 {
			queue = append(queue, d)
		}
	}
	slices.SortStableFunc(queue, func(a, b *decide.Decision) int {
		return cmp.Or(cmp.Compare(a.Priority, b.Priority), cmp.Compare(b.Score, a.Score), a.Due.Compare(b.Due))
	})
	out := bufio.NewWriter(w)
	for _, d := range queue {
		writeEntry(out, d, now, "copies", describeCopies(copies[fmt.Sprint(d.Fingerprint, d.Priority)][1:])...)
	}
	return out.Flush()
}

// WriteWaiting prints the review queue, with enough of each item's text to judge it by.
func WriteWaiting(w io.Writer, queue []deliver.Waiting) error {
	out := bufio.NewWriter(w)
	for _, item := range queue {
		var body string
		if item.Subject != "" || utf8.RuneCountInString(item.Body) > headlineLength {
			body = text.Excerpt(text.OneLine(item.Body), 400)
		}
		writeEntry(out, item.Decision, time.Now(), "text", body)
	}
	return out.Flush()
}

const headlineLength = 90

// writeEntry prints a decision, and then one more row.
func writeEntry(w io.Writer, d *decide.Decision, now time.Time, lastRow string, lastParts ...string) {
	row := func(name string, parts ...string) {
		if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) > 0 {
			fmt.Fprintln(w, console.Safe(fmt.Sprintf("    %-8s %s", name, strings.Join(parts, ", "))))
		}
	}
	fmt.Fprintln(w, console.Safe(fmt.Sprintf("P%-2d %s  %s", d.Priority, shownID(d), text.Excerpt(cmp.Or(d.Subject, d.Body), headlineLength))))
	row("from", text.Excerpt(d.Requester, 80), d.Source.String())
	var words []string
	for _, e := range d.Evidence[:min(len(d.Evidence), 4)] {
		words = append(words, fmt.Sprintf("%q", e.Term))
	}
	sure := fmt.Sprintf("%.0f%% sure", 100*d.Confidence)
	if because := cmp.Or(text.Excerpt(d.Reason, 120), strings.Join(words, " ")); because != "" {
		sure += ": " + because
	}
	if d.Predicted != "" {
		sure = "reviewed (the classifier said " + d.Predicted + ")"
	}
	row("class", cmp.Or(strings.Join(d.Labels, " + "), d.Category), d.Urgency, sure)
	var nearest []string
	for _, n := range d.Nearest {
		nearest = append(nearest, n.String())
	}
	row("nearest", nearest...)
	var points []string
	for _, hit := range d.Hits {
		points = append(points, fmt.Sprintf("%+d %s", hit.Points, hit.ID))
		if hit.Matched != "" {
			points[len(points)-1] += fmt.Sprintf(" (%q: %s)", hit.Matched, hit.Why)
		}
	}
	row("score", strings.TrimSuffix(fmt.Sprintf("%d = %s", d.Score, strings.Join(points, " ")), " = "))
	row("routes", d.Routes...)
	if due := d.Due.UTC().Format("2006-01-02 15:04 MST"); !d.Due.IsZero() && d.Due.Before(now) {
		row("due", due, "overdue")
	} else if !d.Due.IsZero() {
		row("due", due)
	}
	if d.NeedsHuman {
		row("human", "needed: "+d.HumanWhy)
	}
	row("provider", text.Excerpt(d.Fallback, 200))
	var actions []string
	for _, a := range d.Actions {
		line := fmt.Sprintf("%s → %s (%s", a.Name, a.Destination, strings.ReplaceAll(string(a.Status), "_", " "))
		if a.Detail != "" && (a.Status != decide.Done || a.Destination != "outbox") {
			line += ": " + text.Excerpt(a.Detail, 200)
		}
		actions = append(actions, line+")")
	}
	row("actions", cmp.Or(strings.Join(actions, ", "), "none"))
	row(lastRow, lastParts...)
	fmt.Fprintln(w)
}

// shownID can be typed into `evalgate review resolve`, which an id that was cut short could not.
func shownID(d *decide.Decision) string {
	if len(d.ID) > 60 {
		return d.Fingerprint[:12]
	}
	return d.ID
}

// describeCopies names the first few, and any that acted because it fell outside the window.
func describeCopies(copies []*decide.Decision) []string {
	const named = 5
	var line []string
	for i, d := range copies {
		if acted := slices.IndexFunc(d.Actions, func(a decide.Action) bool { return a.Status == decide.Done || a.Status == decide.Queued }); acted >= 0 {
			line = append(line, fmt.Sprintf("%s (outside the window: %s)", text.Excerpt(d.ID, 60), d.Actions[acted].Status))
		} else if i < named {
			line = append(line, text.Excerpt(d.ID, 60))
		}
	}
	if more := len(copies) - len(line); more > 0 {
		line = append(line, "and "+text.Grouped(more)+" more")
	}
	return line
}

// WriteIntents prints a table of actions.
func WriteIntents(w io.Writer, intents []state.Intent) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KEY\tSTATUS\tACTION\tTO\tITEM\tRECORDED\tATTEMPTS\tDETAIL")
	for _, in := range intents {
		detail := in.Detail
		if in.GroupedWith != "" {
			detail = fmt.Sprintf("with %.12s", in.GroupedWith)
		}
		fmt.Fprintf(table, "%.12s\t%s\t%s\t%s\t%s\t%s\t%d\t%s\n", in.Key, in.Status, in.Action, in.Destination, console.Safe(text.Excerpt(in.ItemID, 40)),
			in.Recorded.Format("2006-01-02 15:04"), in.Attempts, console.Safe(detail))
	}
	return table.Flush()
}
