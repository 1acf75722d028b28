package check

import (
	"cmp"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// group is the expected calls that ask for the same.
type group struct {
	*expectedCall
	waiting    []int // the indexes of those that have no call yet
	candidates []int // calls that may fit
	free, next int   // cursors in candidates: of the search for a free call, and for one to win over
}

// assignment is a maximum bipartite matching of expected calls to made ones.
// It never lists the edges, which may be 10,000 squared: an index narrows the
// candidates, and each is compared only when the search comes to it.
type assignment struct {
	*matching
	groups []*group
	owner  []*group // by call
	seen   []bool   // by call, in this round
}

// assign returns the expected calls that are left without a call, and which calls are taken.
func assign(m *matching) (missing []int, taken []bool) {
	a := &assignment{matching: m, owner: make([]*group, len(m.Calls)), seen: make([]bool, len(m.Calls))}
	byKey := map[string]*group{}
	for i := range m.wanted {
		key := m.wanted[i].key
		if byKey[key] == nil {
			byKey[key] = &group{expectedCall: &m.wanted[i]}
			a.groups = append(a.groups, byKey[key])
		}
		byKey[key].waiting = append(byKey[key].waiting, i)
	}
	if a.pairIdentical(byKey) < len(m.wanted) {
		a.narrow()
		for progress := true; progress; {
			progress = a.round()
		}
	}
	for _, g := range a.groups {
		missing = append(missing, g.waiting...)
	}
	slices.Sort(missing)
	taken = make([]bool, len(m.Calls))
	for call, g := range a.owner {
		taken[call] = g != nil
	}
	return missing, taken
}

func (a *assignment) names() map[string]bool {
	names := map[string]bool{}
	for _, g := range a.groups {
		names[g.name] = true
	}
	return names
}

// pairIdentical is a first guess, which mostly is the answer.
func (a *assignment) pairIdentical(byKey map[string]*group) (paired int) {
	names := a.names()
	for _, call := range a.work {
		for _, name := range a.tools[call].names {
			if !names[name] {
				continue
			}
			if g := byKey[expression.Key([]any{name, a.arguments(call)})]; g != nil && len(g.waiting) > 0 && a.fits(g.expectedCall, call) {
				a.owner[call], g.waiting = g, g.waiting[1:]
				paired++
				break
			}
		}
	}
	return paired
}

// narrow gives each group its candidates, and puts those with the fewest first.
func (a *assignment) narrow() {
	x := newIndex(a.recording, a.names())
	for _, g := range a.groups {
		g.candidates = x.candidates(g.expectedCall)
	}
	slices.SortStableFunc(a.groups, func(g, h *group) int { return cmp.Compare(len(g.candidates), len(h.candidates)) })
}

// round seeks augmenting paths that share no call. If it finds none, the matching is maximum.
func (a *assignment) round() (progress bool) {
	clear(a.seen)
	for _, g := range a.groups {
		g.next = 0
	}
	for _, g := range a.groups {
		for len(g.waiting) > 0 && a.augment(g) {
			g.waiting, progress = g.waiting[1:], true
		}
	}
	return progress
}

// augment wins one more call for g: a free one, or one whose owner can win another.
func (a *assignment) augment(g *group) bool {
	for g.free < len(g.candidates) && !a.overLimit() {
		call := g.candidates[g.free]
		if g.free++; a.owner[call] == nil && a.fits(g.expectedCall, call) {
			a.owner[call] = g
			return true
		}
	}
	for g.next < len(g.candidates) && !a.overLimit() {
		call := g.candidates[g.next]
		if g.next++; a.seen[call] || a.owner[call] == nil || a.owner[call] == g || !a.fits(g.expectedCall, call) {
			continue
		}
		if a.seen[call] = true; a.augment(a.owner[call]) {
			a.owner[call] = g
			return true
		}
	}
	return false
}
