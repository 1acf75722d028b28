package issuelabel

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// The keys of the input `labels`, beside each category and each priority.
const (
	anyCategory = "category"
	anyPriority = "priority"
	needsHuman  = "needs-human"
)

// maxLabelLength is GitHub's limit.
const maxLabelLength = 50

// priorities are those that a label can have. P0 is one that only people give.
var priorities = []string{"P0", "P1", "P2", "P3", "P4", "P5", "P6", "P7", "P8", "P9"}

// labelNames says what the repository calls each label. "" means that it has none.
type labelNames struct {
	categories []string
	byKey      map[string]string // by folded key
}

// parseLabelNames reads the input `labels`, a YAML mapping.
func parseLabelNames(input string, categories []string) (labelNames, error) {
	n := labelNames{categories, map[string]string{anyCategory: "{{category}}", anyPriority: "P{{priority}}", needsHuman: "needs-triage"}}
	if input == "" {
		return n, nil
	}
	var entries yamlfile.Entries[string]
	node, err := yamlfile.Parse("the input `labels`", []byte(input))
	if err == nil {
		err = node.Decode(&entries)
	}
	if err != nil {
		return n, err
	}
	var errs diag.List
	keys := slices.Concat(categories, []string{anyCategory, anyPriority, needsHuman}, priorities)
	for _, entry := range entries {
		key, name := text.Fold(entry.Key), strings.TrimSpace(entry.Value)
		filled := name
		if key == anyCategory || key == anyPriority {
			filled = strings.ReplaceAll(name, "{{"+key+"}}", "")
		}
		switch {
		case !slices.ContainsFunc(keys, func(k string) bool { return text.Fold(k) == key }):
			errs.Add(entry.Place.Errorf("%q is not a category of the classifier, or a priority%s", entry.Key, diag.Suggest(entry.Key, keys)))
		case name == "" || utf8.RuneCountInString(filled) > maxLabelLength:
			errs.Add(entry.Place.Errorf("give %q a label of 1 to %d characters, or `none`", entry.Key, maxLabelLength))
		case strings.Contains(filled, "{{"):
			errs.Add(entry.Place.Errorf("`{{category}}` is only valid for the key `category`, and `{{priority}}` for `priority`; write the label in full"))
		case text.Fold(name) == "none":
			name = ""
		}
		n.byKey[key] = name
	}
	return n, errs.Err()
}

func (n labelNames) category(category string) string {
	return n.name(category, anyCategory, category)
}

func (n labelNames) priority(priority int) string {
	return n.name("P"+strconv.Itoa(priority), anyPriority, strconv.Itoa(priority))
}

// name is the key's own label, or else the pattern of its kind, filled with value.
func (n labelNames) name(key, kind, value string) string {
	if name, ok := n.byKey[text.Fold(key)]; ok && text.Fold(key) != kind {
		return name
	}
	return strings.ReplaceAll(n.byKey[kind], "{{"+kind+"}}", value)
}
