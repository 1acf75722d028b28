package datafile

import (
	"encoding/json"
	"io"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

func (r *reader) readYAML(in io.Reader) error {
	data, err := text.ReadAll(r.name, in, yamlfile.MaxSize)
	if err != nil {
		return err
	}
	docs, err := yamlfile.ParseAll(r.name, data)
	if err != nil {
		return err
	}
	for _, doc := range docs {
		items, err := r.yamlItems(doc)
		if err != nil {
			return err
		}
		for _, item := range items {
			switch {
			case item.IsEmpty():
			case item.Kind == yaml.MappingNode:
				r.row.yaml = item
				err = r.emitObject(item.Line, yamlMembers(item))
			default:
				err = r.skip(item.Line, "expected keys and values, found %s", item.Describe())
			}
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) yamlItems(doc yamlfile.Node) ([]yamlfile.Node, error) {
	if doc.Kind == yaml.SequenceNode {
		return doc.Items(), nil
	}
	var items []yamlfile.Node
	holdsList := false
	for _, p := range doc.Pairs() {
		if r.isList(p.Key.Value) && (p.Value.Kind == yaml.SequenceNode || p.Value.IsEmpty()) {
			items, holdsList = append(items, p.Value.Items()...), true
		}
	}
	if holdsList {
		return items, nil
	}
	pairs := doc.Pairs()
	at, err := r.onlyList(doc.Line, yamlMembers(doc), func(i int) []member {
		if list := pairs[i].Value; list.Kind == yaml.SequenceNode && len(list.Content) > 0 && list.Content[0].Kind == yaml.MappingNode {
			return yamlMembers(list.Items()[0])
		}
		return nil
	})
	if at < 0 {
		return []yamlfile.Node{doc}, err
	}
	return pairs[at].Value.Items(), nil
}

// yamlMembers takes scalars as written, so that labels such as no, 1.0 and null stay text.
func yamlMembers(object yamlfile.Node) []member {
	var members []member
	for _, p := range object.Pairs() {
		m := member{key: p.Key.Value, value: p.Value.Value}
		if p.Value.Kind != yaml.ScalarNode {
			encoded, _ := json.Marshal(p.Value.JSON()) // JSON returns only what encodes
			m.value = string(encoded)
		}
		if p.Value.Kind == yaml.MappingNode {
			m.members = func() []member { return yamlMembers(p.Value) }
		}
		members = append(members, m)
	}
	return members
}
