package markdown

import (
	"strings"

	"github.com/evalgate/evalgate/eval/internal/report/outline"
)

// gap is a zero-width space. GitHub finds mentions, references and emoji in the
// rendered text, after backslashes and entities are gone, so only a character
// that is really there stops it.
const gap = "\u200b"

// Escape makes one line of text inert wherever it stands: at the start of a
// line, in a heading or in a cell. What could not be markup is left as it is.
func Escape(s string) string {
	var b strings.Builder
	b.Grow(len(s) + 8)
	marker := blockMarker(s)
	for i := 0; i < len(s); i++ {
		c, before, after := s[i], s[:i], s[i+1:]
		switch {
		case c == '$':
			// Backslashes do not stop GitHub's math either. A price cannot close a formula.
			run := s[i : len(s)-len(strings.TrimLeft(after, "$"))]
			if run != "$" || !starts(after, isDigit) {
				run, i = "`"+run+"`", i+len(run)-1
			}
			b.WriteString(run)
			continue
		case c == '_':
			run := s[i : len(s)-len(strings.TrimLeft(after, "_"))]
			if i += len(run) - 1; !ends(before, isAlphanumeric) || !starts(s[i+1:], isAlphanumeric) {
				run = strings.Repeat(`\_`, len(run))
			}
			b.WriteString(run)
			continue
		case c == '<' && !strings.HasPrefix(after, " "):
			b.WriteString("&lt;")
			continue
		case c == '.' && endsWithFold(before, "www"):
			b.WriteString(gap)
		case i == marker, isMarkup(c, after):
			b.WriteByte('\\')
		}
		b.WriteByte(c)
		if opensLink(c, before, after) {
			b.WriteString(gap)
		}
	}
	return b.String()
}

// blockMarker finds the byte that would make a line a heading, a list, a quotation, a rule or a table's second row.
func blockMarker(s string) int {
	if s != "" && strings.IndexByte("-+=>:#", s[0]) >= 0 && (s[0] == '>' || !starts(s[1:], isAlphanumeric)) {
		return 0
	}
	rest := strings.TrimLeft(s, "0123456789")
	if len(rest) < len(s) && (rest == "." || rest == ")" || strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")) {
		return len(s) - len(rest)
	}
	return -1
}

func isMarkup(c byte, after string) bool {
	switch c {
	case '\\', '`', '*', '[', ']', '|':
		return true
	case '#': // at the end, it would close a heading
		return strings.TrimLeft(after, "#") == ""
	case '~', '&':
		return !strings.HasPrefix(after, " ")
	}
	return false
}

// opensLink reports whether c would begin a mention, an address, a reference to an issue or an emoji.
func opensLink(c byte, before, after string) bool {
	switch c {
	case '@':
		k := strings.TrimLeft(after, "0123456789k")
		return !strings.HasSuffix(before, "pass") || k != "" && k[0] != ' '
	case '#':
		return starts(after, isDigit)
	case '-':
		return starts(after, isDigit) && endsWithFold(before, "gh")
	case ':':
		name, _, _ := strings.Cut(after[:min(len(after), 64)], ":") // the closing colon may be the report's own
		return strings.HasPrefix(after, "//") || name != "" && !strings.ContainsAny(name, " \"{[") && !ends(before, isAlphanumeric) && !strings.HasSuffix(before, `"`)
	}
	return false
}

// sentence is Escape, but keeps what stands in backticks as code.
func sentence(s string) string {
	var b strings.Builder
	for _, span := range outline.Quoted(s) {
		if span.Mark == outline.Literal {
			b.WriteString(code(span.Text))
		} else {
			b.WriteString(Escape(span.Text))
		}
	}
	return b.String()
}

// code sets a text as code, unless that could be read two ways or hide a comment's marker.
func code(s string) string {
	if s == "" || strings.ContainsAny(s, "`|@") || strings.Count(s, "<") > strings.Count(s, "< ")+strings.Count(s, "<= ") {
		return Escape(s)
	}
	return "`" + s + "`"
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func starts(s string, is func(byte) bool) bool { return s != "" && is(s[0]) }
func ends(s string, is func(byte) bool) bool   { return s != "" && is(s[len(s)-1]) }

func endsWithFold(s, suffix string) bool {
	return len(s) >= len(suffix) && strings.EqualFold(s[len(s)-len(suffix):], suffix)
}
