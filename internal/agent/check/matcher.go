package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// matcher relaxes the comparison of an argument; the zero value ignores it.
// Matchers are written apart from the arguments, so no literal is taken for one.
type matcher struct {
	regex     *regexp.Regexp
	tolerance *big.Rat
}

// UnmarshalNode implements yamlfile.Unmarshaler.
func (m *matcher) UnmarshalNode(n yamlfile.Node) error {
	if n.Kind == yaml.ScalarNode && text.Fold(n.Value) == ignore {
		return nil
	}
	if n.Kind != yaml.MappingNode || len(n.Pairs()) != 1 {
		return n.Place().Errorf("a matcher is one of `ignore`, `{regex: PATTERN}` and `{tolerance: NUMBER}`")
	}
	var written struct {
		Regex     yamlfile.At[string]  `yaml:"regex"`
		Tolerance yamlfile.At[float64] `yaml:"tolerance"`
	}
	err := n.Decode(&written)
	switch {
	case err != nil:
	case written.Regex.Set():
		m.regex, err = compilePattern(written.Regex)
	case written.Tolerance.Value < 0:
		err = written.Tolerance.Place.Errorf("a tolerance cannot be negative; write 0 or more")
	default:
		m.tolerance = rational(written.Tolerance.Value)
	}
	return err
}

func compilePattern(source yamlfile.At[string]) (*regexp.Regexp, error) {
	re, err := regexp.Compile(source.Value)
	if err != nil {
		return nil, source.Place.Errorf("%w", err)
	}
	return re, nil
}

// rational is a number's exact value, so that 1.1 is within 0.1 of 1.2. It is nil for anything else.
func rational(v any) *big.Rat {
	switch n := v.(type) {
	case json.Number:
		if f, err := n.Float64(); err != nil || f == 0 || len(n) > 400 { // too costly to expand
			return nil
		}
	case int, float64:
	default:
		return nil
	}
	r, _ := new(big.Rat).SetString(fmt.Sprint(v))
	return r
}

// boundMatcher is a matcher at its place among a call's arguments.
type boundMatcher struct {
	matcher
	around    any // the number written there, for a tolerance
	low, high *big.Rat
}

func (t *boundMatcher) ignores() bool { return t.regex == nil && t.tolerance == nil }

func (t *boundMatcher) accepts(v any) bool {
	if t.tolerance != nil {
		n := rational(v)
		return n != nil && t.low.Cmp(n) <= 0 && n.Cmp(t.high) <= 0
	}
	switch v.(type) {
	case nil, []any, map[string]any:
		return t.ignores()
	}
	return t.ignores() || t.regex.MatchString(expression.Text(v))
}

func (t *boundMatcher) String() string {
	switch {
	case t.regex != nil:
		return "/" + t.regex.String() + "/"
	case t.tolerance != nil:
		tolerance, _ := t.tolerance.Float64()
		return fmt.Sprintf("%v ± %v", t.around, tolerance)
	}
	return "(anything)"
}

func (t *boundMatcher) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

func describeMatchers(matchers yamlfile.Entries[matcher]) string {
	described := map[string]string{}
	for _, entry := range matchers {
		described[entry.Key] = (&boundMatcher{matcher: entry.Value, around: "value"}).String()
	}
	return expression.JSON(described)
}

// namedFirst lets a named argument win over *, in whatever order they were written.
func namedFirst(matchers yamlfile.Entries[matcher]) yamlfile.Entries[matcher] {
	return slices.SortedFunc(slices.Values(matchers), func(a, b yamlfile.Entry[matcher]) int {
		return cmp.Or(cmp.Compare(strings.Count(a.Key, "*"), strings.Count(b.Key, "*")), cmp.Compare(b.Key, a.Key))
	})
}

// apply puts the matcher at a path in args, where * is any key or element, and
// returns in how many places. A call's own matcher may name an argument that args lacks.
func (m matcher) apply(args any, path []string, own bool) (places int) {
	switch args := args.(type) {
	case map[string]any:
		if _, whole := args[strings.Join(path, ".")]; whole {
			path = []string{strings.Join(path, ".")}
		}
		if _, present := args[path[0]]; !present && path[0] != "*" && m.tolerance == nil && (own || m.regex == nil && len(path) == 1) {
			if args[path[0]] = nil; len(path) > 1 {
				args[path[0]] = map[string]any{}
			}
		}
		for key, v := range args {
			if path[0] == key || path[0] == "*" {
				places += m.applyTo(v, path[1:], own, func(t *boundMatcher) { args[key] = t })
			}
		}
	case []any:
		for i, v := range args {
			if path[0] == strconv.Itoa(i) || path[0] == "*" {
				places += m.applyTo(v, path[1:], own, func(t *boundMatcher) { args[i] = t })
			}
		}
	}
	return places
}

func (m matcher) applyTo(v any, path []string, own bool, replace func(*boundMatcher)) int {
	if len(path) > 0 {
		return m.apply(v, path, own)
	}
	if _, taken := v.(*boundMatcher); taken {
		return 0
	}
	t := &boundMatcher{matcher: m}
	if m.tolerance != nil {
		centre := rational(v)
		if centre == nil {
			return 0
		}
		t.around, t.low, t.high = v, new(big.Rat).Sub(centre, m.tolerance), new(big.Rat).Add(centre, m.tolerance)
	}
	replace(t)
	return 1
}
