// Package mask hides keys, tokens and passwords in text that is about to be shown.
// It makes one pass, and allocates nothing for text that holds no secret.
package mask

import "strings"

// Masked stands where a secret was.
const Masked = "[masked]"

// Text returns s with its secrets masked.
func Text(s string) string {
	s = Known(s)
	var out strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		if !isWord(s[i]) {
			i += separator(s[i:])
			continue
		}
		end := skip(s, i, isWord)
		from, to := secretAt(s, i, end)
		if from < to {
			out.WriteString(s[copied:from])
			out.WriteString(Masked)
			copied = to
		}
		i = max(end, to)
	}
	if copied == 0 {
		return s
	}
	return out.String() + s[copied:]
}

// separator measures what stands between words. The letter of an escape belongs to no word.
func separator(s string) int {
	switch {
	case len(s) > 1 && s[0] == '\\' && strings.IndexByte("nrt", s[1]) >= 0:
		return 2
	case len(s) > 2 && s[0] == '%' && (s[1] == '2' || s[1] == '3'):
		return 3
	}
	return 1
}

// secretAt finds the secret that the word s[start:end] is, or announces.
func secretAt(s string, start, end int) (from, to int) {
	word, rest := s[start:end], s[end:]
	switch {
	case strings.HasSuffix(word, "-----BEGIN"):
		return privateKey(s, end)
	case strings.HasPrefix(rest, "://"):
		return urlSecret(s, end+len("://"))
	case strings.EqualFold(word, "bearer") && strings.HasPrefix(rest, " "):
		if to = skip(s, end+1, isToken); to-end > 16 && !plainWords(s[end+1:to]) || to-end > 24 {
			return end + 1, to
		}
		return 0, 0
	}
	if from, to = token(s, start, end); from < to {
		return from, to
	}
	return assigned(s, word, end)
}

// privateKey covers the body of a PEM block, up to the end of the text if the block was cut.
func privateKey(s string, at int) (from, to int) {
	title, _, closed := strings.Cut(s[at:min(at+48, len(s))], "-----")
	if !closed || !strings.Contains(title, "PRIVATE KEY") {
		return 0, 0
	}
	from = at + len(title) + len("-----")
	if n := strings.Index(s[from:], "-----END"); n >= 0 {
		return from, from + n
	}
	return from, len(s)
}

// urlSecret covers a URL's password, or the path of a webhook, which is all that guards it.
func urlSecret(s string, at int) (from, to int) {
	for _, hook := range [...]string{"hooks.slack.com/services/", "hooks.slack.com/triggers/", "discord.com/api/webhooks/"} {
		if strings.HasPrefix(s[at:], hook) {
			from = at + len(hook)
			return from, skip(s, from, isToken)
		}
	}
	authority := s[at:skip(s, at, func(c byte) bool { return c > ' ' && strings.IndexByte(`/?"\<>`, c) < 0 })]
	colon, host := strings.IndexByte(authority, ':'), strings.LastIndexByte(authority, '@')
	if colon < 0 || host < colon {
		return 0, 0
	}
	return at + colon + 1, at + host
}

func skip(s string, i int, while func(byte) bool) int {
	for i < len(s) && while(s[i]) {
		i++
	}
	return i
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isWord(c byte) bool   { return isLetter(c) || isDigit(c) || c == '_' || c == '-' }
func isDotted(c byte) bool { return isWord(c) || c == '.' }
func isToken(c byte) bool  { return isDotted(c) || c == '+' || c == '/' || c == '=' || c == '~' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }

// plainWords reports whether s could be prose: letters, joined or ended by punctuation.
func plainWords(s string) bool {
	return skip(s, 0, func(c byte) bool { return isLetter(c) || c == '-' || c == '.' || c >= 0x80 }) == len(s)
}
