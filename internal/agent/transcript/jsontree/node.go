// Package jsontree parses JSON once into a tree that keeps each value's text and line,
// so that a search at any depth takes linear time and numbers keep their digits.
package jsontree

import (
	"strconv"
	"strings"
)

// Node is a JSON value. Its methods take nil for a value that is absent.
// Its strings share memory with the input: clone those that outlive a record.
type Node struct {
	Key  string // in the parent object
	Raw  string
	Kids []Node // an object's members, or a list's elements other than numbers
	Line int
}

func (n *Node) starts(c byte) bool { return n != nil && n.Raw[0] == c }

// IsObject reports whether the value is an object.
func (n *Node) IsObject() bool { return n.starts('{') }

// IsList reports whether the value is an array.
func (n *Node) IsList() bool { return n.starts('[') }

// IsString reports whether the value is a string.
func (n *Node) IsString() bool { return n.starts('"') }

// IsTrue reports whether the value is true.
func (n *Node) IsTrue() bool { return n.starts('t') }

// IsSet reports whether the value is other than absent, null, false or empty.
func (n *Node) IsSet() bool {
	if n.IsObject() {
		return len(n.Kids) > 0
	}
	if n.IsList() {
		return strings.TrimSpace(n.Raw[1:]) != "]"
	}
	return n != nil && n.Raw != "null" && n.Raw != "false" && n.Raw != `""`
}

// Member returns the value under key, even if it is null.
func (n *Node) Member(key string) *Node {
	if n.IsObject() {
		for i := range n.Kids {
			if n.Kids[i].Key == key {
				return &n.Kids[i]
			}
		}
	}
	return nil
}

// Get returns the value under the first of the keys that has one other than null.
func (n *Node) Get(keys ...string) *Node {
	for _, key := range keys {
		if m := n.Member(key); m != nil && m.Raw != "null" {
			return m
		}
	}
	return nil
}

// Path follows a dotted path of keys and list indexes. A key may itself hold dots.
func (n *Node) Path(path string) *Node {
	if m := n.Get(path); m != nil || n == nil {
		return m
	}
	if i, err := strconv.Atoi(path); err == nil && n.IsList() && i >= 0 && i < len(n.Kids) {
		return &n.Kids[i]
	}
	for i := range len(path) {
		if path[i] == '.' {
			if m := n.Path(path[:i]).Path(path[i+1:]); m != nil {
				return m
			}
		}
	}
	return nil
}

// All yields an object's members or a list's elements.
func (n *Node) All(yield func(*Node) bool) {
	for i := 0; n != nil && i < len(n.Kids); i++ {
		if !yield(&n.Kids[i]) {
			return
		}
	}
}

// First returns the first member or element.
func (n *Node) First() *Node {
	if n == nil || len(n.Kids) == 0 {
		return nil
	}
	return &n.Kids[0]
}

// Str returns a string's text, and "" for any other value.
func (n *Node) Str() string {
	if !n.IsString() {
		return ""
	}
	return unquote(n.Raw)
}

// Text returns a string's text, any other value as written, and "" for null.
func (n *Node) Text() string {
	if n == nil || n.Raw == "null" || n.IsString() {
		return n.Str()
	}
	return n.Raw
}

// Float returns a finite number, which may be written in a string.
func (n *Node) Float() (float64, bool) {
	if n == nil || n.IsObject() || n.IsList() {
		return 0, false
	}
	v, err := strconv.ParseFloat(n.Text(), 64)
	return v, err == nil && v-v == 0
}

// Int returns a whole number with all its digits, or 0.
func (n *Node) Int() int64 {
	v, ok := n.Float()
	if !ok || v >= 1<<63 || v <= -1<<63 {
		return 0
	}
	if exact, err := strconv.ParseInt(n.Text(), 10, 64); err == nil {
		return exact
	}
	return int64(v)
}

// Inner returns the object or list that a string holds as JSON, else the value itself.
func (n *Node) Inner() *Node {
	if n.MayHoldJSON() {
		if inner, err := Parse(n.Str(), n.Line); err == nil {
			return inner
		}
	}
	return n
}

// MayHoldJSON reports whether the value is a string that opens as an object or list does.
func (n *Node) MayHoldJSON() bool {
	if !n.IsString() {
		return false
	}
	first := strings.TrimLeft(n.Raw[1:], " \\nrt")[0]
	return first == '{' || first == '['
}
