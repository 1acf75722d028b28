package expression

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A function is what the patcher calls. Its name starts with $, so no author can.
type function func(ev *evaluation, args []any) (any, error)

var functions = sync.OnceValue(func() map[string]function {
	return map[string]function{
		"$name": func(ev *evaluation, a []any) (any, error) { return ev.lookUp(a[0].(string), a[1].(bool)) },
		"$field": func(ev *evaluation, a []any) (any, error) {
			v, found := field(a[0], a[1])
			if !found && !a[3].(bool) {
				return nil, missing(a[0], a[1], a[2].(string))
			}
			if found && a[4].(bool) {
				ev.coverage.details++
			}
			return v, nil
		},
		"$fill": func(ev *evaluation, a []any) (any, error) {
			v, err := ev.lookUp(a[1].(string), false)
			return strings.ReplaceAll(a[0].(string), "["+a[1].(string)+"]", Text(v)), err
		},
		"$compare":  func(ev *evaluation, a []any) (any, error) { return ev.compare(a[0], a[1], a[2].(string)) },
		"$contains": func(ev *evaluation, a []any) (any, error) { return ev.contains(a[0], a[1]) },
		"$string":   func(ev *evaluation, a []any) (any, error) { return ev.text(a[0], a[1].(string)) },
		"$condition": func(_ *evaluation, a []any) (any, error) {
			if _, ok := a[0].(bool); !ok {
				return nil, fmt.Errorf("%s, which is neither true nor false", describe(a[1].(string), a[0]))
			}
			return a[0], nil
		},
		"$note": func(ev *evaluation, a []any) (any, error) {
			ev.note(a[1].(string), a[0])
			return a[0], nil
		},
		"$loop": func(ev *evaluation, a []any) (any, error) {
			list, ok := a[0].([]any)
			if !ok {
				return nil, fmt.Errorf("%s, and %s() needs a list", describe(a[1].(string), a[0]), a[4])
			}
			if err := ev.spend(len(list) * a[2].(int)); err != nil {
				return nil, err
			}
			if a[3].(bool) {
				ev.enter(a[4].(string), a[1].(string), list)
			}
			return list, nil
		},
		"$next": func(ev *evaluation, a []any) (any, error) {
			ev.next(a[0])
			return a[0], nil
		},
		"$after": func(ev *evaluation, a []any) (any, error) {
			if a[1].(bool) {
				ev.loop = nil
			}
			return adopt(a[0]), nil
		},
		"$weigh":       func(ev *evaluation, a []any) (any, error) { return a[0], ev.weigh(a[0]) },
		"$adopt":       func(_ *evaluation, a []any) (any, error) { return adopt(a[0]), nil },
		"$approximate": func(_ *evaluation, a []any) (any, error) { return approximate(a[0]), nil },

		// These replace builtins that follow Go's map order, take quadratic time or print Go's syntax.
		"$keys()":    overKeys(func(key string, _ any) any { return key }),
		"$values()":  overKeys(func(_ string, v any) any { return v }),
		"$toPairs()": overKeys(func(key string, v any) any { return []any{key, v} }),
		"$uniq()":    uniq,
		"$string()":  func(ev *evaluation, a []any) (any, error) { return ev.write(a[0], Text) },
		"$toJSON()":  func(ev *evaluation, a []any) (any, error) { return ev.write(a[0], JSON) },
		"$fromJSON()": func(ev *evaluation, a []any) (any, error) {
			if err := ev.weigh(a[0]); err != nil {
				return nil, err
			}
			v, err := Decode([]byte(Text(a[0])))
			if err != nil {
				return nil, fmt.Errorf("%s, which is not JSON", describe(a[1].(string), a[0]))
			}
			return v, nil
		},
	}
})

func overKeys(pick func(key string, v any) any) function {
	return func(ev *evaluation, a []any) (any, error) {
		object, ok := a[0].(map[string]any)
		if !ok {
			return nil, fmt.Errorf("%s, which is not an object", describe(a[1].(string), a[0]))
		}
		list := make([]any, 0, len(object))
		for _, key := range slices.Sorted(maps.Keys(object)) {
			list = append(list, pick(key, force(object[key])))
		}
		return list, ev.spend(4 * len(list))
	}
}

func uniq(ev *evaluation, a []any) (any, error) {
	list, ok := a[0].([]any)
	if !ok {
		return nil, fmt.Errorf("%s, and uniq() needs a list", describe(a[1].(string), a[0]))
	}
	if err := ev.weigh(list); err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(list), func(item any) bool {
		key := Key(item)
		repeated := seen[key]
		seen[key] = true
		return repeated
	}), nil
}

// adopt turns what a builtin returns, such as a []string, into one of our values.
func adopt(v any) any {
	switch v := v.(type) {
	case nil, bool, string, int, float64, []any, map[string]any:
		return v
	case int64:
		return int(v)
	}
	switch r := reflect.ValueOf(v); r.Kind() {
	case reflect.Slice, reflect.Array:
		list := make([]any, r.Len())
		for i := range list {
			list[i] = adopt(r.Index(i).Interface())
		}
		return list
	case reflect.Map:
		object := make(map[string]any, r.Len())
		for key, item := range r.Seq2() {
			object[Text(key.Interface())] = adopt(item.Interface())
		}
		return object
	}
	return v
}
