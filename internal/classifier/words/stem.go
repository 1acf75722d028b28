package words

// Stem removes regular English inflection from a lower-case word, in place:
// crash, crashes, crashed and crashing share a stem. Derived words stay apart,
// such as "secure" and "security". A stem is for comparing, not for reading.
func Stem(w []byte) []byte {
	if len(w) < 3 {
		return w
	}
	switch string(w) {
	case "news", "https", "ios", "dos", "its", "his", "has", "embed", "evening":
		return w
	}
	return settle(dropTense(dropPlural(w)))
}

func dropPlural(w []byte) []byte {
	switch n := len(w); {
	case w[n-1] != 's' || w[n-2] == 's':
		return w
	case n > 4 && ends(w, "ies"):
		return w[:n-2]
	default:
		return w[:n-1]
	}
}

func dropTense(w []byte) []byte {
	var stem []byte
	switch n := len(w); {
	case ends(w, "eed"):
		if ends(w, "agreed") || ends(w, "freed") || ends(w, "teed") {
			return w[:n-1]
		}
		return w
	case ends(w, "ied"):
		return w[:max(n-2, 3)] // tried, died
	case ends(w, "ed") && n > 3:
		stem = w[:n-2]
	case ends(w, "ing") && n > 4:
		stem = w[:n-3]
	default:
		return w
	}
	switch n := len(stem); {
	case !hasVowel(stem):
		return w
	case n > 3 && stem[n-1] == stem[n-2] && doubles(stem[n-1]):
		return stem[:n-1]
	case stem[n-1] == 'u' || isShort(stem):
		return append(stem, 'e')
	}
	return stem
}

// settle gives one spelling to the endings that inflection alters.
func settle(w []byte) []byte {
	if n := len(w); n > 2 && w[n-1] == 'e' && syllables(w[:n-1]) > 0 && !isShort(w[:n-1]) {
		w = w[:n-1]
	}
	switch n := len(w); {
	case n > 2 && w[n-1] == 'y' && !isVowel(w, n-2):
		w[n-1] = 'i'
	case ends(w, "ll") && syllables(w) > 1: // cancelled
		w = w[:n-1]
	case n > 3 && (ends(w, "us") || ends(w, "ias")): // "status" lost this s as a plural would
		w = w[:n-1]
	}
	return w
}

func ends(w []byte, suffix string) bool {
	return len(w) >= len(suffix) && string(w[len(w)-len(suffix):]) == suffix
}

// doubles reports whether a final c is doubled before a suffix, as in "stopped".
func doubles(c byte) bool {
	return c == 'b' || c == 'd' || c == 'g' || c == 'm' || c == 'n' || c == 'p' || c == 'r' || c == 't'
}

func isVowel(w []byte, i int) bool {
	switch w[i] {
	case 'a', 'e', 'i', 'o', 'u':
		return true
	case 'y':
		return i > 0 && !isVowel(w, i-1)
	}
	return false
}

func hasVowel(w []byte) bool {
	for i := range w {
		if isVowel(w, i) {
			return true
		}
	}
	return false
}

// syllables counts the runs of vowels that a consonant closes.
func syllables(w []byte) (n int) {
	for i := 1; i < len(w); i++ {
		if isVowel(w, i-1) && !isVowel(w, i) {
			n++
		}
	}
	return n
}

// isShort reports one syllable that ends in one vowel and one consonant. There
// a final e makes another word: plan and plane.
func isShort(w []byte) bool {
	n := len(w)
	if n < 2 || isVowel(w, n-1) || !isVowel(w, n-2) || n > 2 && isVowel(w, n-3) {
		return false
	}
	return w[n-1] != 'w' && w[n-1] != 'x' && w[n-1] != 'y' && syllables(w) == 1
}
