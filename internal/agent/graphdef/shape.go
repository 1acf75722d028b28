package graphdef

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/schema"
)

const maxValue = 1 << 20

// Shape is the JSON Schema of an input or output. The zero value takes anything.
type Shape struct {
	JSON   json.RawMessage
	Fits   func(json.RawMessage) error // optional: what a Go type demands beyond its schema
	schema *schema.Schema
}

// NewShape compiles a schema.
func NewShape(raw []byte) (Shape, error) {
	s, err := schema.Compile(raw)
	if err == nil {
		err = s.Strict()
	}
	return Shape{JSON: raw, schema: s}, err
}

// Validate names the field at fault. label says what the value is.
func (s Shape) Validate(label string, value json.RawMessage) error {
	if len(value) > maxValue {
		return fmt.Errorf("the %s is over the limit of %d MiB", label, maxValue>>20)
	}
	if s.schema == nil {
		return nil
	}
	err := s.schema.Validate(value)
	if err == nil && s.Fits != nil {
		err = s.Fits(value)
	}
	if err != nil {
		return fmt.Errorf("the %s is not valid: %w", label, err)
	}
	return nil
}

// Fields lists the properties that the schema declares.
func (s Shape) Fields() []string {
	return slices.Sorted(maps.Keys(gjson.GetBytes(s.JSON, "properties").Map()))
}

// Read gives the value that an agent meant: none is an empty object, and
// models often send an object or a list as a string of JSON.
func (s Shape) Read(sent json.RawMessage) json.RawMessage {
	value := gjson.ParseBytes(sent)
	if value.Type == gjson.Null {
		return json.RawMessage("{}")
	}
	inner := []byte(value.Str)
	if gjson.Parse(value.Str).Type == gjson.JSON && json.Valid(inner) && (s.schema == nil || s.schema.Validate(sent) != nil) {
		return inner
	}
	return sent
}
