package jinja

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/nikolalohinski/gonja/v2/builtins"
	"github.com/nikolalohinski/gonja/v2/exec"
	"github.com/nikolalohinski/gonja/v2/nodes"
	"github.com/nikolalohinski/gonja/v2/parser"
	"github.com/nikolalohinski/gonja/v2/tokens"
)

// What a template may use. The rest of Jinja reads files, recurses, changes
// values in place, is random, or builds a value of any size in one call.
const (
	filters = "abs capitalize count d default dictsort e escape first float groupby indent int items join last length list lower map max min " +
		"reject rejectattr replace reverse round safe select selectattr sort string striptags sum title tojson trim truncate unique upper urlencode wordcount"
	methods = "endswith get items keys lower split startswith strip title upper values"
)

func isTag(name string) bool {
	return slices.Contains([]string{"if", "elif", "else", "for", "set", "raw"}, name)
}

var environment = sync.OnceValue(func() *exec.Environment {
	tags := map[string]parser.ControlStructureParser{"set": parseAssignment}
	for _, name := range []string{"if", "for", "raw"} {
		tags[name], _ = builtins.ControlStructures.Get(name)
	}
	offered := map[string]exec.FilterFunction{meterName: measure, numberFilter: number}
	for name := range strings.FieldsSeq(filters) {
		filter, _ := builtins.Filters.Get(name)
		offered[name] = metered(name, filter)
	}
	return &exec.Environment{
		Context:           exec.NewContext(map[string]any{"range": count}),
		Filters:           exec.NewFilterSet(offered),
		Tests:             builtins.Tests,
		ControlStructures: exec.NewControlStructureSet(tags),
		Methods:           builtins.Methods,
	}
})

// count is range, within a limit.
func count(args *exec.VarArgs) ([]int, error) {
	const most = 10_000
	bounds := []int{0, 0, 1}
	if n := len(args.Args); n < 1 || n > len(bounds) {
		return nil, errors.New("`range` takes one to three numbers")
	}
	for i, arg := range args.Args {
		bounds[i] = arg.Integer()
	}
	if len(args.Args) == 1 {
		bounds[0], bounds[1] = 0, bounds[0]
	}
	var list []int
	for i, stop, step := bounds[0], bounds[1], bounds[2]; step >= 0 && i < stop || step < 0 && i > stop; i += step {
		if list = append(list, i); len(list) > most {
			return nil, errors.New("`range` is over the limit of 10,000 numbers")
		}
	}
	return list, nil
}

// assignment is {% set name = value %}. Jinja's other forms change a value in place.
type assignment struct {
	name  *tokens.Token
	Value *nodes.Output
}

func parseAssignment(_, args *parser.Parser) (nodes.ControlStructure, error) {
	const form = "write {% set name = value %}"
	a := &assignment{name: args.Match(tokens.Name), Value: &nodes.Output{}}
	if a.name == nil || args.Match(tokens.Assign) == nil {
		return nil, args.Error(form, args.Current())
	}
	var err error
	if a.Value.Expression, err = args.ParseExpression(); err != nil {
		return nil, err
	}
	if a.Value.Condition, a.Value.Alternative, err = args.ParseCondition(); err != nil {
		return nil, err
	}
	if !args.End() || a.Value.Condition != nil && a.Value.Alternative == nil {
		return nil, args.Error(form, a.name)
	}
	return a, nil
}

func (a *assignment) Position() *tokens.Token { return a.name }
func (a *assignment) String() string          { return "set " + a.name.Val }

func (a *assignment) Execute(r *exec.Renderer, _ *nodes.ControlStructureBlock) error {
	chosen := a.Value.Expression
	if a.Value.Condition != nil {
		condition := r.Eval(a.Value.Condition)
		if condition.IsError() {
			return condition
		}
		if !condition.IsTrue() {
			chosen = a.Value.Alternative
		}
	}
	value := measure(r.Evaluator(), r.Eval(chosen), nil)
	if value.IsError() {
		return value
	}
	r.Environment.Context.Set(a.name.Val, value.Interface())
	return nil
}
