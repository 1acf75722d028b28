package outline

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// The longest texts, in characters.
const (
	longestName     = 80
	longestCell     = 200
	longestSentence = 1000
)

// Name is Line for an id or a label.
func Name(s string) string { return Line(s, longestName) }

// Sentence is Line for a message.
func Sentence(s string) string { return Line(s, longestSentence) }

// Line makes any bytes one line of at most n characters, with secrets masked and no control codes.
func Line(s string, n int) string {
	if s == "" {
		return s
	}
	if s = Masked(s, n); isTame(s) {
		return s
	}
	return console.Safe(text.OneLine(strings.Map(visible, s)))
}

// Masked cuts a text to n characters. It masks first, since half a key is not recognised.
func Masked(s string, n int) string {
	const longestKey = 500
	return text.Excerpt(mask.Text(text.Excerpt(s, n+longestKey)), n)
}

// isTame is true of most texts, which then need no copy.
func isTame(s string) bool {
	previous := byte(' ')
	for i := range len(s) {
		c := s[i]
		if c < ' ' || c > '~' || c == previous && (c == ' ' || c == ':' || c == '#') {
			return false
		}
		previous = c
	}
	return previous != ' '
}

// visible replaces the two characters that XML forbids and that are no control codes.
func visible(r rune) rune {
	if r == 0xfffe || r == 0xffff {
		return utf8.RuneError
	}
	return r
}

// join joins the parts that are not empty.
func join(separator string, parts ...string) string {
	return strings.Join(where(parts, func(s *string) bool { return *s != "" }), separator)
}

func when(holds bool, s string) string {
	if holds {
		return s
	}
	return ""
}

// tally writes "3 added", and nothing for 0.
func tally(n int, what string) string { return when(n != 0, text.Grouped(n)+" "+what) }

// because joins a state and its reason, which may be a phrase or whole sentences.
func because(state, reason string) string {
	if strings.HasSuffix(reason, ".") {
		return state + ". " + reason
	}
	return state + ": " + reason + "."
}

// LeftOut says how many rows a list or a table does not show.
func LeftOut(n int) string { return "… and " + text.Grouped(n) + " more" }

// String gives the first line of an entry as plain text.
func (e Entry) String() string {
	return join(" ", join(": ", e.Lead, e.Text), when(e.Place != "", "("+e.Place+")"))
}

var backticks = regexp.MustCompile("(^| \\(?)`([^` ](?:[^`]*[^` ])?)`($|[.,;:)]*(?: |$))")

// Quoted splits a sentence at the words that it has in backticks, which become Literal.
func Quoted(s string) (spans []Span) {
	if !strings.Contains(s, "`") {
		return []Span{{Text: s}}
	}
	for {
		at := backticks.FindStringSubmatchIndex(s)
		if at == nil {
			return append(spans, Span{Text: s})
		}
		spans = append(spans, Span{Text: s[:at[3]]}, Span{s[at[4]:at[5]], Literal})
		s = s[at[6]:]
	}
}
