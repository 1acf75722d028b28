package expression

import "github.com/expr-lang/expr/ast"

// coverage counts what the loops of one evaluation looked at.
type coverage struct {
	quantifiers, quantified int // outermost all() and none(), and the elements in their lists
	filters, kept           int // outermost filter() and count(), and the elements that they chose
	details                 int // reads of an element's fields, other than its name
}

func (c *coverage) enter(builtin string, length int) {
	switch builtin {
	case "all", "none":
		c.quantifiers, c.quantified = c.quantifiers+1, c.quantified+length
	case "filter", "count":
		c.filters++
	}
}

func (c *coverage) next(builtin string, outcome any) {
	if outcome == true && (builtin == "filter" || builtin == "count") {
		c.kept++
	}
}

// vacuous reports whether the expression had nothing to test. That covers a loop
// over an empty list, and a guard such as .name == "refund" that no element passed.
func (c *coverage) vacuous(readsDetails bool) bool {
	switch {
	case c.quantifiers > 0 && c.quantified == 0:
		return true
	case readsDetails:
		return c.details == 0
	}
	return c.filters > 0 && c.kept == 0
}

// isDetail reports whether a node reads a field of a loop's element, other than its name.
func isDetail(n *ast.MemberNode) bool {
	_, ofElement := n.Node.(*ast.PointerNode)
	field, _ := n.Property.(*ast.StringNode)
	return ofElement && (field == nil || field.Value != "name")
}
