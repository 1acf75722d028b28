package evidence

import (
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// LocateRules gives each rerouted ticket the line of the rule responsible. path is "" for the default rules.
func LocateRules(impact *result.Impact, path string) {
	if impact.Changed == 0 || path == "" {
		return
	}
	rules, err := yamlfile.Read(path)
	if err != nil {
		return // loading the rules reports it
	}
	for i, ticket := range impact.Tickets {
		if line := lineOf(rules, ticket.RuleKey); line > 0 {
			impact.Tickets[i].Rule = diag.Place{File: filepath.ToSlash(path), Line: line}
		}
	}
}

// lineOf finds a section's entry by its key, id or priority, or else the section, from which it was removed.
func lineOf(rules yamlfile.Node, key [2]string) int {
	named := func(n yamlfile.Node) bool {
		return text.Fold(n.Value) == text.Fold(key[1]) || strings.EqualFold(n.Value, "P"+key[1])
	}
	for _, section := range rules.Pairs() {
		if section.Key.Value != key[0] {
			continue
		}
		if section.Value.Tag == "!!map" {
			for _, entry := range section.Value.Pairs() {
				if named(entry.Key) {
					return entry.Key.Line
				}
			}
			return section.Key.Line
		}
		for _, item := range section.Value.Items() {
			for _, field := range item.Pairs() {
				if (field.Key.Value == "id" || field.Key.Value == "priority") && named(field.Value) {
					return item.Line
				}
			}
		}
		return section.Key.Line
	}
	return 0
}
