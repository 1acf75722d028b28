package schema

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
)

// children returns a schema's subschemas by JSON pointer: those that apply to
// the same value, and those that apply to a part of it or are only defined here.
func children(s *jsonschema.Schema) (same, other map[string]*jsonschema.Schema) {
	same = map[string]*jsonschema.Schema{"/not": s.Not, "/if": s.If, "/then": s.Then, "/else": s.Else}
	other = map[string]*jsonschema.Schema{
		"/items": s.Items, "/additionalItems": s.AdditionalItems, "/unevaluatedItems": s.UnevaluatedItems, "/contains": s.Contains,
		"/additionalProperties": s.AdditionalProperties, "/unevaluatedProperties": s.UnevaluatedProperties,
		"/propertyNames": s.PropertyNames, "/contentSchema": s.ContentSchema,
	}
	addLists(same, map[string][]*jsonschema.Schema{"allOf": s.AllOf, "anyOf": s.AnyOf, "oneOf": s.OneOf})
	addLists(other, map[string][]*jsonschema.Schema{"prefixItems": s.PrefixItems, "items": s.ItemsArray})
	addMaps(same, map[string]map[string]*jsonschema.Schema{"dependentSchemas": s.DependentSchemas, "dependencies": s.DependencySchemas})
	addMaps(other, map[string]map[string]*jsonschema.Schema{
		"properties": s.Properties, "patternProperties": s.PatternProperties, "$defs": s.Defs, "definitions": s.Definitions,
	})
	absent := func(_ string, s *jsonschema.Schema) bool { return s == nil }
	maps.DeleteFunc(same, absent)
	maps.DeleteFunc(other, absent)
	return same, other
}

func addLists(to map[string]*jsonschema.Schema, lists map[string][]*jsonschema.Schema) {
	for keyword, list := range lists {
		for i, s := range list {
			to[fmt.Sprintf("/%s/%d", keyword, i)] = s
		}
	}
}

func addMaps(to map[string]*jsonschema.Schema, byKeyword map[string]map[string]*jsonschema.Schema) {
	for keyword, named := range byKeyword {
		for name, s := range named {
			to["/"+keyword+"/"+strings.ReplaceAll(strings.ReplaceAll(name, "~", "~0"), "/", "~1")] = s
		}
	}
}

// subschemas lists a schema and all within it, by their references.
func subschemas(root *jsonschema.Schema) map[string]*jsonschema.Schema {
	all := map[string]*jsonschema.Schema{}
	var add func(string, *jsonschema.Schema)
	add = func(path string, s *jsonschema.Schema) {
		all[path] = s
		same, other := children(s)
		maps.Copy(other, same)
		for step, child := range other {
			add(path+step, child)
		}
	}
	add("#", root)
	return all
}

// checkReferences refuses references that are circular, which would
// overflow the validator's stack, or that fan out beyond reason.
func checkReferences(root *jsonschema.Schema) error {
	const maxApplied = 100_000
	all := subschemas(root)
	sizes := map[string]int{} // schemas applied to one value; 0 while being counted
	var count func(path string) error
	count = func(path string) error {
		if size, begun := sizes[path]; begun && size == 0 {
			return fmt.Errorf("the reference to %s is circular", path)
		} else if begun {
			return nil
		}
		sizes[path] = 0
		s, size := all[path], 1
		same, _ := children(s)
		var targets []string
		for _, step := range slices.Sorted(maps.Keys(same)) {
			targets = append(targets, path+step)
		}
		if s.Ref != "" || s.DynamicRef != "" {
			target, _ := url.PathUnescape(s.Ref)
			if all[target] == nil || s.DynamicRef != "" {
				return fmt.Errorf("the reference %q is not of the form #/$defs/name", s.Ref+s.DynamicRef)
			}
			targets = append(targets, target)
		}
		if s.ID != "" && path != "#" && !strings.HasPrefix(s.ID, "#") {
			return fmt.Errorf("%s has an `$id`, which is only valid at the root", path)
		}
		for _, target := range targets {
			if err := count(target); err != nil {
				return err
			}
			if size += sizes[target]; size > maxApplied {
				return fmt.Errorf("the references at %s expand past the limit of %d schemas", path, maxApplied)
			}
		}
		sizes[path] = size
		return nil
	}
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if err := count(path); err != nil {
			return err
		}
	}
	return nil
}
