package yamlfile

import (
	"math"
	"reflect"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Unmarshaler is a type that reads itself from a node.
type Unmarshaler interface{ UnmarshalNode(Node) error }

// At is a value with the place where it was written. Place.Line is 0 if it was not.
type At[T any] struct {
	Value T
	Place diag.Place
}

// UnmarshalNode implements Unmarshaler.
func (a *At[T]) UnmarshalNode(n Node) error {
	a.Place = n.Place()
	return n.Decode(&a.Value)
}

// Set reports whether the value was written.
func (a At[T]) Set() bool { return a.Place.Line > 0 }

// Entry is one key of an Entries mapping; Place is the key's.
type Entry[T any] struct {
	Key   string
	Value T
	Place diag.Place
}

// Entries is a mapping whose keys are the user's own, in the order written.
// It is nil unless a mapping was written, be it {}.
type Entries[T any] []Entry[T]

// UnmarshalNode implements Unmarshaler.
func (e *Entries[T]) UnmarshalNode(n Node) error {
	if n.Node != nil && n.Kind == yaml.MappingNode {
		*e = Entries[T]{}
	}
	return n.eachPair(strings.TrimSpace, func(key string, p Pair) error {
		entry := Entry[T]{Key: key, Place: p.Key.Place()}
		err := p.Value.Decode(&entry.Value)
		*e = append(*e, entry)
		return err
	})
}

// Decode fills the value that into points to, and reports every error.
//
// Struct keys are the `yaml` tags (",inline" flattens a struct), in any letter
// case; an unknown or repeated key is an error. A field of type diag.Place gets
// the mapping's place, and one of type Node the value as written. A scalar
// stays text in a string, a lone value counts as a list of one, and a
// time.Duration is written as "90s". A key with no value leaves a list or
// mapping empty, though a pointer to it is set.
func (n Node) Decode(into any) error { return n.decode(reflect.ValueOf(into).Elem()) }

func (n Node) decode(v reflect.Value) error {
	switch target := v.Addr().Interface().(type) {
	case *Node:
		*target = n
		return nil
	case Unmarshaler:
		return target.UnmarshalNode(n)
	}
	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return n.decode(v.Elem())
	case reflect.Struct:
		return n.decodeStruct(v)
	case reflect.Slice:
		return n.decodeList(v)
	default:
		return n.decodeScalar(v)
	}
}

func (n Node) decodeStruct(v reflect.Value) error {
	fields := map[string]reflect.Value{}
	var keys []string
	var collect func(reflect.Value)
	collect = func(v reflect.Value) {
		for field, value := range v.Fields() {
			switch key := field.Tag.Get("yaml"); {
			case field.Type == reflect.TypeFor[diag.Place]():
				value.Set(reflect.ValueOf(n.Place()))
			case key == ",inline":
				collect(value)
			case key != "" && key != "-":
				fields[key], keys = value, append(keys, key)
			}
		}
	}
	collect(v)
	return n.eachPair(text.Key, func(key string, p Pair) error {
		field, known := fields[key]
		if !known {
			return p.Key.Place().Errorf("unknown key %q%s", text.Excerpt(p.Key.Value, 60), diag.Suggest(key, keys))
		}
		return p.Value.decode(field)
	})
}

func (n Node) eachPair(fold func(string) string, visit func(string, Pair) error) error {
	if n.IsEmpty() || n.Tag == "!!null" {
		return nil
	}
	if n.Kind != yaml.MappingNode {
		return n.Place().Errorf("expected keys and values here, found %s", n.Describe())
	}
	var errs diag.List
	lines := map[string]int{}
	for _, p := range n.Pairs() {
		key := fold(p.Key.Value)
		if first, repeated := lines[key]; repeated {
			errs.Add(p.Key.Place().Errorf("the key %q is repeated; it is also on line %d, so remove one", key, first))
			continue
		}
		lines[key] = p.Key.Line
		errs.Add(visit(key, p))
	}
	return errs.Err()
}

func (n Node) decodeList(v reflect.Value) error {
	items := []Node{n}
	if n.Kind == yaml.SequenceNode || n.IsEmpty() {
		items = n.Items()
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	var errs diag.List
	for i, item := range items {
		errs.Add(item.decode(v.Index(i)))
	}
	return errs.Err()
}

func (n Node) decodeScalar(v reflect.Value) error {
	if n.Kind != yaml.ScalarNode {
		return n.Place().Errorf("expected a single value here, found %s; put quotes around a text that contains \": \" or starts with a bracket", n.Describe())
	}
	if n.IsEmpty() {
		return n.Place().Errorf("the value is missing; add one, or remove the key")
	}
	var err error
	switch {
	case v.Kind() == reflect.String:
		v.SetString(n.Value)
	case v.Kind() == reflect.Bool:
		var b bool
		b, err = text.Bool(n.Value)
		v.SetBool(b)
	case v.Type() == reflect.TypeFor[time.Duration]():
		d, bad := time.ParseDuration(strings.NewReplacer(" ", "", ",", ".").Replace(text.Fold(n.Value)))
		if bad != nil || d < 0 {
			return n.Place().Errorf("%q is not a length of time; write it as 500ms, 30s, 10m or 24h", n.Value)
		}
		v.SetInt(int64(d))
	default:
		var f float64
		f, err = text.Number(n.Value)
		switch {
		case v.CanFloat():
			v.SetFloat(f)
		case err == nil && (f != math.Trunc(f) || math.Abs(f) > math.MaxInt32):
			return n.Place().Errorf("%q is not a whole number within ±%d", n.Value, math.MaxInt32)
		default:
			v.SetInt(int64(f))
		}
	}
	if err != nil {
		return n.Place().Errorf("%w", err)
	}
	return nil
}

// Describe names the value for an error message.
func (n Node) Describe() string {
	switch n.Kind {
	case yaml.MappingNode:
		return "keys and values"
	case yaml.SequenceNode:
		return "a list"
	default:
		return `"` + text.Excerpt(n.Value, 40) + `"`
	}
}
