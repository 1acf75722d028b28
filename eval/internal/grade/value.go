package grade

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// value is an answer, a part of one, or a field of a case.
type value struct{ gjson.Result }

func answerValue(answer string) value { return value{gjson.Result{Type: gjson.String, Str: answer}} }

// parsed gives the list or object that a text holds, in a code fence or not, and any other value as it is.
func (v value) parsed() value {
	if s := text.Unfenced(v.Str); s != "" && (s[0] == '{' || s[0] == '[') && json.Valid([]byte(s)) {
		return value{gjson.Parse(s)}
	}
	return v
}

var (
	everyIndex = strings.NewReplacer("[*]", ".#", "[]", ".#")
	oneIndex   = regexp.MustCompile(`\[(\d+)\]`)
)

// at follows a path such as docs[0].id or docs[*].id.
func (v value) at(path string) value {
	if path == "" {
		return v
	}
	if v = v.parsed(); v.Type != gjson.JSON {
		return value{}
	}
	if strings.Contains(path, "[") {
		path = oneIndex.ReplaceAllString(everyIndex.Replace(strings.TrimSuffix(strings.TrimSuffix(path, "[*]"), "[]")), ".$1")
	}
	return value{v.Get(strings.TrimPrefix(strings.TrimPrefix(path, "$"), "."))}
}

// text is the same however the value was saved: a text without outer spaces, and anything else as JSON with sorted keys.
func (v value) text() string {
	switch v.Type {
	case gjson.Null:
		return ""
	case gjson.String:
		return strings.TrimSpace(strings.ReplaceAll(v.Str, "\r\n", "\n"))
	}
	decoded, err := expression.Decode([]byte(v.Raw))
	if err != nil { // it is nested too deeply
		return v.Raw
	}
	return expression.JSON(decoded)
}

// json is the value for a program or a judge.
func (v value) json() json.RawMessage {
	if v = v.parsed(); v.Type == gjson.String {
		return json.RawMessage(expression.JSON(v.text()))
	} else if v.Type == gjson.Null {
		return json.RawMessage("null")
	}
	return json.RawMessage(v.text())
}

// shown is the value for a reason.
func (v value) shown() string { return sample.Shown(string(mask.JSON(v.json())), 80) }

// items lists the members of a list. A text is read as a sheet's cell of several labels is.
func (v value) items() (items []string) {
	if v = v.parsed(); v.Type == gjson.String {
		for line := range strings.Lines(v.text()) {
			items = append(items, cases.SplitLabels(strings.TrimSpace(line))...)
		}
		return items
	}
	for _, one := range v.Array() {
		items = append(items, value{one}.text())
	}
	return slices.DeleteFunc(items, func(s string) bool { return s == "" })
}

// texts lists the phrases or patterns that a field holds. In a sheet a list is a text, but so is the pattern [123].
func (v value) texts() []string {
	list := v.parsed()
	if v.IsArray() || list.IsArray() && !slices.ContainsFunc(list.Array(), func(one gjson.Result) bool { return one.Type != gjson.String }) {
		return list.items()
	}
	return []string{v.text()}
}

// quoted lists some texts for a reason.
func quoted(texts []string) string {
	const most = 5
	var shown []string
	for _, s := range texts[:min(len(texts), most)] {
		shown = append(shown, `"`+sample.Shown(s, 80)+`"`)
	}
	if len(texts) > most {
		shown = append(shown, "…")
	}
	return strings.Join(shown, ", ")
}
