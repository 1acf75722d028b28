package sample

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// What a sample keeps of a run, so that a later run can be set beside it.
const (
	describedRuns = 5000 // of a suite
	mostCalls     = 100
	callBytes     = 8000 // past this, a digest stands for each call's arguments
	longestValue  = 100
	longestAnswer = 300
)

// Call is a tool call in a form that compares well: masked, with flat and sorted arguments.
type Call struct {
	Name string `json:"name"`
	Args []Arg  `json:"arguments,omitempty"`
}

// Arg is one leaf of a call's arguments, such as flights[0].date. Its value is JSON.
type Arg struct {
	Path  string `json:"path"`
	Value string `json:"value"`
}

// Same reports whether two calls are to one tool with the same arguments.
func (c Call) Same(other Call) bool { return c.Name == other.Name && slices.Equal(c.Args, other.Args) }

// CallOf keeps values of up to longest characters, and takes their size from budget.
// What it cuts leaves a digest, so that calls that differ still do.
func CallOf(call transcript.Call, longest int, budget *int) Call {
	c := Call{Shown(call.Name, 200), flatten(gjson.ParseBytes(mask.JSON(call.Args)))}
	for i, arg := range c.Args {
		if value := gjson.Parse(arg.Value).String(); text.Excerpt(value, longest) != value {
			arg.Value = quote(text.Excerpt(value, longest) + " " + Digest(value)[:6])
		}
		arg.Path = text.Excerpt(arg.Path, 200)
		if *budget -= len(arg.Path) + len(arg.Value); *budget < 0 {
			rest := Digest(encodeCalls([]Call{{Args: c.Args[i:]}}))[:6]
			c.Args = append(c.Args[:i:i], Arg{"…", quote(rest)})
			break
		}
		c.Args[i] = Arg{strings.Clone(arg.Path), strings.Clone(arg.Value)}
	}
	return c
}

func flatten(args gjson.Result) (leaves []Arg) {
	const deepest = 10
	var walk func(path string, v gjson.Result, depth int)
	walk = func(path string, v gjson.Result, depth int) {
		if v.Type != gjson.JSON || depth == deepest {
			leaves = append(leaves, Arg{path, canonical(v)})
			return
		}
		n := 0
		for key, child := range v.ForEach {
			if n++; v.IsArray() {
				walk(path+"["+strconv.Itoa(n-1)+"]", child, depth+1)
			} else {
				walk(strings.TrimPrefix(path+".", ".")+key.Str, child, depth+1)
			}
		}
		if n == 0 && depth > 0 {
			leaves = append(leaves, Arg{path, canonical(v)})
		}
	}
	if args.Type != gjson.Null && args.Raw != `""` {
		walk("", args, 0)
	}
	slices.SortStableFunc(leaves, func(a, b Arg) int { return strings.Compare(a.Path, b.Path) })
	return leaves
}

// canonical spells equal values alike: 450.0 is 450.
func canonical(v gjson.Result) string {
	switch {
	case v.Type == gjson.String:
		return quote(v.Str)
	case v.Type == gjson.JSON:
		return v.Get("@ugly").Raw
	case v.Type == gjson.Number && strings.ContainsAny(v.Raw, ".eE") && max(v.Num, -v.Num) < 1e15:
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	}
	return v.Raw
}

func quote(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + s + `"`
	}
	quoted, _ := text.JSON(s) // a string always encodes
	return quoted
}

// encodeCalls writes [{"name":"refund","args":{"amount":450}}].
func encodeCalls(calls []Call) string {
	objects := make([]string, len(calls))
	for i, c := range calls {
		members := make([]string, len(c.Args))
		for j, arg := range c.Args {
			members[j] = quote(arg.Path) + ":" + arg.Value
		}
		if objects[i] = `{"name":` + quote(c.Name); len(members) > 0 {
			objects[i] += `,"args":{` + strings.Join(members, ",") + "}"
		}
		objects[i] += "}"
	}
	return "[" + strings.Join(objects, ",") + "]"
}

// MadeCalls decodes Made.
func (r *Run) MadeCalls() (calls []Call) {
	for _, call := range gjson.Parse(r.Made).Array() {
		calls = append(calls, Call{call.Get("name").Str, flatten(call.Get("args"))})
	}
	return calls
}

// SetMade takes stored calls, which a formatter may have spelt another way.
func (r *Run) SetMade(stored []byte) {
	if r.Made = string(stored); r.Made != "" {
		r.Made = encodeCalls(r.MadeCalls())
	}
}

// Describe keeps the calls and the answer of one of a suite's first runs.
func (a *Attempt) Describe() {
	if a.Transcript == nil || a.Position >= describedRuns {
		return
	}
	made := slices.Clone(a.Transcript.Calls[:min(len(a.Transcript.Calls), mostCalls)])
	// Calls that were asked for at once have no order.
	for from, to := 0, 1; from < len(made); from, to = to, to+1 {
		for to < len(made) && made[from].Batch != 0 && made[to].Batch == made[from].Batch {
			to++
		}
		slices.SortFunc(made[from:to], func(a, b transcript.Call) int {
			return cmp.Or(strings.Compare(a.Name, b.Name), bytes.Compare(a.Args, b.Args))
		})
	}
	calls, budget := make([]Call, len(made)), callBytes
	for i, call := range made {
		calls[i] = CallOf(call, longestValue, &budget)
	}
	a.Run.Made, a.Run.Answer = encodeCalls(calls), Shown(a.Transcript.Answer, longestAnswer)
}
