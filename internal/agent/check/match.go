package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// maxComparisons bounds the matching of one run. Only matchers can come near it.
const maxComparisons = 20_000_000

// matching compares one run with its expected calls. Each mode returns what was
// expected and what was found, or two empty strings.
type matching struct {
	*recording
	wanted      []expectedCall
	args        string
	skipped     map[int]bool // calls of ignored tools
	comparisons int
	owner       []*expectedCall // by call, in the ordered modes
	missing     []int           // the expected calls that no assignment can satisfy
	wrong       []int           // the calls to blame for a failure
}

func (m *matching) overLimit() bool { return m.comparisons > maxComparisons }

func (m *matching) fits(w *expectedCall, call int) bool {
	if m.comparisons++; m.overLimit() || m.skipped[call] || !m.is(call, w.name) {
		return false
	}
	// Asking for no argument accepts even those that are not JSON.
	if object, ok := w.args.(map[string]any); ok && len(object) == 0 && m.args != exact {
		return true
	}
	m.needArguments(call)
	return fits(w.args, m.arguments(call), m.args == subset)
}

func (m *matching) exact() (expected, found string) {
	made := slices.DeleteFunc(slices.Clone(m.work), func(call int) bool { return m.skipped[call] })
	isFree := func(call int) bool { return m.owner[call] == nil }
	b := batch{matching: m}
	for i := range m.wanted {
		if i == len(made) {
			return m.describe(i), fmt.Sprintf("the run ended after %s, without calling %s", text.Count(len(made), "call"), m.wanted[i].name)
		}
		w := &m.wanted[i]
		if b.enter(made[i]); b.take(w, nil) {
			continue
		}
		named := slices.DeleteFunc(slices.Clone(m.between(w.name, b.from, b.to)), func(call int) bool { return !isFree(call) || m.skipped[call] })
		if len(named) > 0 {
			m.wrong = named[:1]
			return m.describe(i), "the run made " + m.contrast(w, named[0])
		}
		m.wrong = []int{made[slices.IndexFunc(made, isFree)]}
		return m.describe(i), fmt.Sprintf("instead of %s, the run made %s", w.name, m.show(m.wrong[0]))
	}
	if len(made) > len(m.wanted) {
		count := text.Count(len(made), "call")
		m.wrong = slices.DeleteFunc(made, func(call int) bool { return !isFree(call) })
		return text.Count(len(m.wanted), "call"), fmt.Sprintf("%s; the first one too many is %s", count, m.show(m.wrong[0]))
	}
	return "", ""
}

// inOrder stays in each batch of parallel calls as long as it can, and then takes
// the earliest call that fits. That leaves the most for the rest.
func (m *matching) inOrder() (expected, found string) {
	b := batch{matching: m}
	for i := range m.wanted {
		w := &m.wanted[i]
		if b.to-b.from > 1 && b.take(w, nil) {
			continue
		}
		calls := m.between(w.name, b.to, len(m.Calls))
		if at := slices.IndexFunc(calls, func(call int) bool { return m.fits(w, call) }); at >= 0 {
			m.owner[calls[at]] = w
			b.enter(calls[at])
			continue
		}
		taken := make([]bool, len(m.Calls))
		for call, owner := range m.owner {
			taken[call] = owner != nil
		}
		for _, call := range m.between(w.name, 0, b.from) {
			if !taken[call] && m.fits(w, call) {
				m.wrong = []int{call}
				return m.describe(i), fmt.Sprintf("calls[%d] %s fits, but comes before %s", call, w.name, m.show(b.from+slices.Index(taken[b.from:], true)))
			}
		}
		return m.describe(i), m.nearest(w, taken)
	}
	return "", ""
}

func (m *matching) anyOrder() (expected, found string) {
	missing, taken := assign(m)
	if m.missing = missing; len(missing) == 0 {
		return "", ""
	}
	if expected = m.describe(missing[0]); len(missing) > 1 {
		expected += fmt.Sprintf(" (and %d more that were not made)", len(missing)-1)
	}
	return expected, m.nearest(&m.wanted[missing[0]], taken)
}

func (m *matching) describe(i int) string {
	return fmt.Sprintf("call %d of %d, %s", i+1, len(m.wanted), showCall(m.wanted[i].name, m.wanted[i].args))
}

// nearest describes the call that comes closest to w, among those that nothing else has taken.
func (m *matching) nearest(w *expectedCall, taken []bool) string {
	calls := slices.DeleteFunc(slices.Clone(m.byName[w.name]), func(call int) bool { return m.skipped[call] })
	if len(calls) == 0 {
		return fmt.Sprintf("%s was never called; the run called %s", w.name, m.called(0, len(m.Calls)))
	}
	best, fewest := -1, 0
	for _, call := range calls {
		count := len(differences("", w.args, m.arguments(call), m.args != exact))
		if best < 0 || taken[best] && !taken[call] || taken[best] == taken[call] && count < fewest {
			best, fewest = call, count
		}
	}
	if m.fits(w, best) {
		return fmt.Sprintf("calls[%d] fits, but another expected call needs it; %s has %s in all", best, w.name, text.Count(len(calls), "call"))
	}
	m.wrong = []int{best}
	return "no call matches; the nearest is " + m.contrast(w, best)
}

func (m *matching) contrast(w *expectedCall, call int) string {
	const shown = 3
	m.needArguments(call)
	all := differences("", w.args, m.arguments(call), m.args != exact)
	var parts []string
	for _, d := range all[:min(shown, len(all))] {
		parts = append(parts, d.String())
	}
	if len(all) > shown {
		parts = append(parts, fmt.Sprintf("and %d more", len(all)-shown))
	}
	return fmt.Sprintf("calls[%d] %s, where %s", call, shortName(m.Calls[call].Name), strings.Join(parts, "; "))
}
