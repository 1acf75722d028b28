package check

import (
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
)

// Change is a check of the base that head has edited or removed.
type Change struct {
	Name     string
	Old, New string     // as written, masked and cut short; New is "" for a removal
	Place    diag.Place // of the new check; zero for a removal
	Key      string     // differs whenever the old or the new check does, however they are cut
}

// Changes lists what base requires and head does not. Added checks are free. A
// scenario is paired by its content, else by its id; a removed one is not listed,
// since comparing the cases shows it.
func Changes(base, head *Checker) []Change {
	shared := head.parts.terms()
	changes := diffTerms(base.parts.terms(), shared, nil)
	byContent, paired := map[string][]*task{}, map[*task]bool{}
	for _, t := range head.scenarios {
		if was := base.byID[t.ID]; was != nil && was.content() == t.content() {
			paired[t] = true
		} else {
			byContent[t.content()] = append(byContent[t.content()], t)
		}
	}
	for _, was := range base.scenarios {
		now, same := head.byID[was.ID], byContent[was.content()]
		if len(same) > 0 && (now == nil || !paired[now]) {
			now, byContent[was.content()] = same[0], same[1:]
		}
		if now != nil {
			changes = append(changes, diffTerms(was.terms(), now.terms(), shared)...)
		}
	}
	return changes
}

// diffTerms gives one Change for each name that lost a term. A term that moved into elsewhere is not lost.
func diffTerms(base, head, elsewhere []Term) []Change {
	lost, added := without(without(base, head), elsewhere), without(head, base)
	if len(lost) == 0 {
		return nil
	}
	successors := successors(lost, added, head)
	gained := map[string][]string{}
	for _, t := range added {
		gained[t.Name] = append(gained[t.Name], t.Value)
	}
	var changes []Change
	position := map[string]int{}
	for _, t := range lost {
		if _, listed := position[t.Name]; !listed {
			next := successors[t.Name]
			before, after := contrast(t.Text, next.Text)
			position[t.Name], changes = len(changes), append(changes, Change{t.Name, before, after, next.Place, digest(gained[next.Name]...)})
		}
		change := &changes[position[t.Name]]
		change.Key = digest(change.Key, t.Value)
	}
	return foldUnedited(changes)
}

// foldUnedited merges the checks whose text is unchanged into the edit that weakened them, such as a new match mode.
func foldUnedited(changes []Change) []Change {
	unedited := func(c Change) bool { return c.Old == c.New }
	cause := slices.IndexFunc(changes, func(c Change) bool { return !unedited(c) })
	if cause < 0 {
		return changes
	}
	for _, c := range changes {
		if unedited(c) {
			changes[cause].Key = digest(changes[cause].Key, c.Key)
		}
	}
	return slices.DeleteFunc(changes, unedited)
}

func without(terms, others []Term) []Term {
	has := map[string]bool{}
	for _, t := range others {
		has[t.Value] = true
	}
	return slices.DeleteFunc(slices.Clone(terms), func(t Term) bool { return has[t.Value] })
}

// successors maps a lost term's name to what replaced it: the term of that name,
// or else an added term of its kind, each of which goes to the most similar loss.
func successors(lost, added, head []Term) map[string]Term {
	const maxPairs = 2500
	next := map[string]Term{}
	for _, t := range head {
		next[t.Name] = t
	}
	if len(lost)*len(added) > maxPairs {
		return next
	}
	taken := map[string]bool{}
	for _, t := range lost {
		taken[t.Name] = next[t.Name].Name != ""
	}
	for _, a := range added {
		nearest, least := "", -1
		for _, t := range lost {
			if t.kind != a.kind || taken[t.Name] || taken[a.Name] {
				continue
			}
			if d := levenshtein.ComputeDistance(expression.Line(t.Text), expression.Line(a.Text)); least < 0 || d < least {
				nearest, least = t.Name, d
			}
		}
		if least >= 0 {
			next[nearest], taken[nearest], taken[a.Name] = a, true, true
		}
	}
	return next
}

// contrast shortens two texts so that their first difference stays in view.
func contrast(before, after string) (string, string) {
	const lead = 120
	a, b := []rune(mask.Text(before)), []rune(mask.Text(after))
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared > 2*lead {
		before, after = "…"+string(a[shared-lead:]), "…"+string(b[shared-lead:])
	}
	return expression.Line(before), expression.Line(after)
}
