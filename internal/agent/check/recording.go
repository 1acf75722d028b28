package check

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// recording is a run, indexed for one call of Check.
type recording struct {
	*transcript.Run
	task   *task            // its scenario, or nil
	tools  []*tool          // by call
	work   []int            // the calls that are not to the workflow server
	byName map[string][]int // of those, by each alias, in order
	args   []any            // by call, once parsed
	list   []any            // the value of calls, once an expression has asked

	undecidable error // a check needed arguments that were not recorded
}

// tool is what the calls with one recorded name share.
type tool struct {
	names []string
	own   string // see ownTool
}

func newRecording(run *transcript.Run) *recording {
	r := &recording{Run: run, tools: make([]*tool, len(run.Calls)), byName: map[string][]int{}, args: make([]any, len(run.Calls))}
	known := map[[2]string]*tool{}
	for i, call := range run.Calls {
		key := [2]string{call.Name, call.Server}
		if known[key] == nil {
			known[key] = &tool{aliases(call), ownTool(call.Name)}
		}
		if r.tools[i] = known[key]; r.tools[i].own == "" {
			r.work = append(r.work, i)
			for _, name := range r.tools[i].names {
				r.byName[name] = append(r.byName[name], i)
			}
		}
	}
	return r
}

func (r *recording) is(call int, name string) bool { return slices.Contains(r.tools[call].names, name) }

// between returns the calls of a tool from one index up to another.
func (r *recording) between(name string, from, to int) []int {
	calls := r.byName[name]
	start, _ := slices.BinarySearch(calls, from)
	end, _ := slices.BinarySearch(calls, max(from, to))
	return calls[start:end]
}

func (r *recording) arguments(call int) any {
	if r.args[call] == nil {
		r.args[call] = decode(argumentsOf(r.Calls[call]))
	}
	return r.args[call]
}

// needArguments notes that a check depends on a call's arguments. Taking unknown ones as empty could pass a bad call.
func (r *recording) needArguments(call int) {
	if r.Calls[call].ArgsUnknown && r.undecidable == nil {
		r.undecidable = r.Place.Errorf("a check needs the arguments of calls[%d] %s, which were not recorded; record them, or check only the names of tools",
			call, shortName(r.Calls[call].Name))
	}
}

// argumentsOf gives a call without arguments an empty object, however that was recorded.
func argumentsOf(call transcript.Call) []byte {
	if args := bytes.TrimSpace(call.Args); len(args) > 0 && string(args) != "null" && string(args) != `""` {
		return args
	}
	return []byte("{}")
}

func decode(raw []byte) any {
	v, err := expression.Decode(raw)
	if err != nil {
		return string(raw)
	}
	return v
}

// show writes a call for a message.
func (r *recording) show(call int) string {
	return fmt.Sprintf("calls[%d] %s", call, showCall(r.Calls[call].Name, r.arguments(call)))
}

func showCall(name string, args any) string {
	if object, ok := args.(map[string]any); ok && len(object) == 0 {
		return shortName(name)
	}
	return shortName(name) + " " + expression.Show(args)
}

func shortName(name string) string { return text.Excerpt(mask.Text(name), 80) }

// called says which tools the run used between two indexes.
func (r *recording) called(from, to int) string {
	var names []string
	for i := from; i < to && len(names) <= 10; i++ {
		if name := r.Calls[i].Name; r.tools[i].own == "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	switch {
	case names == nil:
		return "no tool"
	case len(names) > 10:
		names[10] = "…"
	}
	return strings.Join(names, ", ")
}
