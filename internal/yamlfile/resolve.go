package yamlfile

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// resolver replaces aliases by what they name, within the limits.
type resolver struct {
	file    string
	sizes   map[*yaml.Node]int // of finished anchors, as expanded
	aliased int
}

// resolve returns the number of values under n once aliases are expanded.
func (r *resolver) resolve(n *yaml.Node, depth int) (int, error) {
	if depth > maxDepth {
		return 0, Node{n, r.file}.Place().Errorf("nested deeper than the limit of %d levels; flatten it", maxDepth)
	}
	size := 1
	for i, child := range n.Content {
		if child.Kind != yaml.AliasNode {
			below, err := r.resolve(child, depth+1)
			if err != nil {
				return 0, err
			}
			size += below
			continue
		}
		below, finished := r.sizes[child.Alias]
		if !finished {
			return 0, Node{child, r.file}.Place().Errorf("the alias *%s refers to itself or to another document", child.Value)
		}
		if r.aliased += below; r.aliased > maxAliased {
			return 0, Node{child, r.file}.Place().Errorf("aliases expand past the limit of %d values; use fewer aliases", maxAliased)
		}
		n.Content[i], size = child.Alias, size+below
	}
	if n.Kind == yaml.MappingNode {
		joinDecimalCommas(n)
		merge(n)
	}
	if n.Anchor != "" {
		r.sizes[n] = size
	}
	return size, nil
}

// joinDecimalCommas repairs {a: 0,8}, which YAML reads as a: 0 and a key 8 with no value.
func joinDecimalCommas(n *yaml.Node) {
	if n.Style&yaml.FlowStyle == 0 {
		return
	}
	for i := 2; i+1 < len(n.Content); i += 2 {
		whole, fraction := n.Content[i-1], n.Content[i]
		touches := fraction.Line == whole.Line && fraction.Column == whole.Column+len(whole.Value)+1
		if whole.Tag == "!!int" && touches && strings.Trim(fraction.Value, "0123456789%") == "" && (Node{Node: n.Content[i+1]}).IsEmpty() {
			whole.Tag, whole.Value = "!!str", whole.Value+","+fraction.Value
			n.Content = slices.Delete(n.Content, i, i+2)
			i -= 2
		}
	}
}

// merge applies "<<" keys: the mapping's own keys win, then the earlier source.
func merge(n *yaml.Node) {
	var own, sources []*yaml.Node
	for i := 0; i+1 < len(n.Content); i += 2 {
		switch key, value := n.Content[i], n.Content[i+1]; {
		case key.Tag == "!!merge" && value.Kind == yaml.MappingNode:
			sources = append(sources, value)
		case key.Tag == "!!merge" && value.Kind == yaml.SequenceNode:
			sources = append(sources, value.Content...)
		default:
			own = append(own, key, value)
		}
	}
	if sources == nil {
		return
	}
	seen := map[string]bool{}
	for i := 0; i < len(own); i += 2 {
		seen[own[i].Value] = true
	}
	for _, source := range sources {
		for i := 0; i+1 < len(source.Content); i += 2 {
			if key := source.Content[i]; !seen[key.Value] {
				seen[key.Value] = true
				own = append(own, key, source.Content[i+1])
			}
		}
	}
	n.Content = own
}
