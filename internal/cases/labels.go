package cases

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"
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
