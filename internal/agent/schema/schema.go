// Package schema validates JSON against a JSON Schema, offline, and describes the error in one line.
package schema

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Schema is a compiled schema. It is safe for concurrent use.
type Schema struct{ resolved *jsonschema.Resolved }

// Compile reads a schema of draft-07 or 2020-12, whose references stay within it.
func Compile(raw []byte) (*Schema, error) {
	root := &jsonschema.Schema{}
	if err := json.Unmarshal(raw, root); err != nil {
		return nil, fmt.Errorf("not a JSON Schema: %w", err)
	}
	switch {
	case strings.Contains(root.Schema, "draft-07"):
		root.Schema = "http://json-schema.org/draft-07/schema#"
	case strings.Contains(root.Schema, "2020-12"):
		root.Schema = ""
	case root.Schema != "":
		return nil, fmt.Errorf("$schema is %q; use draft-07 or 2020-12", text.Excerpt(root.Schema, 80))
	}
	resolved, err := root.Resolve(nil)
	if err == nil {
		err = checkReferences(root)
	}
	if err != nil {
		return nil, fmt.Errorf("not a usable JSON Schema: %w", err)
	}
	return &Schema{resolved}, nil
}

// Strict refuses what an author cannot have meant: a misspelt keyword would check nothing.
func (s *Schema) Strict() error {
	types := []string{"", "null", "boolean", "object", "array", "number", "integer", "string"}
	all := subschemas(s.resolved.Schema())
	for _, path := range slices.Sorted(maps.Keys(all)) {
		for _, keyword := range slices.Sorted(maps.Keys(all[path].Extra)) {
			if !strings.HasPrefix(keyword, "x-") {
				return fmt.Errorf("the schema has the unknown keyword %q at %s; correct it, or prefix a custom keyword with `x-`", keyword, path)
			}
		}
		for _, name := range append([]string{all[path].Type}, all[path].Types...) {
			if !slices.Contains(types, name) {
				return fmt.Errorf("the schema has the unknown type %q at %s; use one of %s", name, path, strings.Join(types[1:], ", "))
			}
		}
	}
	return nil
}

// Validate returns the first error of a JSON value, with secrets masked.
func (s *Schema) Validate(raw []byte) error {
	if s.validate(raw) == nil {
		return nil
	}
	// The library prints values in Go's syntax, in which a secret is not recognised.
	err := s.validate(mask.JSON(raw))
	if err == nil {
		return errors.New("a value that is masked as a secret does not meet the schema")
	}
	message, field := err.Error(), ""
	for m := step().FindStringSubmatch(message); m != nil; m = step().FindStringSubmatch(message) {
		message = message[len(m[0]):]
		if _, name, ok := strings.Cut(m[1], "/properties/"); ok {
			field = strings.NewReplacer("/properties/", ".", "/items", "[]").Replace(name) + ": "
		}
	}
	return errors.New(text.Excerpt(mask.Text(text.OneLine(field+message)), 300))
}

var step = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^validating (\S+): `) })

func (s *Schema) validate(raw []byte) error {
	var value any
	if err := json.Unmarshal(raw, &value); err != nil {
		return err
	}
	return s.resolved.Validate(value)
}
