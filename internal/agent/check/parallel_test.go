package check

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// inBatches makes a run from groups of calls; the calls of a group are made in parallel.
func inBatches(groups ...[]string) *transcript.Run {
	run := record()
	for i, group := range groups {
		for _, call := range record(group...).Calls {
			call.Batch = i + 1
			run.Calls = append(run.Calls, call)
		}
	}
	return run
}

// orders lists every sequence that permuting each group can give.
func orders(groups [][]string) [][]string {
	if len(groups) == 0 {
		return [][]string{nil}
	}
	if len(groups[0]) == 0 {
		return orders(groups[1:])
	}
	var all [][]string
	for i, first := range groups[0] {
		for _, rest := range orders(append([][]string{slices.Delete(slices.Clone(groups[0]), i, i+1)}, groups[1:]...)) {
			all = append(all, append([]string{first}, rest...))
		}
	}
	return all
}

func TestParallelCallsPassIfAnyOfTheirOrdersDoes(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		made := rapid.SampledFrom([]string{`a {"n":1}`, `a {"n":2}`, "b"})
		groups := rapid.SliceOfN(rapid.SliceOfN(made, 1, 3), 1, 2).Draw(rt, "groups")
		expected := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "{name: a, args: {n: 1}}", "b"}), 1, 4).Draw(rt, "expected")
		for _, mode := range []string{exact, inOrder} {
			c := build(t, fmt.Sprintf("expect: {match: %s, calls: [%s]}", mode, strings.Join(expected, ", ")), nil)
			want := slices.ContainsFunc(orders(groups), func(calls []string) bool { return grade(t, c, record(calls...)) == "" })
			if got := grade(t, c, inBatches(groups...)); (got == "") != want {
				rt.Fatalf("%s: got %q, though passing in some order is %v", mode, got, want)
			}
		}
	})
}

func TestAStepsToolsMayBeCalledInParallel(t *testing.T) {
	c := build(t, "workflow: w.md", map[string]string{"w.md": "### WORKFLOW STEP: Look\n### TOOLS: a, b, a\n"})
	if got := grade(t, c, inBatches([]string{"b -> 1", "a -> 1", "a -> 1"})); got != "passed[0 1 2]" {
		t.Errorf("in parallel: %s", got)
	}
	for _, run := range []*transcript.Run{record("b -> 1", "a -> 1", "a -> 1"), inBatches([]string{"b -> 1", "a -> 1"})} {
		if got := grade(t, c, run); !strings.HasPrefix(got, "failed") {
			t.Errorf("%+v: %s", run.Calls, got)
		}
	}
}
