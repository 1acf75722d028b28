package text

import "fmt"

// Change quotes an old and a new text, from just before the first place where they differ.
func Change(was, now string) string {
	const context, longest = 20, 80
	a, b := []rune(was), []rune(now)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > longest-context {
		was, now = "…"+string(a[same-context:]), "…"+string(b[same-context:])
	}
	return fmt.Sprintf("%q → %q", Excerpt(was, longest), Excerpt(now, longest))
}
