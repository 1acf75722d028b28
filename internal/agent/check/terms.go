package check

import (
	"crypto/sha256"
	"fmt"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
)

// digest stands for its parts in a Term, which may be stored: so it holds no secret and stays small.
func digest(parts ...string) string {
	return fmt.Sprintf("%.16x", sha256.Sum256(fmt.Appendf(nil, "%q", parts)))
}

// term makes a Term whose kind is the first of the parts that identify it.
func term(name, written string, at diag.Place, parts ...string) Term {
	return Term{Name: expression.Line(name), Text: written, Value: digest(parts...), Place: at, kind: parts[0]}
}

func distinct(terms []Term) []Term {
	seen := map[string]bool{}
	var kept []Term
	for _, t := range terms {
		if !seen[t.Value] {
			kept, seen[t.Value] = append(kept, t), true
		}
	}
	return kept
}

// numbered tells repeats apart, so that the removal of one is seen.
func numbered(keys []string) []string {
	counts := map[string]int{}
	unique := make([]string, len(keys))
	for i, key := range keys {
		counts[key]++
		unique[i] = fmt.Sprint(counts[key], "×", key)
	}
	return unique
}

// orderTerms pins the order of distinct keys and leaves room between them. In a
// long list only neighbours are pinned, so an insertion there counts as an edit.
func orderTerms(name, written string, at diag.Place, scope string, keys []string) []Term {
	const allPairs = 30
	var terms []Term
	for i, first := range keys {
		for j, then := range keys[i+1:] {
			if j > 0 && i+j >= allPairs {
				break
			}
			terms = append(terms, term(name, written, at, "order of "+scope, first, then))
		}
	}
	return terms
}
