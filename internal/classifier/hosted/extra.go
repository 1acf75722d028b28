package hosted

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// object is a request's JSON, which the user's extra_body may add anything to.
type object = map[string]any

func checkExtra(extra yamlfile.Node) error {
	if extra.Node == nil || extra.IsEmpty() {
		return nil
	}
	if extra.Kind != yaml.MappingNode {
		return extra.Place().Errorf("extra_body takes keys and values, such as {reasoning_effort: low}; found %s", extra.Describe())
	}
	var errs diag.List
	for _, p := range extra.Pairs() {
		if slices.Contains([]string{"model", "messages", "system", "stream"}, p.Key.Value) {
			errs.Add(p.Key.Place().Errorf("extra_body cannot set %s", p.Key.Value))
		}
	}
	return errs.Err()
}

func extraOf(s Spec) object {
	if s.ExtraBody.Node == nil {
		return nil
	}
	extra, _ := s.ExtraBody.JSON().(object)
	return extra
}

// patch applies a JSON merge patch: objects are merged, and null removes a key.
func patch(body, with object) object {
	if body == nil {
		body = object{}
	}
	for key, value := range with {
		switch value := value.(type) {
		case nil:
			delete(body, key)
		case object:
			inner, _ := body[key].(object)
			body[key] = patch(inner, value)
		default:
			body[key] = value
		}
	}
	return body
}
