package diag

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the tail of a message about an unknown word: the nearest
// valid one if the word looks like a slip, else the valid ones.
func Suggest(word string, valid []string) string {
	const longest, listed = 200, 30
	best, least := "", 2+len(word)/8
	if len(word) <= longest {
		for _, v := range valid {
			d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(v))
			if d < len(v) && (d < least || d == least && best == "") {
				best, least = v, d
			}
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(valid) == 0:
		return ""
	case len(valid) > listed:
		return "; use one of " + strings.Join(valid[:listed], ", ") + ", …"
	}
	return "; use one of " + strings.Join(valid, ", ")
}
