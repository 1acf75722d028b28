package outline

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
)

func findings(r *result.Result, suites []*result.Suite, accepted bool) Section {
	s := Section{Topic: Reasons, Title: "Why it failed"}
	if accepted {
		s = Section{Topic: Accepted, Title: "Accepted changes"}
	}
	// Several reasons often share their cases, which go under the first, and a remedy, which goes under the last.
	listed := map[Link]*Entry{}
	l := listOf(where(r.Findings, func(f *result.Finding) bool { return f.Accepted == accepted }), mostEntries, func(f result.Finding) Entry {
		e := Finding(f, suiteNamed(suites, f.Suite))
		if f.Kind != result.TestChange {
			e.Items.withoutRepeats(listed)
		}
		return e
	})
	for i, e := range l.Entries {
		if slices.ContainsFunc(l.Entries[i+1:], func(later Entry) bool { return later.Hint == e.Hint }) {
			l.Entries[i].Hint = ""
		}
	}
	s.list(l)
	return s
}

// withoutRepeats only names the cases that an earlier reason lists, and moves what is new about them there.
func (l *List) withoutRepeats(listed map[Link]*Entry) {
	var names []string
	fresh := make([]Entry, 0, len(l.Entries)+1) // it must not move: listed points into it
	for _, e := range l.Entries {
		earlier := listed[e.Link]
		if earlier == nil {
			if fresh = append(fresh, e); e.Link != "" {
				listed[e.Link] = &fresh[len(fresh)-1]
			}
			continue
		}
		names = append(names, e.Lead)
		if was, now := reason(earlier.Text), reason(e.Text); strings.Contains(now, was) && now != was {
			earlier.Text = e.Text
		} else if !strings.Contains(was, now) {
			earlier.Facts = append(fact("also", Unmarked, e.Text), earlier.Facts...)
		}
	}
	if names != nil {
		fresh = append(fresh, Entry{Text: Sentence("as above: " + strings.Join(names, ", "))})
	}
	l.Entries = fresh
}

// reason leaves out the count of trials that a detail may start with.
func reason(detail string) string {
	if _, rest, found := strings.Cut(detail, ": "); found && strings.TrimLeft(detail, "0123456789") != detail {
		return rest
	}
	return detail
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
	all := listOf(f.Items, mostEntries, func(item result.Item) Entry {
		e := Entry{Lead: Name(Called(s, item.ID)), Link: linkToItem(s, item), Text: Sentence(item.Detail), Place: Place(item.Place)}
		if f.Kind != result.TestChange {
			e.Facts = difference(taskNamed(s, item.ID))
		}
		return e
	})
	all.More += max(0, f.More)
	items := all.shortened(mostItems)
	e := Entry{Lead: Name(f.Suite), Text: Sentence(f.Message), Place: Place(f.Place), Hint: when(!f.Accepted, Sentence(f.Hint))}
	if s.Name != "" {
		e.Link = LinkTo(s)
	}
	switch {
	case f.Kind == result.TestChange || len(f.Items) == 0 || all.Entries[0].Link == "":
		items.Rest = all.Entries[len(items.Entries):]
	case f.Kind == result.Regression && Changes(s).Broke > 0:
		items.Link = LinkTo(s, "show", "broke")
	case s.Impact != nil && s.Impact.Changed == len(f.Items)+f.More:
		items.Link = LinkTo(s, "show", "changed")
	default:
		items.Link = LinkTo(s, "show", "failing")
	}
	e.Items = items
	return e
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
