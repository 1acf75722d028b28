package schema

import (
	"strings"
	"testing"
)

func TestFaults(t *testing.T) {
	const tree = `{"$schema": "http://json-schema.org/draft-07/schema", "type": "object",
		"properties": {"size": {"type": "integer"}, "children": {"type": "array", "items": {"$ref": "#"}}}}`
	for _, c := range []struct{ schema, value, want string }{
		{tree, `{"size": 1.0, "children": [{"size": 123456789012345678901234567890}]}`, ""},
		{tree, `{"children": [{"size": "big"}]}`, `size: type: big has type "string", want "integer"`},
		{`{"type": "string"}`, `{"password": "hunter2hunter2"}`, `[masked]`},
		{`{"$ref": "#"}`, `1`, "circular"},
		{`{"$defs": {"a": {"anyOf": [{"$ref": "#/$defs/a"}]}}}`, `1`, "circular"},
		{`{"$ref": "other.json"}`, `1`, "not a usable"},
		{`{"$schema": "http://json-schema.org/draft-04/schema#"}`, `1`, "use draft-07"},
		{`{"properties": {"a": {"requird": []}}}`, `1`, `unknown keyword "requird" at #/properties/a`},
		{`{"not": {"type": "strng"}}`, `1`, `unknown type "strng"`},
	} {
		s, err := Compile([]byte(c.schema))
		if err == nil {
			err = s.Strict()
		}
		if err == nil {
			err = s.Validate([]byte(c.value))
		}
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s on %s: got %v, want %q", c.schema, c.value, err, c.want)
		}
	}
}
