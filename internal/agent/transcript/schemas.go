package transcript

import (
	"cmp"
	"encoding/json"
	"strings"
)

// define keeps the argument schemas in a list of tools, as any API or server writes it.
func (r *Run) define(tools *node) {
	for tool := range tools.Inner().All {
		tool = tool.Inner()
		r.defineTool(cmp.Or(tool.Get("function"), tool))
	}
}

func (r *Run) defineTool(tool *node) {
	r.defineSchema(tool.Get("name").Str(), tool.Get("parameters", "input_schema", "inputSchema", "parameters_json_schema"))
}

func (r *Run) defineSchema(name string, schema *node) {
	if name == "" || r.Schemas[name] != nil {
		return
	}
	if schema = schema.Inner(); schema.IsObject() {
		if r.Schemas == nil {
			r.Schemas = map[string]json.RawMessage{}
		}
		r.Schemas[strings.Clone(name)] = payload(schema)
	}
}
