package check

import (
	"fmt"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Change is a check of the base that head has edited or removed.
type Change struct {
	Name     string
	Removed  bool
	Old, New string     // as written, masked and cut short; empty where a Term has no Text
	Place    diag.Place // of the new check; zero for a removal
	Key      string     // differs whenever the old or the new check does, however they are cut
	// OfScenario marks the removal of a whole scenario, or an edit of its input.
	// Where the scenarios are the suite's cases, comparing the cases shows that too.
	OfScenario bool
}

// Changes lists what base requires and head does not. Added checks are free.
func Changes(base, head []Term) []Change {
	before, old := byScenario(base)
	after, current := byScenario(head)
	changes := diffTerms(before[nil], after[nil], nil)
	partners := pairScenarios(old, current)
	for _, was := range old {
		name, now := fmt.Sprintf("scenario %q", text.Excerpt(was.ID, 80)), partners[was]
		if now == nil {
			changes = append(changes, Change{Name: name, Removed: true, Key: digest(was.ID), OfScenario: true})
			continue
		}
		if from, to := expression.Key(decode(was.Input)), expression.Key(decode(now.Input)); from != to && was.Input != nil {
			change := Change{Name: "the input of " + name, Removed: now.Input == nil, Place: now.Place, Key: digest(from, to), OfScenario: true}
			change.Old, change.New = contrast(string(mask.JSON(was.Input)), string(mask.JSON(now.Input)))
			changes = append(changes, change)
		}
		changes = append(changes, diffTerms(before[was], after[now], after[nil])...)
	}
	return changes
}

// byScenario groups terms, with the suite's own under nil, and lists the scenarios in order.
func byScenario(terms []Term) (groups map[*task][]Term, scenarios []*task) {
	groups = map[*task][]Term{}
	for _, t := range terms {
		switch t.kind {
		case scenarioKind:
			scenarios = append(scenarios, t.task)
			continue
		case "": // another grader's, whose Value need not cover its Name
			t.kind, t.Value = t.Name, digest(t.Name, t.Value)
		}
		groups[t.task] = append(groups[t.task], t)
	}
	return groups, scenarios
}

// pairScenarios finds each of the base's scenarios at head: by id and content, else by content, else by id.
func pairScenarios(base, head []*task) map[*task]*task {
	partners, taken := map[*task]*task{}, map[*task]bool{}
	for _, key := range []func(*task) string{
		func(t *task) string { return t.ID + t.content() },
		(*task).content,
		func(t *task) string { return t.ID },
	} {
		free := map[string][]*task{}
		for _, t := range head {
			if !taken[t] {
				free[key(t)] = append(free[key(t)], t)
			}
		}
		for _, was := range base {
			if partners[was] != nil {
				continue
			}
			if same := free[key(was)]; len(same) > 0 {
				partners[was], taken[same[0]], free[key(was)] = same[0], true, same[1:]
			}
		}
	}
	return partners
}

// FormerIDs maps the id of each scenario to the id that it has in base, if it is there.
func (c *Checker) FormerIDs(base *Checker) map[string]string {
	ids := map[string]string{}
	for was, now := range pairScenarios(base.scenarios, c.scenarios) {
		ids[now.ID] = was.ID
	}
	return ids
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
			position[t.Name], changes = len(changes), append(changes, Change{Name: t.Name, Removed: next.Name == "",
				Old: before, New: after, Place: next.Place, Key: digest(gained[next.Name]...)})
		}
		change := &changes[position[t.Name]]
		change.Key = digest(change.Key, t.Value)
	}
	return foldUnedited(changes)
}

// foldUnedited merges the checks whose text is unchanged into the edit that weakened them, such as a new match mode.
func foldUnedited(changes []Change) []Change {
	unedited := func(c Change) bool { return c.Old == c.New && c.Old != "" }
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
