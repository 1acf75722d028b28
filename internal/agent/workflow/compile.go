package workflow

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/text"
)

// compile gives each assertion and output its expression, once every variable is known.
func (r *reader) compile() {
	names := r.Names()
	for _, step := range r.Steps {
		for i := range step.Outputs {
			out := &step.Outputs[i]
			var err error
			if out.Expr, err = expression.Compile(out.Path, names...); err != nil {
				r.problems.Addf(Warning, out.Place, "the value of %s will come from the agent's report, because %q is not a path in the result: %v", out.Name, text.Excerpt(out.Path, 80), err)
			}
		}
		for i := range step.Assertions {
			r.compileAssertion(&step.Assertions[i], names)
		}
	}
	for _, b := range r.strays {
		source := unmark(tidy(b.text))
		if !strings.ContainsAny(source, " =<>") || !strings.Contains(source, "result") {
			continue
		}
		if e, err := expression.Compile(source, names...); err == nil && slices.Contains(e.Reads(), "result") {
			r.fail(b.line, `%q is never checked; list it under the heading "### ASSERT:"`, text.Excerpt(b.text, 80))
		}
	}
}

func (r *reader) compileAssertion(a *Assertion, names []string) {
	source := unmark(a.Text)
	var err error
	switch a.Expr, err = expression.Compile(source, names...); {
	case err == nil:
	case !isTypo(source) && patterns().comparison.MatchString(source):
		r.problems.Addf(Warning, a.Place, "`%s` looks like an expression but is treated as prose: %v", text.Excerpt(a.Text, 120), err)
	default:
		r.problems.AddUncompiled(*a, isTypo(source), err)
	}
}

// unmark removes the backticks or bold marks that an assertion starts with, and an editor's escapes.
func unmark(s string) string {
	for _, mark := range []string{"**", "``", "`"} {
		if inside, opened := strings.CutPrefix(s, mark); opened {
			s = strings.Replace(inside, mark, "", 1)
		}
	}
	return strings.ReplaceAll(s, `\_`, "_")
}

type typoPatterns struct{ root, comparison, wordOperator *regexp.Regexp }

var patterns = sync.OnceValue(func() typoPatterns {
	return typoPatterns{
		root:       regexp.MustCompile(`(\pL+)(?:\??\.+[\pL_]|\[)`),
		comparison: regexp.MustCompile(`[=<≤≥≠]|(?:^|[^-])>`),
		// A path, one word, and then a literal or a last word: result.name contanis "x".
		wordOperator: regexp.MustCompile(`[.\[]\S+[\s.]+(?:not\s+)?(\pL+)(?:[\s(]+["'“‘\[]|\s+[\pL\d_]+$)`),
	}
})

// isTypo reports whether an assertion that does not compile compares something under result.
func isTypo(source string) bool {
	p := patterns()
	underResult := slices.ContainsFunc(p.root.FindAllStringSubmatch(source, 100), func(m []string) bool { return resembles(m[1], "result") })
	if !underResult || p.comparison.MatchString(source) {
		return underResult
	}
	m := p.wordOperator.FindStringSubmatch(source)
	return m != nil && (m[1] == "in" && strings.HasSuffix(m[0], "[") || resembles(m[1], "contains", "matches", "startswith", "endswith", "equals"))
}

func resembles(word string, others ...string) bool {
	return len(word) < 20 && slices.ContainsFunc(others, func(other string) bool {
		return levenshtein.ComputeDistance(strings.ToLower(word), other) <= 2
	})
}
