package outline

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/text"
)

func findings(r *result.Result, suites []*result.Suite, accepted bool) Section {
	s := Section{Topic: Reasons, Title: "Why it failed"}
	if accepted {
		s = Section{Topic: Accepted, Title: "Accepted changes"}
	}
	l := listOf(where(r.Findings, func(f *result.Finding) bool { return f.Accepted == accepted }), mostEntries, func(f result.Finding) Entry {
		return Finding(f, suiteNamed(suites, f.Suite))
	})
	// Several reasons often share their cases, which go under the first, and a remedy, which goes under the last.
	for i, e := range l.Entries {
		if slices.ContainsFunc(l.Entries[i+1:], func(later Entry) bool { return later.Hint == e.Hint }) {
			l.Entries[i].Hint = ""
		}
		if n := len(e.Items.Entries); n > 1 && slices.ContainsFunc(l.Entries[:i], e.repeats) {
			same := "the same " + text.Grouped(n) + " as above" + when(e.Items.More > 0, ", and "+text.Grouped(e.Items.More)+" more")
			l.Entries[i].Items = List{Entries: []Entry{{Text: same}}}
		}
	}
	s.list(l)
	return s
}

func (e Entry) repeats(other Entry) bool {
	return e.Lead == other.Lead && slices.EqualFunc(e.Items.Entries, other.Items.Entries, func(a, b Entry) bool { return a.String() == b.String() })
}

// suiteNamed gives an empty suite if there is none of that name.
func suiteNamed(suites []*result.Suite, name string) *result.Suite {
	if i := slices.IndexFunc(suites, func(s *result.Suite) bool { return s.Name == name }); i >= 0 {
		return suites[i]
	}
	return &result.Suite{}
}

// Finding words a finding of a suite, with its first cases.
func Finding(f result.Finding, s *result.Suite) Entry {
	items := listOf(f.Items, mostItems, func(item result.Item) Entry {
		return Entry{Lead: Name(Called(s, item.ID)), Text: Line(briefly(s, item.Detail), longestCell), Place: Place(item.Place)}
	})
	items.More += max(0, f.More)
	return Entry{Lead: Name(f.Suite), Text: Sentence(f.Message), Place: Place(f.Place), Items: items, Hint: when(!f.Accepted, Sentence(f.Hint))}
}

// Called is the name that a case or task goes by: a bare number would read as a count.
func Called(s *result.Suite, id string) string {
	return when(id != "" && strings.Trim(id, "0123456789") == "", s.Terms().Task+" ") + id
}

// briefly leaves out which check a run failed, if the suite's runs fail only one.
func briefly(s *result.Suite, why string) string {
	if s.Totals.FailedChecks != 1 || len(s.Failures) == 0 {
		return why
	}
	return strings.Replace(why, s.Failures[0].Text+": ", "", 1)
}
