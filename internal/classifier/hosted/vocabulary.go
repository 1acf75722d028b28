package hosted

import (
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Vocabulary is the labels that a model may give: a list of names, or names with their meanings.
type Vocabulary []Label

// Label is one name of a Vocabulary.
type Label struct{ Name, Meaning string }

// UnmarshalNode implements yamlfile.Unmarshaler.
func (v *Vocabulary) UnmarshalNode(n yamlfile.Node) error {
	items := []yamlfile.Node{n}
	if n.Kind == yaml.SequenceNode || n.IsEmpty() {
		items = n.Items()
	}
	var errs diag.List
	seen := map[string]bool{}
	add := func(name, meaning yamlfile.Node) {
		var l Label
		err := name.Decode(&l.Name)
		if err == nil && meaning.Node != nil && !meaning.IsEmpty() {
			err = meaning.Decode(&l.Meaning)
		}
		folded := text.Fold(l.Name)
		switch {
		case err != nil:
			errs.Add(err)
		case folded == "":
			errs.Add(name.Place().Errorf("this label has no name; name it or remove it"))
		case seen[folded]:
			errs.Add(name.Place().Errorf("the label %q is listed twice (letter case is ignored); remove one", l.Name))
		}
		seen[folded] = true
		*v = append(*v, Label{strings.TrimSpace(l.Name), text.OneLine(l.Meaning)})
	}
	for _, item := range items {
		if item.Kind != yaml.MappingNode {
			add(item, yamlfile.Node{})
			continue
		}
		for _, p := range item.Pairs() {
			add(p.Key, p.Value)
		}
	}
	if len(*v) == 0 {
		return n.Place().Errorf("no label is listed here; list some, or leave the key out")
	}
	return errs.Err()
}

// vocabularyOf keeps the first spelling of each name.
func vocabularyOf(names []string) Vocabulary {
	var v Vocabulary
	seen := map[string]bool{"": true}
	for _, name := range names {
		if folded := text.Fold(name); !seen[folded] {
			seen[folded], v = true, append(v, Label{Name: strings.TrimSpace(name)})
		}
	}
	return v
}

func (v Vocabulary) names() []string {
	names := make([]string, len(v))
	for i, l := range v {
		names[i] = l.Name
	}
	return names
}

func (v Vocabulary) find(name string) (Label, bool) {
	name = text.Fold(name)
	if i := slices.IndexFunc(v, func(l Label) bool { return text.Fold(l.Name) == name }); i >= 0 {
		return v[i], true
	}
	return Label{}, false
}

func (v Vocabulary) within(other Vocabulary) bool {
	return !slices.ContainsFunc(v, func(l Label) bool {
		_, found := other.find(l.Name)
		return !found
	})
}

// explainedBy takes the meanings that v lacks from another vocabulary.
func (v Vocabulary) explainedBy(other Vocabulary) Vocabulary {
	v = slices.Clone(v)
	for i, l := range v {
		if known, found := other.find(l.Name); found && l.Meaning == "" {
			v[i].Meaning = known.Meaning
		}
	}
	return v
}

func (v Vocabulary) list() string {
	var out strings.Builder
	for _, l := range v {
		if fmt.Fprintf(&out, "\n- %s", l.Name); l.Meaning != "" {
			fmt.Fprintf(&out, ": %s", l.Meaning)
		}
	}
	return out.String()
}
