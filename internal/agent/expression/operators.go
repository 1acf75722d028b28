package expression

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/text"
)

// evaluation is the state of one run of an expression.
type evaluation struct {
	env      Env
	steps    int
	notes    []note
	loop     *loop
	coverage coverage
	decisive any // the element that made the last all() or none() false
}

func (ev *evaluation) spend(steps int) error {
	if ev.steps += steps; ev.steps > maxSteps {
		return fmt.Errorf("the expression takes more than the limit of %s steps; avoid a loop within a loop", text.Grouped(maxSteps))
	}
	return nil
}

// weigh charges for reading all of a value.
func (ev *evaluation) weigh(v any) error {
	switch v := force(v).(type) {
	case string:
		return ev.spend(1 + len(v)/64)
	case []any:
		for _, item := range v {
			if err := ev.weigh(item); err != nil {
				return err
			}
		}
	case map[string]any:
		for _, item := range v {
			if err := ev.weigh(item); err != nil {
				return err
			}
		}
	}
	return ev.spend(1)
}

func (ev *evaluation) write(v any, as func(any) string) (any, error) {
	if err := ev.weigh(v); err != nil {
		return nil, err
	}
	s := as(v)
	return s, ev.spend(len(s) / 16)
}

func (ev *evaluation) lookUp(name string, lenient bool) (any, error) {
	if v, set := ev.env[name]; set || lenient {
		return force(v), nil
	}
	if v, ok := constant(name); ok {
		return v, nil
	}
	return nil, fmt.Errorf("%s has no value", name)
}

// field reads a key of an object, an element of a list, or the length of a list or text.
// An object has no length, or result.length > 0 would hold for an error message.
func field(from, key any) (v any, found bool) {
	switch from := from.(type) {
	case map[string]any:
		v, found = from[Text(key)]
		return force(v), found
	case []any:
		if i, ok := key.(int); ok && -len(from) <= i && i < len(from) {
			return from[(i+len(from))%len(from)], true
		}
		if key == "length" {
			return len(from), true
		}
	case string:
		if key == "length" {
			return utf8.RuneCountInString(from), true
		}
	}
	return nil, false
}

// quality is what a phrase such as "is a list" asks of a value.
type quality string

func (q quality) of(v any) bool {
	switch v := v.(type) {
	case nil:
		return q == "empty"
	case bool:
		return q == "boolean"
	case string:
		return q == "text" || q == "empty" && strings.TrimSpace(v) == ""
	case []any:
		return q == "list" || q == "empty" && len(v) == 0
	case map[string]any:
		return q == "object" || q == "empty" && len(v) == 0
	}
	_, isNumber := exact(v)
	return isNumber && q == "number"
}

func (ev *evaluation) compare(a, b any, operator string) (bool, error) {
	if q, ok := b.(quality); ok {
		return q.of(a) == (operator == "=="), nil
	}
	order, ordered := order(a, b)
	if operator == "==" || operator == "!=" {
		for _, v := range []any{a, b} {
			if f, ok := v.(float64); ok && !quality("number").of(f) {
				return false, fmt.Errorf("cannot compare %v, as from a division by zero", f)
			}
		}
		if err := ev.weigh(b); err != nil {
			return false, err
		}
		return (ordered && order == 0 || !ordered && Equal(a, b)) == (operator == "=="), nil
	}
	if !ordered {
		return false, fmt.Errorf("cannot tell whether %s %s %s%s", kind(a), operator, kind(b), ev.seen())
	}
	return order < 0 && operator[0] == '<' || order > 0 && operator[0] == '>' || order == 0 && len(operator) == 2, nil
}

func order(a, b any) (int, bool) {
	switch a := a.(type) {
	case string:
		s, ok := b.(string)
		return strings.Compare(a, s), ok
	case time.Time:
		t, ok := b.(time.Time)
		return a.Compare(t), ok
	case time.Duration:
		d, ok := b.(time.Duration)
		return cmp.Compare(a, d), ok
	}
	return compareNumbers(a, b)
}

// contains looks for a key of an object, an element of a list or a part of a text.
func (ev *evaluation) contains(whole, part any) (bool, error) {
	if err := ev.weigh(part); err != nil {
		return false, err
	}
	if list, ok := whole.([]any); ok {
		return slices.ContainsFunc(list, func(item any) bool { return Equal(item, part) }), ev.spend(len(list))
	}
	switch part.(type) {
	case nil, []any, map[string]any:
		return false, fmt.Errorf("cannot look for %s in %s%s", kind(part), kind(whole), ev.seen())
	}
	switch whole := whole.(type) {
	case nil:
		return false, nil
	case map[string]any:
		_, found := whole[Text(part)]
		return found, nil
	}
	// A tool's text that happened to be JSON, such as 42, is still a text.
	s := Text(whole)
	return strings.Contains(s, Text(part)), ev.spend(len(s) / 64)
}

// text is the operand of matches, startsWith or endsWith. Null matches nothing.
func (ev *evaluation) text(v any, label string) (any, error) {
	switch v.(type) {
	case nil:
		return v, nil
	case []any, map[string]any:
		return nil, fmt.Errorf("%s, which is not a text", describe(label, v))
	}
	s := Text(v)
	return s, ev.spend(len(s) / 16)
}
