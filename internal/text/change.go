package text

import "fmt"

// Change quotes an old and a new text, from just before the first place where they differ.
func Change(was, now string) string {
	was, now = Differing(was, now, 80)
	return fmt.Sprintf("%q → %q", was, now)
}

// Differing cuts two texts to at most n characters each, so that the first place where they differ is in view.
func Differing(was, now string, n int) (string, string) {
	a, b, same, context := []rune(was), []rune(now), 0, n/4
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	if same > n-context {
		was, now = "…"+string(a[same-context:]), "…"+string(b[same-context:])
	}
	return Excerpt(was, n), Excerpt(now, n)
}
