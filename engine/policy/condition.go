package policy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Fields gives a ticket's other values, such as the columns of its record.
type Fields interface {
	// Field takes one of the names in Rules.Fields. It returns "" for a missing value, and a list as JSON.
	Field(name string) string
}

// conditionEntry is the `when` or `unless` of a route.
type conditionEntry struct {
	Category   *test                  `yaml:"category"`
	Urgency    *test                  `yaml:"urgency"`
	Confidence *test                  `yaml:"confidence"`
	Score      *test                  `yaml:"score"`
	Priority   *[]word                `yaml:"priority"`
	Signal     *[]word                `yaml:"signal"`
	NeedsHuman *bool                  `yaml:"needs_human"`
	Automatic  *bool                  `yaml:"automatic"`
	AutoReply  *bool                  `yaml:"auto_reply"`
	Fields     yamlfile.Entries[test] `yaml:"fields"`
	Place      diag.Place
}

// test is a list of values, one of which must be equal, or a range of numbers.
type test struct {
	oneOf   []string
	AtLeast *float64 `yaml:"at_least"`
	Below   *float64 `yaml:"below"`
	Place   diag.Place
}

// UnmarshalNode implements yamlfile.Unmarshaler.
func (t *test) UnmarshalNode(n yamlfile.Node) error {
	if t.Place = n.Place(); n.Kind == yaml.MappingNode {
		type plain test
		return n.Decode((*plain)(t))
	}
	err := n.Decode(&t.oneOf)
	for i, value := range t.oneOf {
		t.oneOf[i] = text.Fold(value)
	}
	return err
}

func (t *test) inRange(n float64) bool {
	return (t.AtLeast == nil || n >= *t.AtLeast) && (t.Below == nil || n < *t.Below)
}

// matches tests a field's value, or each element if it is a list.
func (t *test) matches(value string) bool {
	if strings.HasPrefix(value, "[") && gjson.Valid(value) {
		// GitHub's labels are objects with a name.
		return slices.ContainsFunc(gjson.Parse(value).Array(), func(e gjson.Result) bool { return t.matches(cmp.Or(e.Get("name").Str, e.String())) })
	}
	if t.oneOf != nil {
		return slices.Contains(t.oneOf, text.Fold(value))
	}
	n, err := text.Number(value)
	return err == nil && t.inRange(n)
}

// facts is what a condition is tested on. It is passed by value, so that deciding allocates nothing for it.
type facts struct {
	Ticket
	Decision
	labels []string
}

func (t Ticket) field(name string) string {
	if t.Fields == nil {
		return ""
	}
	return t.Fields.Field(name)
}

// condition holds if all of its parts do.
type condition []func(facts) bool

func (c condition) holds(f facts) bool {
	for _, part := range c {
		if !part(f) {
			return false
		}
	}
	return true
}

