package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// facts is what the patcher needs to know of the tree as it was written.
type facts struct {
	names   []string
	reads   []string
	strings []string
	locals  []string            // declared by let
	labels  map[ast.Node]string // the source of a node, for messages
	lenient map[ast.Node]bool   // fields whose absence is being tested
	sizes   map[ast.Node]int    // of predicates, in nodes
	depth   map[ast.Node]int    // how many predicates are around a node
	pattern map[ast.Node]bool   // regular expressions, where brackets are no variable
	details map[ast.Node]bool   // see noteDetail
	tools   []string            // see noteTools
	err     error

	readsDetails bool
}

type visitor func(ast.Node)

func (v visitor) Visit(node *ast.Node) { v(*node) }

var errTooLarge = fmt.Errorf("the expression is over the limit of %s parts; split it", text.Grouped(maxNodes))

func survey(root ast.Node, names []string) (*facts, error) {
	nodes, err := flatten(root)
	if err != nil {
		return nil, err
	}
	f := &facts{names: names, labels: map[ast.Node]string{}, lenient: map[ast.Node]bool{},
		sizes: map[ast.Node]int{}, depth: map[ast.Node]int{}, pattern: map[ast.Node]bool{}, details: map[ast.Node]bool{}}
	for _, node := range slices.Backward(nodes) { // parents first
		f.note(node)
	}
	return f, f.err
}

// flatten lists a tree's nodes. The parser shares the middle of a < b < c, so
// a short source can stand for an enormous tree, and the walk must be cut off.
func flatten(root ast.Node) (nodes []ast.Node, err error) {
	defer func() {
		if len(nodes) > maxNodes {
			_, err = recover(), errTooLarge
		}
	}()
	ast.Walk(&root, visitor(func(node ast.Node) {
		if nodes = append(nodes, node); len(nodes) > maxNodes {
			panic(errTooLarge)
		}
	}))
	return nodes, nil
}

func (f *facts) note(node ast.Node) {
	switch n := node.(type) {
	case *ast.VariableDeclaratorNode:
		if f.locals = append(f.locals, n.Name); slices.Contains(Context, n.Name) {
			f.names = slices.DeleteFunc(slices.Clone(f.names), func(name string) bool { return name == n.Name })
		} else if slices.Contains(f.names, n.Name) || strings.HasPrefix(n.Name, "$") {
			f.fail(fmt.Errorf("the name %q is reserved; choose another", n.Name))
		}
	case *ast.IdentifierNode:
		f.read(n.Value)
	case *ast.StringNode:
		f.strings = append(f.strings, n.Value)
	case *ast.CallNode:
		f.fail(fmt.Errorf("unknown function %q", text.Excerpt(n.Callee.String(), 60)))
	case *ast.BuiltinNode:
		if n.Name == "now" || n.Name == "timezone" {
			f.fail(fmt.Errorf("%s() is not available, since a check must give the same answer every time", n.Name))
		}
		f.label(n.Arguments...)
	case *ast.PredicateNode:
		inside, _ := flatten(n.Node)
		f.sizes[n] = len(inside)
		for _, child := range inside {
			f.depth[child]++
		}
		f.label(n.Node)
	case *ast.MemberNode:
		f.label(n.Node)
		f.noteDetail(n)
		if n.Optional {
			f.lenient[n], f.lenient[n.Node] = true, true
		}
	case *ast.UnaryNode:
		f.label(n.Node)
	case *ast.ConditionalNode:
		f.label(n.Cond)
	case *ast.BinaryNode:
		f.label(n.Left, n.Right)
		f.noteTools(n)
		f.pattern[n.Right] = n.Operator == "matches"
		for left := n.Left; n.Operator == "??" && left != nil; left = receiver(left) {
			f.lenient[left] = true
		}
	case *ast.ChainNode:
		f.relaxChain(n)
	}
}

// relaxChain lets every field after a ?. be absent.
func (f *facts) relaxChain(chain *ast.ChainNode) {
	var after []ast.Node
	for node := chain.Node; node != nil; node = receiver(node) {
		after = append(after, node)
		if member, ok := node.(*ast.MemberNode); ok && member.Optional {
			for _, n := range after {
				f.lenient[n] = true
			}
			after = nil
		}
	}
}

func receiver(node ast.Node) ast.Node {
	switch n := node.(type) {
	case *ast.MemberNode:
		return n.Node
	case *ast.ChainNode:
		return n.Node
	}
	return nil
}

func (f *facts) read(name string) {
	_, isConstant := constant(name)
	switch {
	case slices.Contains(f.names, name):
		if !slices.Contains(f.reads, name) {
			f.reads = append(f.reads, name)
		}
	case !isConstant && !slices.Contains(f.locals, name):
		f.fail(errors.New(fmt.Sprintf("unknown name %q", text.Excerpt(name, 60)) + diag.Suggest(name, f.names)))
	}
}

func (f *facts) label(nodes ...ast.Node) {
	for _, node := range nodes {
		if below, _ := flatten(node); len(below) <= 40 {
			f.labels[node] = strings.ReplaceAll(node.String(), "$", "")
		} else {
			f.labels[node] = "the value"
		}
	}
}

func (f *facts) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// constant gives the names that need no Env: other languages' spellings, and the qualities.
func constant(name string) (any, bool) {
	switch name {
	case "null", "None", "NULL":
		return nil, true
	case "True", "TRUE":
		return true, true
	case "False", "FALSE":
		return false, true
	case "$empty", "$list", "$object", "$text", "$number", "$boolean":
		return quality(name[1:]), true
	}
	return nil, false
}
