package grade

import (
	"slices"
	"strings"
)

// contains is 1 if the answer has every expected phrase.
func contains(it *item) error {
	answer := it.key(it.answer.text())
	missing := slices.DeleteFunc(it.want.texts(), func(phrase string) bool { return strings.Contains(answer, it.key(phrase)) })
	it.give(passIf(len(missing) == 0), "the answer lacks %s", quoted(missing))
	return nil
}

func passIf(holds bool) float64 { return float64(count(holds)) }
