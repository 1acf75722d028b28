package jinja

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/nikolalohinski/gonja/v2/builtins"
	tags "github.com/nikolalohinski/gonja/v2/builtins/control_structures"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/tokens"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// confine refuses what is not offered, puts the meter into each loop, and lists the variables read.
func confine(root *nodes.Template) ([]Read, error) {
	c := confiner{seen: map[any]bool{}, own: map[string]bool{"loop": true, "range": true, "none": true}}
	c.walk(reflect.ValueOf(root))
	return slices.DeleteFunc(c.reads, func(r Read) bool { return c.own[r.Name] }), c.err
}

type confiner struct {
	seen  map[any]bool
	own   map[string]bool // the variables that the template sets
	reads []Read
	err   error
}

// walk goes by reflection, since gonja's own walk does not enter expressions.
func (c *confiner) walk(v reflect.Value) {
	switch v.Kind() {
	case reflect.Interface:
		c.walk(v.Elem())
	case reflect.Pointer:
		if node := v.Interface(); !v.IsNil() && !c.seen[node] {
			c.seen[node] = true
			c.inspect(node)
			c.walk(v.Elem())
			instrument(node)
		}
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			c.walk(item)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				c.walk(value)
			}
		}
	}
}

func (c *confiner) inspect(node any) {
	switch n := node.(type) {
	case *nodes.Name:
		c.reads = append(c.reads, Read{Name: n.Name.Val, Line: n.Name.Line})
	case *nodes.GetAttribute:
		if of, ok := n.Node.(*nodes.Name); ok && !slices.Contains(strings.Fields(methods), n.Attribute) {
			c.seen[of] = true
			c.reads = append(c.reads, Read{of.Name.Val, n.Attribute, of.Name.Line})
		}
	case *assignment:
		c.own[n.name.Val] = true
	case *tags.ForControlStructure:
		c.own[n.Key], c.own[n.Value] = true, true
		if n.Recursive {
			c.err = cmp.Or(c.err, fault(n.ObjectEvaluator.Position().Line, "recursive loops are not available; use nested `for` loops"))
		}
	case *nodes.FilterCall:
		c.offered("filter", n.Name, filters, n.Token)
	case *nodes.TestCall:
		if !builtins.Tests.Exists(n.Name) {
			c.offered("test", n.Name, "", n.Token)
		}
	case *nodes.Call:
		if method, ok := n.Func.(*nodes.GetAttribute); ok {
			c.offered("method", method.Attribute, methods, n.Location)
		} else if name, ok := n.Func.(*nodes.Name); ok {
			c.offered("function", name.Name.Val, "range", n.Location)
		} else {
			c.err = cmp.Or(c.err, fault(n.Location.Line, "only a function or a method can be called"))
		}
	}
}

func (c *confiner) offered(kind, name, list string, at *tokens.Token) {
	if valid := strings.Fields(list); !slices.Contains(valid, name) {
		c.err = cmp.Or(c.err, fault(at.Line, "the %s %q is not available%s", kind, text.Excerpt(name, 40), diag.Suggest(name, valid)))
	}
}

func instrument(node any) {
	switch n := node.(type) {
	case *tags.ForControlStructure:
		n.ObjectEvaluator = through(meterName, n.ObjectEvaluator)
		if n.IfCondition != nil {
			n.IfCondition = through(meterName, n.IfCondition)
		}
		// Even an empty write counts, so a silent loop stops too.
		n.BodyWrapper.Nodes = append(n.BodyWrapper.Nodes, &nodes.Data{Data: &tokens.Token{}})
	case *nodes.BinaryExpression:
		if n.Operator.Token.Type == tokens.Multiply {
			n.Left = through(numberFilter, n.Left)
		}
	}
}

func through(filter string, e nodes.Expression) nodes.Expression {
	return &nodes.FilteredExpression{Expression: e, Filters: []*nodes.FilterCall{{Token: e.Position(), Name: filter}}}
}
