package expression

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// phrases are the English forms that authors write, the longest first. A name
// that starts with $ is a quality, which == tests for.
var phrases = [][2]string{
	{`is (?:not null (?:and (?:is )?not|or) empty|not empty and (?:is )?not null|neither null nor empty|not empty|non-?empty)\b`, "!= $empty"},
	{`is (?:null or )?empty\b`, "== $empty"},
	{`(?:is not (?:null|nil|none)|exists|is present)\b`, "!= nil"},
	{`is (?:null|nil|none)\b`, "== nil"},
	{`is true\b`, "== true"},
	{`is false\b`, "== false"},
	{`is (?:a list|an array)\b`, "== $list"},
	{`is an object\b`, "== $object"},
	{`is a (?:string|text)\b`, "== $text"},
	{`is a number\b`, "== $number"},
	{`is a boolean\b`, "== $boolean"},
	{`(?:is (?:at least|greater than or equal to)\b|≥)`, ">="},
	{`(?:is (?:at most|less than or equal to)\b|≤)`, "<="},
	{`is (?:greater|more) than\b`, ">"},
	{`is less than\b`, "<"},
	{`(?:(?:does not equal|is not equal to)\b|!==|≠)`, "!="},
	{`(?:(?:equals|is equal to)\b|===)`, "=="},
	{`is not (?:in|one of) \[`, "not in "},
	{`is (?:in|one of) \[`, "in "},
	{`is not (?-i:["'“‘\dA-Z\[])`, "!= "},
	{`is (?-i:["'“‘\dA-Z\[])`, "== "},
	{`does not contain\b`, "not contains"},
	{`contains\b`, "contains"},
	{`starts with\b`, "startsWith"},
	{`ends with\b`, "endsWith"},
	{`and\b`, "and"},
	{`or\b`, "or"},
}

// phrasePattern has one group for each phrase.
var phrasePattern = sync.OnceValue(func() *regexp.Regexp {
	groups := make([]string, len(phrases))
	for i, p := range phrases {
		groups[i] = "(" + strings.ReplaceAll(p[0], " ", `\s+`) + ")"
	}
	return regexp.MustCompile(`(?i)^(?:` + strings.Join(groups, "|") + `)`)
})

// translate rewrites the phrases outside strings as operators, and straightens a word processor's quotes.
func translate(source string) string {
	var out strings.Builder
	rest := strings.TrimSpace(source)
	for rest != "" {
		if literal, after, ok := cutString(rest); ok {
			out.WriteString(literal)
			rest = after
			continue
		}
		after := strings.TrimLeft(rest, " \t\n\u00a0")
		if after == rest {
			out.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		out.WriteString(strings.ReplaceAll(rest[:len(rest)-len(after)], "\u00a0", " "))
		operator, length := phraseAt(after)
		out.WriteString(operator)
		rest = after[length:]
	}
	return strings.TrimSuffix(out.String(), ".")
}

func phraseAt(s string) (operator string, length int) {
	match := phrasePattern().FindStringSubmatch(s)
	for i := 1; i < len(match); i++ {
		if operator = phrases[i-1][1]; match[i] == "" {
			continue
		}
		if strings.HasSuffix(operator, " ") { // the match took the first character of the operand
			_, size := utf8.DecodeLastRuneInString(match[i])
			return operator, len(match[i]) - size
		}
		return operator, len(match[i])
	}
	return "", 0
}

// cutString splits off the string literal that s starts with.
func cutString(s string) (literal, rest string, ok bool) {
	for _, quotes := range [][2]string{{"“", "”"}, {"‘", "’"}} {
		if body, opened := strings.CutPrefix(s, quotes[0]); opened {
			body, rest, ok = strings.Cut(body, quotes[1])
			return `"` + strings.ReplaceAll(body, `"`, `\"`) + `"`, rest, ok
		}
	}
	if !strings.ContainsAny(s[:1], "\"'`") {
		return "", s, false
	}
	for i := 1; i < len(s); i++ {
		switch {
		case s[i] == s[0]:
			return s[:i+1], s[i+1:], true
		case s[i] == '\\' && s[0] != '`':
			i++
		}
	}
	return s, "", true
}
