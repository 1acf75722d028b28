package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	maxLine  = 400 // characters of a message
	maxShown = 160 // characters of one value in it
	maxNotes = 40
)

// Show writes a value for a message: as JSON, with secrets masked, and cut short.
func Show(v any) string { return text.Excerpt(mask.Text(string(mask.JSON([]byte(JSON(v))))), maxShown) }

// ShowAs is Show for the value of a field, whose name may mark it as a secret.
func ShowAs(path string, v any) string {
	name := strings.Trim(path[strings.LastIndexAny(path, ".[")+1:], `"]`)
	masked, err := Decode(mask.JSON([]byte(JSON(map[string]any{name: v}))))
	if object, ok := masked.(map[string]any); ok && err == nil {
		for _, only := range object {
			v = only
		}
	}
	return Show(v)
}

// Line masks a message and then cuts it, since half a secret is not recognised.
func Line(s string) string { return text.Excerpt(mask.Text(s), maxLine) }

func describe(label string, v any) string { return label + " is " + ShowAs(label, v) }

func missing(from, key any, label string) error {
	name, isName := key.(string)
	object, isObject := from.(map[string]any)
	switch {
	case isObject && len(object) > 0:
		keys := slices.Sorted(maps.Keys(object))
		hint := diag.Suggest(name, keys)
		if !strings.HasSuffix(hint, "?") {
			hint = ""
		}
		return fmt.Errorf("%s has no field %s%s (it has %s)", subject(label), Show(key), hint, text.Excerpt(mask.Text(strings.Join(keys, ", ")), maxShown))
	case isName:
		return fmt.Errorf("%s has no field %s: it is %s", subject(label), Show(key), ShowAs(label, from))
	}
	return fmt.Errorf("%s has no element %s: it is %s", subject(label), Show(key), ShowAs(label, from))
}

func subject(label string) string {
	if label == "#" {
		return "the element"
	}
	return label
}

// note is a value that a comparison saw.
type note struct {
	at, label string
	value     any
}

// loop is the position of the outermost loop.
type loop struct {
	builtin, list string
	elements      []any
	index, step   int
	notes         int // how many were taken before it
}

func (ev *evaluation) enter(builtin, list string, elements []any) {
	length := len(elements)
	ev.coverage.enter(builtin, length)
	if length == 0 {
		ev.note(list, []any{})
	}
	ev.loop = &loop{builtin: builtin, list: list, elements: elements, step: 1, notes: len(ev.notes)}
	if strings.HasPrefix(builtin, "findLast") {
		ev.loop.index, ev.loop.step = length-1, -1
	}
}

// next ends one turn of the loop. Only the element that decides all() or none()
// is worth telling of, while any() and one() tell what they saw instead.
func (ev *evaluation) next(outcome any) {
	ev.coverage.next(ev.loop.builtin, outcome)
	switch l := ev.loop; {
	case l.builtin == "all" && outcome == false, l.builtin == "none" && outcome == true:
		if len(ev.notes) == l.notes {
			ev.notes = append(ev.notes, note{})
		}
		ev.notes[l.notes].at, ev.decisive = ev.position(), l.elements[l.index]
	case l.builtin == "any" || l.builtin == "one":
		ev.notes = ev.notes[:min(len(ev.notes), l.notes+maxNotes)]
	default:
		ev.notes = ev.notes[:l.notes]
	}
	ev.loop.index += ev.loop.step
}

func (ev *evaluation) position() string {
	if ev.loop == nil {
		return ""
	}
	return fmt.Sprintf("at %s[%d], ", ev.loop.list, ev.loop.index)
}

func (ev *evaluation) note(label string, v any) {
	if _, isQuality := v.(quality); !isQuality {
		ev.notes = append(ev.notes, note{label: label, value: v})
	}
}

// kind names a value without showing it: only a note knows whether its field is a secret.
func kind(v any) string {
	for _, q := range []quality{"list", "text", "number", "boolean"} {
		if q.of(v) {
			return "a " + string(q)
		}
	}
	switch {
	case v == nil:
		return "null"
	case quality("object").of(v):
		return "an object"
	}
	return fmt.Sprint(v)
}

// seen is explain as the tail of an error.
func (ev *evaluation) seen() string {
	if len(ev.notes) == 0 {
		return ""
	}
	return ": " + ev.explain()
}

// explain tells what the comparisons saw.
func (ev *evaluation) explain() string {
	var labels []string
	seen := map[string][]string{}
	for _, n := range ev.notes {
		label := n.at + subject(n.label)
		if seen[label] == nil {
			labels = append(labels, label)
		}
		if shown := ShowAs(n.label, n.value); !slices.Contains(seen[label], shown) {
			seen[label] = append(seen[label], shown)
		}
	}
	for i, label := range labels {
		if strings.HasSuffix(label, ", ") {
			labels[i] = "it fails " + strings.TrimSuffix(label, ", ")
		} else {
			labels[i] += " is " + strings.Join(seen[label], ", ")
		}
	}
	if labels == nil {
		return "false"
	}
	return Line(strings.Join(labels, "; "))
}