func (c *compiler) condition(e *conditionEntry) (parts condition) {
	add := func(key string, written any, part func(facts) bool) {
		parts, c.digested = append(parts, part), fmt.Appendf(c.digested, "%s%#v", key, written)
	}
	if t := e.Category; t != nil {
		add("category", c.labels("category", t), func(f facts) bool { return t.matches(f.Category) || slices.ContainsFunc(f.labels, t.matches) })
	}
	if t := e.Urgency; t != nil {
		add("urgency", c.labels("urgency", t), func(f facts) bool { return t.matches(f.Urgency) })
	}
	if t := e.Confidence; t != nil {
		add("confidence", c.bounds("confidence", t, 1), func(f facts) bool { return t.inRange(f.Confidence) })
	}
	if t := e.Score; t != nil {
		add("score", c.bounds("score", t, math.Inf(1)), func(f facts) bool { return t.inRange(float64(f.Score)) })
	}
	if e.Priority != nil {
		priorities := c.bandPriorities(*e.Priority)
		add("priority", priorities, func(f facts) bool { return slices.Contains(priorities, f.Priority) })
	}
	if e.Signal != nil {
		ids := c.signalIDs(*e.Signal)
		add("signal", ids, func(f facts) bool {
			return slices.ContainsFunc(f.Hits, func(h Hit) bool { return slices.Contains(ids, h.ID) })
		})
	}
	if want := e.NeedsHuman; want != nil {
		add("needs_human", *want, func(f facts) bool { return f.NeedsHuman == *want })
	}
	for i, want := range []*bool{e.Automatic, e.AutoReply} {
		if want != nil {
			name := c.field([]string{"automatic", "auto_reply"}[i])
			add(name, *want, func(f facts) bool {
				is, _ := text.Bool(f.field(name)) // anything but a yes is a no
				return is == *want
			})
		}
	}
	for _, field := range e.Fields {
		name, t := c.field(field.Key), &field.Value
		written := t.oneOf
		if written == nil {
			t.Place = field.Place
			written = c.bounds(field.Key, t, math.Inf(1))
		}
		add("fields."+name, written, func(f facts) bool { return t.matches(f.field(name)) })
	}
	if e.Priority != nil && len(*e.Priority) == 0 || e.Signal != nil && len(*e.Signal) == 0 {
		c.errs.Add(e.Place.Errorf("`priority` or `signal` needs a value; add one, or remove the key"))
	}
	if len(parts) == 0 {
		c.errs.Add(e.Place.Errorf("this condition is empty; give it a test, such as `category: billing`"))
	}
	return parts
}

// field notes that the rules read a field, and returns the name to ask for it by.
func (c *compiler) field(written string) string {
	name := text.Key(written)
	if !slices.Contains(c.fields, name) {
		c.fields = append(c.fields, name)
	}
	return name
}

// labels refuses a label without points, which is more likely a typo than a label.
func (c *compiler) labels(kind string, t *test) []string {
	key, points := "base_points", c.base
	if kind == "urgency" {
		key, points = "urgency_points", c.urgency
	}
	if len(t.oneOf) == 0 {
		c.errs.Add(t.Place.Errorf("`%s` needs a label or a list of labels; add one", kind))
	}
	for _, label := range t.oneOf {
		if _, known := points[label]; !known {
			c.errs.Add(t.Place.Errorf("the %s %q is not in `%s`%s", kind, label, key, cmp.Or(diag.Suggest(label, slices.Sorted(maps.Keys(points))), "; add it there")))
		}
	}
	return t.oneOf
}

// bounds checks a range, and returns it as text.
func (c *compiler) bounds(key string, t *test, highest float64) []string {
	from, to := *cmp.Or(t.AtLeast, new(math.Inf(-1))), *cmp.Or(t.Below, new(math.Inf(1)))
	switch {
	case t.AtLeast == nil && t.Below == nil:
		c.errs.Add(t.Place.Errorf("`%s` needs a range; write it as {at_least: 0.5}, {below: 0.9} or both", key))
	case from >= to:
		c.errs.Add(t.Place.Errorf("no `%s` is in this range; make `at_least` less than `below`", key))
	case from > highest || t.Below != nil && to > highest:
		c.errs.Add(t.Place.Errorf("`%s` is at most %v; write a share, such as 0.6", key, highest))
	}
	return []string{fmt.Sprint(from, to)}
}

func (c *compiler) bandPriorities(written []word) (priorities []int) {
	for _, w := range written {
		p := c.priority(w.Value, w.Place)
		if priorities = append(priorities, p); p > 0 && !slices.ContainsFunc(c.bands, func(b band) bool { return b.priority == p }) {
			c.errs.Add(w.Place.Errorf("no band has priority %d; use one from `priority_bands`", p))
		}
	}
	return priorities
}

func (c *compiler) signalIDs(written []word) (ids []string) {
	var known []string
	for _, s := range c.signals {
		known = append(known, s.ID)
	}
	for _, w := range written {
		if ids = append(ids, w.Value); !slices.Contains(known, w.Value) {
			c.errs.Add(w.Place.Errorf("unknown signal %q%s", text.Excerpt(w.Value, 60), cmp.Or(diag.Suggest(w.Value, known), "; add it to `signals`")))
		}
	}
	return ids
}
