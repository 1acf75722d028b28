package expression

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/internal/text"
)

// Decode parses JSON into a value: nil, bool, string, []any, map[string]any or
// a number. A number is an int or a float64 where that loses no digit, else a json.Number.
func Decode(raw []byte) (any, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var v any
	if err := decoder.Decode(&v); err != nil {
		return nil, err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return nil, errors.New("more follows the JSON value")
	}
	return Normalise(v), nil
}

// Normalise turns the json.Numbers in v into Decode's numbers, in place.
func Normalise(v any) any {
	switch v := v.(type) {
	case json.Number:
		return number(v)
	case []any:
		for i, item := range v {
			v[i] = Normalise(item)
		}
	case map[string]any:
		for key, item := range v {
			v[key] = Normalise(item)
		}
	}
	return v
}

// Lazy stands for a JSON value in an Env or an object, and is parsed only if
// an expression reads it. It is not safe for concurrent use.
func Lazy(raw []byte) any { return &lazy{raw: raw} }

// Watched is Lazy, and calls onRead whenever an expression reads the value.
func Watched(raw []byte, onRead func()) any { return &lazy{raw: raw, onRead: onRead} }

type lazy struct {
	raw    []byte
	onRead func()
	value  any
	parsed bool
}

func (l *lazy) MarshalJSON() ([]byte, error) { return json.Marshal(force(l)) }

func force(v any) any {
	l, ok := v.(*lazy)
	if !ok {
		return v
	}
	if l.onRead != nil {
		l.onRead()
	}
	if !l.parsed {
		var err error
		if l.value, err = Decode(l.raw); err != nil {
			l.value = string(l.raw)
		}
		l.parsed = true
	}
	return l.value
}

// Equal reports whether two values are the same, with numbers compared by value.
func Equal(a, b any) bool {
	a, b = force(a), force(b)
	switch a := a.(type) {
	case nil, bool, string:
		return a == b
	case []any:
		list, ok := b.([]any)
		return ok && slices.EqualFunc(a, list, Equal)
	case map[string]any:
		object, ok := b.(map[string]any)
		return ok && maps.EqualFunc(a, object, Equal)
	}
	order, ok := compareNumbers(a, b)
	return ok && order == 0
}

// Key returns a string that two values share only if they are Equal.
func Key(v any) string { return string(appendKey(nil, v)) }

func appendKey(key []byte, v any) []byte {
	switch v := force(v).(type) {
	case string:
		return append(append(strconv.AppendInt(append(key, '"'), int64(len(v)), 10), ':'), v...)
	case []any:
		key = append(key, '[')
		for _, item := range v {
			key = appendKey(key, item)
		}
		return append(key, ']')
	case map[string]any:
		key = append(key, '{')
		for _, name := range slices.Sorted(maps.Keys(v)) {
			key = appendKey(appendKey(key, name), v[name])
		}
		return append(key, '}')
	default:
		if d, ok := exact(v); ok {
			key = append(append(append(key, "-0+"[d.sign()+1]), d.digits...), 'e')
			return append(strconv.AppendInt(key, int64(d.point), 10), ';')
		}
		return fmt.Appendf(key, "%v;", v)
	}
}

// JSON writes a value on one line, with its keys sorted.
func JSON(v any) string {
	encoded, err := text.JSON(force(v))
	if err != nil {
		return fmt.Sprint(v)
	}
	return encoded
}

// Text writes a value for a prompt: a string as it is, anything else as JSON.
func Text(v any) string {
	if s, ok := force(v).(string); ok {
		return s
	}
	return JSON(v)
}
