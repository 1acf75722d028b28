package check

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

type smallCall struct {
	Name string         `json:"name"`
	Args map[string]int `json:"args"`
}

const tolerant = "subset, matchers: {'*': {tolerance: 1}}"

func (w smallCall) fits(made smallCall, args string) bool {
	for key, want := range w.Args {
		got, present := made.Args[key]
		if near := got == want || args == tolerant && max(got-want, want-got) == 1; args != ignore && (!present || !near) {
			return false
		}
	}
	return w.Name == made.Name && (args != exact || len(w.Args) == len(made.Args))
}

// bruteForce tries every way to give each expected call a call of its own.
func bruteForce(want, made []smallCall, match, args string) bool {
	if len(want) == 0 {
		return match != exact || len(made) == 0
	}
	for i, call := range made {
		rest := made[i+1:]
		if match == anyOrder {
			rest = slices.Concat(made[:i], rest)
		}
		if (match != exact || i == 0) && want[0].fits(call, args) && bruteForce(want[1:], rest, match, args) {
			return true
		}
	}
	return false
}

func TestMatchingAgreesWithBruteForce(t *testing.T) {
	call := rapid.Custom(func(t *rapid.T) smallCall {
		args := rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c"}), rapid.SampledFrom([]int{1, 1, 1, 2, 3}))
		return smallCall{rapid.SampledFrom([]string{"f", "f", "f", "g"}).Draw(t, "name"), args.Draw(t, "args")}
	})
	outcomes := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			made := rapid.SliceOfN(call, 0, 7).Draw(t, "made")
			// Most expected calls are made ones with arguments left out, so that they compete.
			want := rapid.SliceOfN(call, 0, 1).Draw(t, "strangers")
			for _, c := range rapid.Permutation(made).Draw(t, "order")[rapid.IntRange(0, min(2, len(made))).Draw(t, "dropped"):] {
				w := smallCall{c.Name, map[string]int{}}
				for _, key := range []string{"a", "b", "c"} {
					if v, present := c.Args[key]; present && rapid.Bool().Draw(t, "kept") {
						w.Args[key] = v
					}
				}
				want = append(want, w)
			}
			run := runOf(want, made)
			for _, match := range []string{exact, inOrder, anyOrder} {
				for _, args := range []string{exact, subset, ignore, tolerant} {
					c, _ := compile(fmt.Sprintf("expect: {match: %s, args: %s}", match, args), "")
					v, err := c.Check(run)
					holds := bruteForce(want, made, match, args)
					if outcomes[holds]++; err != nil || (v.Checks[0].Status == Passed) != holds {
						t.Fatalf("%s, %s: %v against %v gives %+v, %v", match, args, want, made, v.Checks, err)
					}
				}
			}
		}
	})
	if outcomes[true] < 100 || outcomes[false] < 100 {
		t.Errorf("the cases are one-sided: %v", outcomes)
	}
}

func runOf(want, made []smallCall) *transcript.Run {
	convert := func(calls []smallCall) []transcript.Call {
		converted := make([]transcript.Call, len(calls))
		for i, c := range calls {
			args, _ := json.Marshal(c.Args)
			converted[i] = transcript.Call{Name: c.Name, Args: args, Result: json.RawMessage(`{"ok":true}`)}
		}
		return converted
	}
	return &transcript.Run{Calls: convert(made), Expected: new(convert(want))}
}

// Each expected call fits two neighbours, and the last only the first, so every earlier choice must be undone.
func TestALongChainIsReassigned(t *testing.T) {
	const n = 300
	var want, made []smallCall
	for i := range n {
		made = append(made, smallCall{"f", map[string]int{fmt.Sprint("k", i): 1, fmt.Sprint("k", i+1): 1}})
		want = append(want, smallCall{"f", map[string]int{fmt.Sprint("k", i+1): 1}})
	}
	made = append(made, smallCall{"f", map[string]int{fmt.Sprint("k", n): 1, "other": 1}}, smallCall{"f", map[string]int{"x": 1}}, smallCall{"f", map[string]int{"k0": 1}})
	want = append(want, smallCall{"f", map[string]int{"k0": 1}}, smallCall{"f", map[string]int{"k0": 1}})
	c := build(t, "expect: {match: any_order}", nil)
	if got := grade(t, c, runOf(want, made)); got != "" {
		t.Error(got)
	}
	if got := grade(t, c, runOf(append(want, want[0]), made)); !strings.HasPrefix(got, "failed") {
		t.Error("one call satisfied two")
	}
}

// BenchmarkOneLongRun shows whether ten times the calls cost ten times the time.
func BenchmarkOneLongRun(b *testing.B) {
	shapes := []struct {
		name, suite string
		want        func(i, n int) map[string]int
	}{
		{"in_order", "expect: {match: in_order}", func(i, _ int) map[string]int { return map[string]int{"id": i} }},
		{"any_order_reversed", "expect: {match: any_order}", func(i, n int) map[string]int { return map[string]int{"id": n - 1 - i} }},
		{"any_order_alike", "expect: {match: any_order}", func(int, int) map[string]int { return map[string]int{"kind": 1} }},
		{"any_order_contested", "expect: {match: any_order}", func(i, n int) map[string]int {
			return []map[string]int{{"kind": 1}, {"id": i - n/2}}[2*i/n]
		}},
		{"any_order_failing", "expect: {match: any_order}", func(i, _ int) map[string]int { return map[string]int{"kind": 1, "id": i * 2} }},
		{"any_order_tolerance", "expect: {match: any_order, matchers: {id: {tolerance: 0.5}}}", func(i, n int) map[string]int { return map[string]int{"id": n - 1 - i} }},
		{"assert", `assert: all(calls, .args.id >= 0 && .result.ok)`, nil},
		{"require", "require: {max_identical_calls: 1, no_tool_errors: true, max_calls_of: {g: 0}}", nil},
		{"workflow", "workflow: w.md", nil},
	}
	for _, shape := range shapes {
		for _, n := range []int{1000, 10_000} {
			b.Run(fmt.Sprint(shape.name, "/", n), func(b *testing.B) {
				var want, made []smallCall
				for i := range n {
					made = append(made, smallCall{"find", map[string]int{"id": i, "kind": 1}})
					if shape.want != nil {
						want = append(want, smallCall{"find", shape.want(i, n)})
					}
				}
				c, run := build(b, shape.suite, map[string]string{"w.md": twoSteps}), runOf(want, made)
				for b.Loop() {
					grade(b, c, run)
				}
			})
		}
	}
}

func TestANamedMatcherWinsOverAny(t *testing.T) {
	c := build(t, "expect: {matchers: {'*': ignore, n: {tolerance: 1}}, calls: {name: f, args: {n: 5, at: 1}}}", nil)
	if got := grade(t, c, record(`f {"n":6,"at":9}`)); got != "" {
		t.Error(got)
	}
	if got := grade(t, c, record(`f {"n":7,"at":1}`)); !strings.Contains(got, "n is 7, not 5 ± 1") {
		t.Error(got)
	}
}
