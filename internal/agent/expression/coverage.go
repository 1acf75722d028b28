package expression

import "github.com/expr-lang/expr/ast"

// coverage counts what the loops of one evaluation looked at.
type coverage struct {
	quantifiers, quantified int // outermost all() and none(), and the elements in their lists
	filters, kept           int // outermost filter() and count(), and the elements that they chose
	details                 int // fields of an element that were found, other than its name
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
// over an empty list, a guard such as .name == "refund" that no element passed,
// and an optional field that no element had.
func (c *coverage) vacuous(readsDetails bool) bool {
	switch {
	case c.quantifiers > 0 && c.quantified == 0:
		return true
	case readsDetails:
		return c.details == 0
	}
	return c.filters > 0 && c.kept == 0
}

// noteDetail marks the end of a path into a loop's element, such as .args.amount, unless it is .name.
func (f *facts) noteDetail(n *ast.MemberNode) {
	if _, inner := f.details[n]; inner {
		return
	}
	var root ast.Node = n
	for ; receiver(root) != nil; root = receiver(root) {
		f.details[root] = false
	}
	if _, ofElement := root.(*ast.PointerNode); ofElement && !isName(n) {
		f.details[n], f.readsDetails = true, true
	}
}

// noteTools lists the texts that an element's name is compared with.
func (f *facts) noteTools(n *ast.BinaryNode) {
	other := n.Right
	if isName(n.Right) {
		other = n.Left
	} else if !isName(n.Left) {
		return
	}
	operands := []ast.Node{other}
	if list, ok := other.(*ast.ArrayNode); ok {
		operands = list.Nodes
	}
	for _, operand := range operands {
		if s, ok := operand.(*ast.StringNode); ok && (n.Operator == "==" || n.Operator == "!=" || n.Operator == "in") {
			f.tools = append(f.tools, s.Value)
		}
	}
}

func isName(node ast.Node) bool {
	n, ok := node.(*ast.MemberNode)
	if !ok {
		return false
	}
	_, ofElement := n.Node.(*ast.PointerNode)
	field, _ := n.Property.(*ast.StringNode)
	return ofElement && field != nil && field.Value == "name"
}
