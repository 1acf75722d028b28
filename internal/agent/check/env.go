package check

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// complete returns env with the values of the run that e reads. Of expression.Context, it offers only the names in context.
func (r *recording) complete(e *expression.Expr, env expression.Env, context []string) expression.Env {
	env = maps.Clone(env)
	for _, name := range e.Reads() {
		if name != "calls" && !slices.Contains(context, name) {
			continue
		}
		switch name {
		case "calls":
			env[name] = r.calls(e)
		case "task":
			if env[name] = r.Task; r.task != nil {
				env[name] = r.task.ID
			}
		case "prompt":
			env[name] = r.Prompt
		case "messages":
			if len(r.Messages) > 0 { // otherwise none(messages, …) would hold for a format that records none
				env[name] = r.messages()
			}
		case "input":
			if r.task != nil && r.task.Input != nil {
				env[name] = expression.Lazy(r.task.Input)
			}
		}
	}
	return env
}

func (r *recording) messages() []any {
	list := make([]any, len(r.Messages))
	for i, m := range r.Messages {
		list[i] = map[string]any{"role": m.Role, "content": m.Text}
	}
	return list
}

// indexOf returns the index of an element of calls, or nothing for any other value.
func (r *recording) indexOf(element any) []int {
	if object, ok := element.(map[string]any); ok {
		for i, call := range r.list {
			if reflect.ValueOf(call).UnsafePointer() == reflect.ValueOf(object).UnsafePointer() {
				return []int{i}
			}
		}
	}
	return nil
}

// calls returns the value of calls for an expression. Each name is spelt as the
// expression spells it, so that no prefix lets none(calls, .name == "x") hold.
func (r *recording) calls(e *expression.Expr) []any {
	if r.list == nil {
		r.list = make([]any, len(r.Calls))
		for i, call := range r.Calls {
			object := map[string]any{"name": call.Name, "args": expression.Lazy(argumentsOf(call)), "error": call.Error}
			if call.ArgsUnknown {
				object["args"] = expression.Watched(argumentsOf(call), func() { r.needArguments(i) })
			}
			if call.Result != nil {
				object["result"] = expression.Lazy(call.Result)
			}
			r.list[i] = object
		}
	}
	written, spelt := e.Strings(), map[*tool]string{}
	for i, t := range r.tools {
		if len(t.names) > 1 {
			if spelt[t] == "" {
				spelt[t] = t.spelling(written)
			}
			r.list[i].(map[string]any)["name"] = spelt[t]
		}
	}
	return r.list
}

// spelling prefers a name that is written in full, then one with a written start, then the one without mcp's prefix.
func (t *tool) spelling(written []string) string {
	for _, fits := range []func(name, s string) bool{
		func(name, s string) bool { return name == s },
		func(name, s string) bool {
			s = strings.TrimPrefix(s, "^")
			return len(s) > 2 && (strings.HasPrefix(name, s) || strings.Contains(s, "mcp_") && strings.HasPrefix(t.names[0], "mcp_"))
		},
	} {
		for _, name := range t.names {
			if slices.ContainsFunc(written, func(s string) bool { return fits(name, s) }) {
				return name
			}
		}
	}
	if strings.HasPrefix(t.names[0], "mcp_") {
		return t.names[1]
	}
	return t.names[0]
}
