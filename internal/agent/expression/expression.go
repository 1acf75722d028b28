// Package expression evaluates assertions and conditions over JSON values. The
// language is expr-lang's, made strict so that nothing holds by accident: a
// missing field is an error, numbers keep every digit, and there is no clock.
package expression

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/evalgate/evalgate/internal/text"
)

// Limits on one expression, and on one evaluation of it.
const (
	maxLength = 10_000 // bytes
	maxNodes  = 2_000
	maxSteps  = 5_000_000
	maxMemory = 1_000_000 // list elements and the like, as expr counts them
)

// Env gives names their values, which are as Decode or Lazy returns them.
type Env map[string]any

// Expr is a compiled expression. It is safe for concurrent use.
type Expr struct {
	program      *vm.Program
	reads        []string
	strings      []string
	tools        []string
	source       string
	readsDetails bool
}

// Context lists the names that describe a run's task. They are common words, so let may reuse them.
var Context = []string{"task", "prompt", "messages", "input"}

// Compile compiles source, in which only the given names may appear.
func Compile(source string, names ...string) (*Expr, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("the expression is over the limit of %s characters; split it", text.Grouped(maxLength))
	}
	config := conf.CreateNew()
	config.Optimize, config.MaxNodes = false, maxNodes
	for name, f := range functions() {
		expr.Function(name, func(args ...any) (any, error) { return f(args[0].(*evaluation), args[1:]) })(config)
	}
	tree, err := parser.ParseWithConfig(translate(source), config)
	if err != nil {
		return nil, plain(err)
	}
	s, err := survey(tree.Node, names)
	if err != nil {
		return nil, err
	}
	s.label(tree.Node)
	ast.Walk(&tree.Node, patcher{s})
	tree.Node = patcher{s}.notedIfBare(tree.Node, 0)
	if _, err := checker.Check(tree, config); err != nil {
		return nil, plain(err)
	}
	program, err := compiler.Compile(tree, config)
	if err != nil {
		return nil, plain(err)
	}
	return &Expr{program, s.reads, s.strings, s.tools, source, s.readsDetails}, nil
}

// Canonical returns the parsed form of an expression, which spacing, quotes and
// needless brackets do not change. Prose keeps its words.
func Canonical(source string) string {
	if len(source) <= maxLength {
		if tree, err := parser.Parse(translate(source)); err == nil {
			if _, err := flatten(tree.Node); err == nil {
				return ast.Dump(tree.Node)
			}
		}
	}
	return text.OneLine(source)
}

// Canonical is the function of that name, for the expression's source.
func (e *Expr) Canonical() string { return Canonical(e.source) }

// Reads lists the names that the expression uses.
func (e *Expr) Reads() []string { return slices.Clone(e.reads) }

// Strings lists the texts and field names that are written in the expression.
func (e *Expr) Strings() []string { return slices.Clone(e.strings) }

// Tools lists the texts that the expression compares .name with.
func (e *Expr) Tools() []string { return slices.Clone(e.tools) }

// Value evaluates the expression.
func (e *Expr) Value(env Env) (any, error) { return e.run(&evaluation{env: env}) }

// Outcome is the result of a condition.
type Outcome struct {
	Holds  bool
	Actual string // unless it holds: what was there, in a line, with secrets masked
	Err    error  // set if it was neither true nor false; Actual then has its message

	Vacuous  bool // it holds, but its loops had nothing to test
	Decisive any  // unless it holds: the element that made all() or none() false, if any
}

// Test evaluates the expression as a condition.
func (e *Expr) Test(env Env) Outcome {
	ev := &evaluation{env: env}
	v, err := e.run(ev)
	holds, isBool := v.(bool)
	switch {
	case err == nil && !isBool:
		err = errors.New(Line("the expression gives " + kind(v) + ", which is neither true nor false" + ev.seen()))
	case err == nil && holds:
		return Outcome{Holds: true, Vacuous: ev.coverage.vacuous(e.readsDetails)}
	case err == nil:
		return Outcome{Actual: ev.explain(), Decisive: ev.decisive}
	}
	return Outcome{Actual: err.Error(), Err: err}
}

func (e *Expr) run(ev *evaluation) (any, error) {
	v, err := (&vm.VM{MemoryBudget: maxMemory}).Run(e.program, ev)
	if err != nil {
		return nil, errors.New(Line(ev.position() + plain(err).Error()))
	}
	return adopt(v), nil
}

// plain drops the excerpt of the source that expr adds to an error.
func plain(err error) error {
	message := err.Error()
	if placed, ok := errors.AsType[*file.Error](err); ok {
		message = placed.Message
	}
	message, _, _ = strings.Cut(message, "\n")
	switch message {
	case `unexpected token Operator("=")`:
		message = `"=" is not a comparison; write "=="`
	case "unexpected token EOF":
		message = "the expression ends too early"
	case "literal not terminated":
		message = "a quote is not closed"
	case "invalid char escape":
		message = "a backslash in quotes starts an escape; double it, or put the text in backticks"
	case "memory budget exceeded":
		message = "the expression is over the memory limit; build smaller lists"
	}
	return errors.New(message)
}
