package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/mask"
)

func (e *expectation) terms() []Term {
	var terms []Term
	if !e.callsOptional || e.describesCalls() {
		terms = append(terms, term("`expect` with its modes, matchers and ignored tools", e.settings(), e.Place, "expect", e.settings()))
	}
	for _, tool := range e.Forbid {
		forbidden := term("the forbidden tool "+tool.Value, tool.Value, tool.Place, "forbid", tool.Value)
		forbidden.tools = []string{tool.Value}
		terms = append(terms, forbidden)
	}
	if e.inline != nil {
		terms = append(terms, e.inline.terms(e.match, "")...)
	}
	for _, task := range slices.Sorted(maps.Keys(e.byTask)) {
		terms = append(terms, e.byTask[task].terms(e.match, fmt.Sprintf(" of task %q", task))...)
	}
	return terms
}

// settings writes everything that applies to all the expected calls.
func (e *expectation) settings() string {
	s := fmt.Sprintf("match: %s, args: %s", e.match, e.args)
	if len(e.IgnoreTools) > 0 {
		s += ", ignore_tools: " + expression.JSON(slices.Compact(slices.Sorted(slices.Values(e.IgnoreTools))))
	}
	if len(e.Matchers) > 0 {
		s += ", matchers: " + describeMatchers(e.Matchers)
	}
	switch {
	case e.byTask != nil:
		s += ", calls from a file"
	case e.inline == nil:
		s += ", each run's own calls"
	}
	return s
}

// terms all share the list's name and text, so that any edit is reported once, with the whole list.
func (l *expectedList) terms(match, of string) []Term {
	keys, shown := make([]string, len(l.calls)), make([]string, len(l.calls))
	for i, w := range l.calls {
		if keys[i], shown[i] = digest(w.key), w.name; expression.JSON(w.args) != "{}" {
			shown[i] += " " + string(mask.JSON([]byte(expression.JSON(w.args))))
		}
	}
	name, written, kind := "the expected calls"+of, cmp.Or(strings.Join(shown, ", "), "no calls"), "calls"+of
	if match == exact { // here an added call changes the test instead of tightening it
		return []Term{term(name, written, l.place, kind, digest(keys...))}
	}
	terms := []Term{term(name, written, l.place, kind)}
	keys = numbered(keys)
	for _, key := range keys {
		terms = append(terms, term(name, written, l.place, kind, "call", key))
	}
	if match == inOrder {
		terms = append(terms, orderTerms(name, written, l.place, kind, keys)...)
	}
	return terms
}
