package modelcalls

import (
	"regexp"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Spec is the value of `model_calls`: a folder, or `{dir: FOLDER, ignore: [PATTERN]}`.
type Spec struct {
	Dir    string
	Ignore []*regexp.Regexp
	Place  diag.Place
}

// UnmarshalNode implements yamlfile.Unmarshaler.
func (s *Spec) UnmarshalNode(n yamlfile.Node) error {
	var keys struct {
		Dir    string                `yaml:"dir"`
		Ignore []yamlfile.At[string] `yaml:"ignore"`
	}
	var errs diag.List
	if n.Kind == yaml.MappingNode {
		errs.Add(n.Decode(&keys))
	} else {
		errs.Add(n.Decode(&keys.Dir))
	}
	if *s = (Spec{Dir: keys.Dir, Place: n.Place()}); s.Dir == "" && errs.Err() == nil {
		errs.Add(s.Place.Errorf("`model_calls` needs a folder for the recordings; add `dir`"))
	}
	for _, written := range keys.Ignore {
		switch pattern, err := regexp.Compile(written.Value); {
		case err != nil:
			errs.Add(written.Place.Errorf("%w; use RE2 syntax, in single quotes", err))
		case pattern.MatchString(""):
			errs.Add(written.Place.Errorf("this pattern matches empty text; make it match only the text that changes"))
		default:
			s.Ignore = append(s.Ignore, pattern)
		}
	}
	return errs.Err()
}

// Patterns lists what is ignored, as written. A nil Spec ignores nothing.
func (s *Spec) Patterns() (all []string) {
	if s == nil {
		return nil
	}
	for _, pattern := range s.Ignore {
		all = append(all, pattern.String())
	}
	return all
}
