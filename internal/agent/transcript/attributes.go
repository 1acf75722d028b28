package transcript

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

// attributes are a span's, by dotted name, however the exporter encoded them.
type attributes map[string]*node

func (a attributes) get(names ...string) *node {
	for _, name := range names {
		if n := a[name]; n != nil && n.Raw != "null" {
			return n
		}
	}
	return nil
}

func (a attributes) str(names ...string) string { return a.get(names...).Str() }

// attributesOf reads a list of keys and typed values, an object that is flat or nested, or a table's columns.
func attributesOf(holder *node) attributes {
	a := attributes{}
	all := attributeList(holder).Inner()
	for n := range all.All {
		if all.IsList() {
			a.put(n.Get("key", "Key").Str(), plainValue(n.Get("value", "Value")), 0)
		} else {
			a.put(n.Key, plainValue(n), 0)
		}
	}
	for column := range holder.All {
		if name, ok := strings.CutPrefix(column.Key, "attributes."); ok {
			a.put(name, column, 0)
		}
	}
	return a
}

func attributeList(holder *node) *node {
	return holder.Get("attributes", "Attributes", "span_attributes", "SpanAttributes", "tags", "fields")
}

// put also names what lies inside a value, as deep as any convention's names go.
func (a attributes) put(name string, n *node, depth int) {
	if a[name] = n; n == nil || depth == 8 {
		return
	}
	for i := range n.Kids {
		key := n.Kids[i].Key
		if n.IsList() {
			key = strconv.Itoa(i)
		}
		a.put(name+"."+key, &n.Kids[i], depth+1)
	}
}

// plainValue takes a value out of OTLP's or Go's typed wrapper.
func plainValue(n *node) *node {
	if n.Get("Type") != nil && n.Get("Value") != nil {
		return n.Get("Value")
	}
	if !n.IsObject() || len(n.Kids) != 1 {
		return n
	}
	inner := n.First()
	switch strings.ToLower(strings.ReplaceAll(inner.Key, "_", "")) {
	case "stringvalue", "boolvalue", "doublevalue", "bytesvalue":
		return inner
	case "intvalue":
		return &node{Raw: strconv.FormatInt(inner.Int(), 10), Line: n.Line}
	case "arrayvalue":
		return compose("[", inner, "]")
	case "kvlistvalue":
		return compose("{", inner, "}")
	}
	return n
}

func compose(open string, list *node, end string) *node {
	var parts []string
	for item := range list.Get("values").All {
		key := ""
		if open == "{" {
			key, item = string(quote(item.Get("key").Str()))+":", item.Get("value")
		}
		parts = append(parts, key+cmp.Or(plainValue(item), &node{Raw: "null"}).Raw)
	}
	n, _ := jsontree.Parse(open+strings.Join(parts, ",")+end, list.Line)
	return n
}

// numbered yields "prefix.0", "prefix.1" and so on, while one of the suffixes completes a name.
func (a attributes) numbered(prefix string, suffixes ...string) func(func(string) bool) {
	return func(yield func(string) bool) {
		for i := 0; ; i++ {
			name, found := prefix+"."+strconv.Itoa(i), false
			for _, suffix := range suffixes {
				found = found || a[name+suffix] != nil
			}
			if found && !yield(name) || !found && i > 0 { // some count from 1
				return
			}
		}
	}
}
