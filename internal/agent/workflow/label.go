package workflow

import (
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// The keywords that open a step and its parts.
const (
	stepKeyword    = "WORKFLOW STEP"
	toolsKeyword   = "TOOLS"
	inputsKeyword  = "INPUTS"
	outputsKeyword = "OUTPUTS"
	assertKeyword  = "ASSERT"
)

// label is a heading, or a line meant as one, read as "KEYWORD: rest".
type label struct {
	keyword  string // "" if it is none
	written  string
	rest     string
	misspelt bool // written only resembles the keyword
	certain  bool // in capitals, so no ordinary heading such as "Tools"
	colon    bool
}

func readLabel(b block) label {
	before, rest, colon := strings.Cut(skipShortcode(b.text), ":")
	if len(before) > 80 {
		return label{}
	}
	// U+2139, the information emoji, is a letter to Unicode.
	words := strings.FieldsFunc(before, func(r rune) bool { return !unicode.IsLetter(r) || r == 'ℹ' })
	l := label{written: strings.Join(words, " "), colon: colon}
	if l.rest = strings.TrimSpace(rest); strings.Count(before, "**") == 1 {
		l.rest = strings.TrimSpace(strings.Replace(l.rest, "**", "", 1))
	}
	upper := strings.ToUpper(l.written)
	l.certain = upper == l.written
	l.keyword, l.misspelt = keyword(upper)
	switch {
	case b.kind == heading, b.kind == plain && strings.HasPrefix(b.text, "#"):
		if l.keyword == "" && l.certain {
			l.keyword, l.misspelt = leadingKeyword(upper), true
		}
	case b.kind != plain, !colon, !l.certain && (l.rest != "" || l.misspelt):
		return label{}
	}
	return l
}

// skipShortcode drops an emoji written as :wrench:.
func skipShortcode(s string) string {
	if parts := strings.SplitN(s, ":", 3); len(parts) == 3 && parts[0] == "" {
		return parts[2]
	}
	return s
}

func keyword(upper string) (name string, misspelt bool) {
	spellings := [][2]string{
		{stepKeyword, stepKeyword}, {"TOOL", toolsKeyword}, {"TOOLS", toolsKeyword},
		{"INPUT", inputsKeyword}, {"INPUTS", inputsKeyword}, {"OUTPUT", outputsKeyword}, {"OUTPUTS", outputsKeyword},
		{"ASSERT", assertKeyword}, {"ASSERTS", assertKeyword}, {"ASSERTION", assertKeyword}, {"ASSERTIONS", assertKeyword},
	}
	least := 3
	for _, s := range spellings {
		if d := levenshtein.ComputeDistance(upper, s[0]); d < least && d <= len(s[0])/3 && upper != "TODO" {
			name, least = s[1], d
		}
	}
	return name, least > 0
}

// leadingKeyword finds the keyword of a heading such as "ASSERT THAT" or "STEP".
func leadingKeyword(upper string) string {
	switch first, _, _ := strings.Cut(upper, " "); first {
	case "STEP":
		return stepKeyword
	case "ASSERT", "CHECK", "CHECKS", "VERIFY", "EXPECT", "VALIDATE":
		return assertKeyword
	}
	return ""
}
