package cases

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/text"
)

// pythonList is the start of a list of strings as pandas writes it into a CSV file.
var pythonList = regexp.MustCompile(`^\[\s*'`)

// LabelList reads a label that is really a list: of names, or of objects with
// a name, as GitHub exports them. A label such as "[bug]" is not a list.
func LabelList(label string) (names []string, isList bool) {
	if pythonList.MatchString(label) {
		return names, yaml.Unmarshal([]byte(label), &names) == nil
	}
	if !strings.HasPrefix(label, "[") && !strings.HasPrefix(label, "{") || !gjson.Valid(label) {
		return nil, false
	}
	list := gjson.Parse(label)
	if nodes := list.Get("nodes"); nodes.IsArray() { // GraphQL
		list = nodes
	}
	for _, item := range list.Array() {
		name := item.String()
		if item.IsObject() {
			if name = cmp.Or(item.Get("name").String(), item.Get("title").String()); name == "" {
				return nil, false
			}
		}
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names, true
}

// SplitLabels reads a column that is known to hold several labels: a LabelList, or names between commas, semicolons or bars.
func SplitLabels(cell string) (names []string) {
	if names, isList := LabelList(cell); isList {
		return names
	}
	for name := range strings.FieldsFuncSeq(cell, func(c rune) bool { return c == ',' || c == ';' || c == '|' }) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// JoinLabels writes a set of labels as one, the same for any order: a JSON list.
func JoinLabels(names []string) string {
	sorted := append([]string{}, names...)
	slices.SortFunc(sorted, func(a, b string) int { return cmp.Compare(text.Fold(a), text.Fold(b)) })
	list, _ := text.JSON(slices.CompactFunc(sorted, func(a, b string) bool { return text.Fold(a) == text.Fold(b) })) // strings always encode
	return list
}

// LabelSet reads a label or an answer that is a list, which stands for a set.
func LabelSet(label string) (names []string, isSet bool) {
	if label == "" || label[0] != '[' {
		return nil, false
	}
	return LabelList(label)
}

// AsSet spells a list as JoinLabels does, and leaves any other label as it is.
func AsSet(label string) string {
	if names, isSet := LabelSet(label); isSet {
		return JoinLabels(names)
	}
	return label
}
