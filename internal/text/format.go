package text

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Excerpt cuts s to at most n characters, and marks the cut.
func Excerpt(s string, n int) string {
	if len(s) <= n {
		return s
	}
	seen, cut := 0, 0
	for i := range s {
		if seen == n {
			return s[:cut] + "…"
		}
		seen, cut = seen+1, i
	}
	return s
}

// Count writes a number with its noun: "1 case", "3,080 cases".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Grouped(n) + " " + noun
}

// Grouped writes a whole number with commas between thousands.
func Grouped(n int) string {
	s := strconv.Itoa(n)
	for i := len(s) - 3; i > 0 && s[i-1] != '-'; i -= 3 {
		s = s[:i] + "," + s[i:]
	}
	return s
}

// OneLine makes each run of white space one space, and drops those at the ends.
func OneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

// JSON is json.Marshal for text that people read too: it leaves <, > and & as they are.
func JSON(v any) (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return strings.TrimSuffix(b.String(), "\n"), err
}
