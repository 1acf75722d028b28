package outline

import (
	"strconv"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/text"
)

func step(f result.Failure) string {
	if f.Step < 0 {
		return Name(f.StepName)
	}
	return join(": ", "step "+strconv.Itoa(f.Step), Name(f.StepName))
}

func failedChecks(s *result.Suite) Section {
	failed := where(s.Failures, func(f *result.Failure) bool { return f.Status == check.Failed })
	total := max(s.Totals.FailedChecks, len(failed))
	section := Section{Topic: FailedChecks, Title: counted("Checks that failed", total)}
	l := listOf(failed, mostRows, func(f result.Failure) Entry {
		runs := listOf(f.First, 3, func(o result.Occurrence) Entry {
			return Entry{Lead: Name(Called(s, o.Task)), Link: linkToItem(s, result.Item{ID: o.Task}), Place: Place(o.Place),
				Facts: append(fact("expected", Literal, when(o.Expected != f.Text, o.Expected)), fact("actual", Literal, o.Actual)...)}
		})
		runs.Link = LinkTo(s, "show", "failing", "q", f.Text)
		runs.More = max(f.Runs, len(runs.Entries)) - len(runs.Entries)
		return Entry{Lead: Line(f.Text, longestCell), Place: Place(f.Place), Items: runs,
			Text: "failed in " + text.Count(f.Runs, "run") + when(step(f) != "", ", at "+step(f)) +
				when(f.FalseClaims > 0, "; the agent reported it as passed ("+text.Count(f.FalseClaims, "false claim")+")")}
	})
	l.More = total - len(l.Entries)
	section.list(l)
	return section
}

func unverified(s *result.Suite) Section {
	open := where(s.Failures, func(f *result.Failure) bool { return f.Status != check.Failed })
	total := max(s.Totals.UnverifiedChecks, len(open))
	section := Section{Topic: Unverified, Title: counted("Assertions that could not be verified", total)}
	if len(open) == 0 {
		return section
	}
	section.say("These are prose, so they neither pass nor fail. To check one, map it to an expression under the suite's `checks`.")
	t := newTable(prose("Assertion"), prose("Where"), number("Runs"), code("Written at"))
	for _, f := range first(open, mostRows) {
		t.add(f.Text, step(f), text.Grouped(f.Runs), Place(f.Place))
	}
	section.table(t, total)
	return section
}

func graph(s *result.Suite) Section {
	section := Section{Topic: Graph, Title: "Workflow graph"}
	if s.Graph == nil {
		return section
	}
	if chart := s.Graph.Chart.Sanitized(Name); chart != nil {
		section.Blocks = append(section.Blocks, Block{Chart: chart})
	} else {
		section.say("The graph cannot be drawn here; results.json has its Mermaid source.")
	}
	if len(s.Graph.Uncovered) == 0 {
		section.say("The transcripts cover every branch.")
		return section
	}
	section.say("No transcript covers the dotted branches:")
	section.list(listOf(s.Graph.Uncovered, mostRows, note))
	return section
}

func tools(s *result.Suite) Section {
	total := max(s.Totals.Tools, len(s.Tools))
	section := Section{Topic: Tools, Title: counted("Tools", total)}
	t := newTable(prose("Tool"), number("Calls"), number("Errors"), number("p50"), number("p95"), number("p99"))
	for _, tool := range first(s.Tools, mostRows) {
		t.add(Name(tool.Name), text.Grouped(tool.Calls), text.Grouped(tool.Errors),
			Known(metric.Milliseconds, tool.P50MS), Known(metric.Milliseconds, tool.P95MS), Known(metric.Milliseconds, tool.P99MS)).Link = LinkTo(s, "show", "all", "q", tool.Name)
	}
	section.table(t, total)
	return section
}

// Known writes a value, and nothing for one that is unknown.
func Known(u metric.Unit, v *float64) string {
	if v == nil {
		return ""
	}
	return u.Format(*v)
}
