package jinja

import (
	"regexp"
	"strings"

	"github.com/nikolalohinski/gonja/v2/config"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/evalgate/evalgate/internal/text"
)

// Limits on one tag.
const (
	maxTagTokens = 200
	maxTagCalls  = 8 // gonja evaluates a method's receiver twice, so a chain costs 2^n
)

// In a tag, gonja's lexer misreads a number, a dot and a character of several
// bytes, or loops for ever. A mark after each such dot makes them safe to find.
const wideMark = "_wide_"

var dotBeforeWide = regexp.MustCompile(`\.([^[:ascii:]])`)

// screen refuses, before the parser sees them, the tags that are not offered or are too large.
func screen(source string, settings *config.Config) error {
	source = dotBeforeWide.ReplaceAllString(source, "."+wideMark+"$1")
	stream := tokens.LexAll(source, settings)
	var size, calls, line int
	for previous := tokens.Data; !stream.EOF() && !stream.IsError(); {
		token := stream.Next()
		switch token.Type {
		case tokens.Integer, tokens.Float:
			if stream.Current().Type == tokens.Dot && strings.HasPrefix(stream.Peek().Val, wideMark) {
				return fault(token.Line, "a name outside ASCII cannot follow a number and a dot; write list[0].name for list.0.name")
			}
		case tokens.BlockBegin, tokens.VariableBegin:
			size, calls, line = 0, 0, token.Line
		case tokens.LeftParenthesis:
			if previous == tokens.Name {
				calls++
			}
		case tokens.Name:
			if name := strings.TrimPrefix(token.Val, "end"); previous == tokens.BlockBegin && !isTag(name) {
				return fault(token.Line, "the tag %q is not available; use if, for, set or raw", text.Excerpt(token.Val, 40))
			}
		}
		if size++; size > maxTagTokens || calls > maxTagCalls {
			return fault(token.Line, "a tag is over the limit of %d tokens or %d calls; split it with set", maxTagTokens, maxTagCalls)
		}
		previous = token.Type
	}
	if !stream.IsError() {
		return nil
	}
	// Of a string with no end, the lexer says only what it held.
	cause := stream.Current().Val
	if strings.HasSuffix(strings.TrimSuffix(source, "\n"), cause) {
		cause = "a quote is not closed"
	}
	return fault(line, "not a valid Jinja template: %s", text.Excerpt(strings.ReplaceAll(cause, wideMark, ""), 200))
}
