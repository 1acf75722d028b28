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
	return fits(w.args, m.arguments(call), m.args == subset)
}

func (m *matching) exact() (expected, found string) {
	made := slices.DeleteFunc(slices.Clone(m.work), func(call int) bool { return m.skipped[call] })
	for i := range m.wanted {
		switch w := &m.wanted[i]; {
		case i == len(made):
			return m.describe(i), "the run ended after " + text.Count(len(made), "call")
		case !m.is(made[i], w.name):
			return m.describe(i), "in its place is " + m.show(made[i])
		case !m.fits(w, made[i]):
			return m.describe(i), "in its place is " + m.contrast(w, made[i])
		}
	}
	if len(made) > len(m.wanted) {
		return text.Count(len(m.wanted), "call"), fmt.Sprintf("%s; the first one too many is %s", text.Count(len(made), "call"), m.show(made[len(m.wanted)]))
	}
	return "", ""
}

// inOrder takes the earliest call that fits each time, which leaves the most for the rest.
func (m *matching) inOrder() (expected, found string) {
	from := 0
	taken := make([]bool, len(m.Calls))
	for i := range m.wanted {
		w := &m.wanted[i]
		calls := m.between(w.name, from, len(m.Calls))
		if at := slices.IndexFunc(calls, func(call int) bool { return m.fits(w, call) }); at >= 0 {
			taken[calls[at]], from = true, calls[at]+1
			continue
		}
		for _, call := range m.between(w.name, 0, from) {
			if !taken[call] && m.fits(w, call) {
				return m.describe(i), fmt.Sprintf("calls[%d] fits, but comes before %s", call, m.show(from-1))
			}
		}
		return m.describe(i), m.nearest(w, taken)
	}
	return "", ""
}

func (m *matching) anyOrder() (expected, found string) {
	missing, taken := assign(m)
	if len(missing) == 0 {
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
	return "no call matches; the nearest is " + m.contrast(w, best)
}

func (m *matching) contrast(w *expectedCall, call int) string {
	const shown = 3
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
