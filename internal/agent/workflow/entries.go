package workflow

import (
	"strings"
	"unicode"

	"github.com/evalgate/evalgate/internal/text"
)

// add reads one entry of the current part.
func (r *reader) add(entry string, line int) {
	if entry = tidy(entry); entry == "" {
		return
	}
	r.entries++
	r.total++
	step := r.step()
	switch r.part {
	case toolsKeyword:
		r.addTools(entry, line)
	case inputsKeyword:
		name, rest := cutName(entry)
		switch {
		case isNone(entry):
		case !isVariable(name) || !isRemark(rest):
			r.fail(line, `cannot read the input %q; write "- NAME: what it is"`, text.Excerpt(entry, 80))
		default:
			step.Inputs = append(step.Inputs, Input{name, strings.TrimLeft(rest, ":-–— "), r.at(line)})
		}
	case outputsKeyword:
		path, target := cutArrow(entry)
		name, rest := cutName(target)
		switch {
		case isNone(entry):
		case path == "" || !isVariable(name) || !isRemark(rest):
			r.fail(line, `cannot read the output %q; write "- result.field → NAME" (or ->)`, text.Excerpt(entry, 80))
		case name == "result" || name == "calls" || name == "answer":
			r.fail(line, "the name %q is reserved; rename the output", name)
		default:
			step.Outputs = append(step.Outputs, Output{Name: name, Path: path, Place: r.at(line)})
		}
	case assertKeyword:
		step.Assertions = append(step.Assertions, Assertion{Text: entry, Place: r.at(line)})
	}
}

func (r *reader) addTools(entry string, line int) {
	for rest := entry; r.total <= maxItems; r.total++ {
		var name string
		name, rest = cutName(rest)
		more, listed := strings.CutPrefix(rest, ",")
		if name == "" || !listed && !isRemark(rest) {
			r.fail(line, "cannot read a tool's name in %q; write the name alone, with any comment after \" - \"", text.Excerpt(entry, 80))
		}
		r.step().Tools = append(r.step().Tools, name)
		if !listed || more == "" || name == "" {
			return
		}
		rest = more
	}
}

// tidy drops a task list's box and a comment at the end.
func tidy(entry string) string {
	for _, box := range []string{"[ ] ", "[x] ", "[X] "} {
		entry = strings.TrimPrefix(entry, box)
	}
	if at := strings.LastIndex(entry, "<!--"); at >= 0 && strings.HasSuffix(entry, "-->") {
		entry = entry[:at]
	}
	return strings.TrimSpace(entry)
}

// cutName splits off the name that s starts with, without the Markdown around it.
func cutName(s string) (name, rest string) {
	s = strings.TrimLeft(strings.TrimSpace(s), "`*[")
	end := strings.IndexFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("`*](,", r) })
	if end < 0 {
		end = len(s)
	}
	name = strings.TrimSuffix(s[:end], ":")
	return strings.ReplaceAll(name, `\_`, "_"), strings.TrimSpace(strings.TrimLeft(s[len(name):], "`*]"))
}

func cutArrow(entry string) (path, target string) {
	at, length := -1, 0
	for _, arrow := range []string{"→", "->", "=>", "⇒", "⟶", "➔", "➜"} {
		if i := strings.Index(entry, arrow); i >= 0 && (at < 0 || i < at) {
			at, length = i, len(arrow)
		}
	}
	if at < 0 {
		return "", ""
	}
	return strings.Trim(strings.TrimSpace(entry[:at]), "`-"), entry[at+length:]
}

func isRemark(rest string) bool {
	return rest == "" || strings.IndexAny(rest, ":-–—(#") == 0
}

func isNone(entry string) bool { return strings.EqualFold(strings.Trim(entry, "()*_."), "none") }

func isVariable(name string) bool { return placeholder().FindString("["+name+"]") == "["+name+"]" }
