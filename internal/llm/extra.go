package llm

import (
	"encoding/json"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Object is JSON for a request, to which the user's extra_body may add anything.
type Object = map[string]any

func checkExtra(extra yamlfile.Node) error {
	if extra.Node == nil || extra.IsEmpty() {
		return nil
	}
	if extra.Kind != yaml.MappingNode {
		return extra.Place().Errorf("`extra_body` takes keys and values, such as {reasoning_effort: low}; found %s", extra.Describe())
	}
	var errs diag.List
	if _, err := json.Marshal(extra.JSON()); err != nil {
		errs.Add(extra.Place().Errorf("`extra_body` is not valid JSON: %w", err))
	}
	for _, p := range extra.Pairs() {
		if slices.Contains([]string{"model", "messages", "system", "stream"}, p.Key.Value) {
			errs.Add(p.Key.Place().Errorf("`extra_body` cannot set `%s`; remove it", p.Key.Value))
		}
	}
	return errs.Err()
}

func (s Spec) extra() Object {
	if s.ExtraBody.Node == nil {
		return nil
	}
	extra, _ := s.ExtraBody.JSON().(Object)
	return extra
}

// patch applies a JSON merge patch: objects are merged, and null removes a key.
func patch(body, with Object) Object {
	if body == nil {
		body = Object{}
	}
	for key, value := range with {
		switch value := value.(type) {
		case nil:
			delete(body, key)
		case Object:
			inner, _ := body[key].(Object)
			body[key] = patch(inner, value)
		default:
			body[key] = value
		}
	}
	return body
}
