package expression

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

// patcher replaces the operations on which stock expr is lax by calls of our functions.
type patcher struct{ *facts }

// Visit is called for children before their parents.
func (p patcher) Visit(node *ast.Node) {
	old := *node
	patched := p.patch(old)
	if patched != old {
		p.labels[patched] = p.labels[old]
		ast.Patch(node, patched)
	}
}

func (p patcher) patch(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.IdentifierNode:
		if !slices.Contains(p.locals, n.Value) && n.Value != "$env" && functions()[n.Value] == nil {
			return call("$name", literal(n.Value), &ast.BoolNode{Value: p.lenient[n]})
		}
	case *ast.StringNode:
		return p.patchString(n)
	case *ast.ChainNode:
		if _, isSlice := n.Node.(*ast.SliceNode); !isSlice {
			return n.Node
		}
	case *ast.MemberNode:
		return call("$field", n.Node, n.Property, literal(p.labels[n.Node]), &ast.BoolNode{Value: p.lenient[n]}, &ast.BoolNode{Value: p.details[n]})
	case *ast.UnaryNode:
		if n.Operator == "not" || n.Operator == "!" {
			n.Node = p.condition(n.Node, p.depth[n])
		} else {
			n.Node = call("$approximate", n.Node)
		}
	case *ast.ConditionalNode:
		n.Cond = p.condition(n.Cond, p.depth[n])
	case *ast.BinaryNode:
		return p.patchOperator(n)
	case *ast.BuiltinNode:
		return p.patchBuiltin(n)
	}
	return node
}

// patchString fills in "[NAME]", as in a step's description.
func (p patcher) patchString(n *ast.StringNode) ast.Node {
	var filled ast.Node = n
	for _, name := range p.names {
		if isVariable(name) && !p.pattern[n] && strings.Contains(n.Value, "["+name+"]") {
			p.read(name)
			filled = call("$fill", filled, literal(name))
		}
	}
	return filled
}

func isVariable(name string) bool { return name == strings.ToUpper(name) }

// unbracket reads an operand written [NAME] as the variable, and not as a list of one.
func (p patcher) unbracket(node ast.Node) ast.Node {
	if list, ok := node.(*ast.ArrayNode); ok && len(list.Nodes) == 1 {
		if name := strings.Trim(p.labels[node], "[]"); isVariable(name) && slices.Contains(p.names, name) {
			p.labels[list.Nodes[0]] = name
			return list.Nodes[0]
		}
	}
	return node
}

func (p patcher) patchOperator(n *ast.BinaryNode) ast.Node {
	depth := p.depth[n]
	left, right := p.unbracket(n.Left), p.unbracket(n.Right)
	switch n.Operator {
	case "==", "!=", "<", "<=", ">", ">=":
		return call("$compare", p.noted(left, depth), p.noted(right, depth), literal(n.Operator))
	case "contains":
		return call("$contains", p.noted(left, depth), p.noted(right, depth))
	case "in":
		return call("$contains", p.noted(right, depth), p.noted(left, depth))
	case "matches", "startsWith", "endsWith":
		n.Left = call("$string", p.noted(left, depth), literal(p.labels[left]))
		if _, written := right.(*ast.StringNode); !written { // expr checks a written pattern as it compiles
			n.Right = call("$string", p.noted(right, depth), literal(p.labels[right]))
		}
	case "&&", "and", "||", "or":
		n.Left, n.Right = p.condition(left, depth), p.condition(right, depth)
	case "??":
	case "..":
		return call("$adopt", n)
	default:
		n.Left, n.Right = call("$approximate", left), call("$approximate", right)
	}
	return n
}

func (p patcher) patchBuiltin(n *ast.BuiltinNode) ast.Node {
	if len(n.Arguments) > 1 {
		if predicate, ok := n.Arguments[1].(*ast.PredicateNode); ok {
			p.patchLoop(n, predicate)
			return call("$after", n, &ast.BoolNode{Value: p.depth[n] == 0})
		}
	}
	if _, replaced := functions()["$"+n.Name+"()"]; replaced && len(n.Arguments) == 1 {
		return call("$"+n.Name+"()", n.Arguments[0], literal(p.labels[n.Arguments[0]]))
	}
	if n.Name == "get" && len(n.Arguments) == 2 {
		return call("$field", n.Arguments[0], n.Arguments[1], literal(""), &ast.BoolNode{Value: true}, &ast.BoolNode{})
	}
	for i, arg := range n.Arguments {
		switch n.Name {
		case "len", "first", "last", "type":
		case "abs", "ceil", "floor", "round", "int", "float", "log2", "max", "min", "mean", "median", "sum", "sort":
			n.Arguments[i] = call("$approximate", call("$weigh", arg))
		default:
			n.Arguments[i] = call("$weigh", arg)
		}
	}
	return call("$adopt", n)
}

// patchLoop charges for a loop before it starts, and has the outermost one keep its position.
func (p patcher) patchLoop(n *ast.BuiltinNode, predicate *ast.PredicateNode) {
	outermost := p.depth[n] == 0
	n.Arguments[0] = call("$loop", n.Arguments[0], literal(p.labels[n.Arguments[0]]),
		&ast.IntegerNode{Value: p.sizes[predicate]}, &ast.BoolNode{Value: outermost}, literal(n.Name))
	switch n.Name {
	case "map", "groupBy", "reduce":
	case "sum", "sortBy":
		predicate.Node = call("$approximate", predicate.Node)
	default:
		predicate.Node = p.condition(predicate.Node, p.depth[n]+1)
	}
	if outermost {
		predicate.Node = call("$next", predicate.Node)
	}
}

// condition insists on true or false.
func (p patcher) condition(node ast.Node, depth int) ast.Node {
	return call("$condition", p.notedIfBare(node, depth), literal(p.labels[node]))
}

// notedIfBare notes a field that is a condition by itself, as in result.ok.
func (p patcher) notedIfBare(node ast.Node, depth int) ast.Node {
	if called, ok := node.(*ast.CallNode); ok && slices.Contains([]string{"$field", "$name"}, called.Callee.String()) {
		return p.noted(node, depth)
	}
	return node
}

// noted keeps an operand's value for the explanation of a failure.
func (p patcher) noted(node ast.Node, depth int) ast.Node {
	label := p.labels[node]
	switch node.(type) {
	case *ast.NilNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode, *ast.StringNode, *ast.ArrayNode, *ast.MapNode, *ast.UnaryNode:
		return node
	}
	if _, isConstant := constant(label); isConstant || depth > 1 {
		return node
	}
	return call("$note", node, literal(label))
}

func literal(s string) ast.Node { return &ast.StringNode{Value: s} }

// call passes the evaluation, which expr knows as $env, before the arguments.
func call(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{
		Callee:    &ast.IdentifierNode{Value: name},
		Arguments: append([]ast.Node{&ast.IdentifierNode{Value: "$env"}}, args...),
	}
}
