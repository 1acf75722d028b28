package outline

import (
	"cmp"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

func counted(title string, n int) string { return title + " (" + text.Grouped(n) + ")" }

// caseName is a case's id or, without one, where it is written.
func caseName(id string, at diag.Place) string { return cmp.Or(Name(id), Place(at)) }

// filterOf names the page's filter that lists a section's cases or tasks.
func filterOf(topic Topic) string {
	return cmp.Or(map[Topic]string{Broke: "broke", Fixed: "fixed", ChangedCalls: "changed", Routing: "changed"}[topic], "failing")
}

// examples makes a section of the first cases that something holds for, out of total.
func examples(topic Topic, title string, s *result.Suite, total, most int, holds func(*result.Example) bool) Section {
	t := newTable(prose("Case"), prose("Text"), prose("Expected"), prose("Got"), prose("Base"), why("Why"))
	t.Link = LinkTo(s, "show", filterOf(topic))
	listed := 0
	for i := range s.Examples {
		e := &s.Examples[i]
		if !holds(e) {
			continue
		}
		if listed++; listed > most {
			continue
		}
		expected, got := e.Contrast()
		if topic == Fixed {
			expected = e.Expected
		}
		t.add(caseName(e.ID, e.Place)+when(e.Critical, " (critical)"), e.Text, expected, got, e.Was, cmp.Or(e.Error, e.Why)).Link = LinkTo(s, "case", Key(e))
	}
	total = max(total, listed)
	section := Section{Topic: topic, Title: counted(title, total)}
	section.table(t, total)
	return section
}

// Flips counts the cases or tasks that broke and that were fixed.
type Flips struct{ Broke, Fixed int }

// Changes counts a suite's flips, whether of a label or of a priority.
func Changes(s *result.Suite) Flips {
	if c := s.Comparison; c != nil {
		return Flips{max(c.Broke, s.Totals.Broke), cmp.Or(s.Totals.Fixed, c.Fixed)}
	}
	return Flips{}
}

func brokenCases(s *result.Suite) Section {
	return examples(Broke, "Cases that broke", s, Changes(s).Broke, mostRows, func(e *result.Example) bool { return e.Change == result.Broke })
}

func erroredCases(s *result.Suite) Section {
	return examples(Errored, "Cases that errored", s, s.Errors, fewRows, func(e *result.Example) bool { return e.Error != "" })
}

func failingCases(s *result.Suite) Section {
	title, most := "Cases that fail", mostRows
	if Changes(s).Broke > 0 || s.Errors > 0 {
		title, most = "Other cases that fail", fewRows
	}
	return examples(Failing, title, s, s.Totals.Wrong, most, func(e *result.Example) bool {
		return e.Failing && e.Change != result.Broke && e.Error == ""
	})
}

func fixedCases(s *result.Suite) Section {
	return examples(Fixed, "Cases that were fixed", s, Changes(s).Fixed, fewRows, func(e *result.Example) bool { return e.Change == result.Fixed })
}

func routing(s *result.Suite) Section {
	if s.Impact == nil {
		return Section{}
	}
	section := Section{Topic: Routing, Title: counted("Tickets that are routed differently", s.Impact.Changed)}
	section.list(listOf(s.Impact.Summary, mostRows, note))
	t := newTable(prose("Ticket"), prose("Text"), prose("Paging"), prose("Before"), prose("After"), prose("Cause"), code("Rule"))
	t.Link = LinkTo(s, "show", filterOf(Routing))
	for _, ticket := range first(s.Impact.Tickets, mostRows) {
		row := t.add(caseName(ticket.ID, ticket.Place), ticket.Text, when(ticket.Paging != "", "⚠️ "+ticket.Paging), ticket.Before, ticket.After, ticket.Cause, Place(ticket.Rule))
		row.Link, row.Failed = linkToItem(s, result.Item{ID: sample.Name(ticket.ID, ticket.Text), Place: ticket.Place}), ticket.Paging != ""
	}
	section.table(t, s.Impact.Changed)
	return section
}

// Cases is all the cases that a suite keeps for showing, worst first.
func Cases(s *result.Suite) []result.Example {
	if len(s.Gallery) > 0 {
		return s.Gallery
	}
	return s.Examples
}
