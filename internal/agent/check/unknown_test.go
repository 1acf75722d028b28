package check

import (
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

func TestArgumentsThatWereNotRecordedDecideNothing(t *testing.T) {
	run := record(`get {"n":1}`, "pay", "pay")
	run.Calls[1].ArgsUnknown, run.Calls[2].ArgsUnknown = true, true
	for spec, want := range map[string]string{
		`assert: ['none(calls, (.args?.sum ?? 0) > 100)']`:       "error",
		`assert: ['none(calls, "sum" in .args)']`:                "error",
		`expect: {calls: [{name: pay, args: {sum: 1}}]}`:         "error",
		`expect: {calls: [{name: pay, args: {}}], args: exact}`:  "error",
		`require: {max_identical_calls: 1}`:                      "error",
		`assert: ['none(calls, .name == "get" && .args.n > 1)']`: "passed",
		`assert: ['len(calls) == 3']`:                            "passed",
		`expect: {calls: [{name: get, args: {n: 1}}, pay]}`:      "passed",
		`assert: ['none(calls, .name == "pay")']`:                "failed",
	} {
		v, err := build(t, spec, nil).Check(run)
		got := "passed"
		if err != nil && strings.Contains(err.Error(), "pay, which were not recorded") {
			got = "error"
		} else if err != nil || v.Checks[0].Status == Failed {
			got = "failed"
		}
		if got != want {
			t.Errorf("%s: %s (%v), want %s", spec, got, err, want)
		}
	}
}

func TestAToolThatWasAskedForButNotTracedDoesNotPassAsUnused(t *testing.T) {
	run := record("get")
	run.Unconfirmed = []transcript.Call{{Name: "bank.pay"}, {Name: "final_result"}}
	for spec, refused := range map[string]bool{
		`expect: {forbid: [pay]}`:                 true,
		`require: {max_calls_of: {pay: 0}}`:       true,
		`assert: ['none(calls, .name == "pay")']`: true,
		`require: {max_calls: 1}`:                 true,
		`assert: ['len(calls) < 2']`:              true,
		`expect: {calls: [get], match: exact}`:    true,
		`expect: {calls: [get]}`:                  false,
		`require: {max_calls: 2}`:                 false, // a final output is no call
		`expect: {forbid: [delete]}`:              false,
		`expect: {forbid: [pay, get]}`:            false, // the failure stands
	} {
		_, err := build(t, spec, nil).Check(run)
		if refused != (err != nil) || refused && !strings.Contains(err.Error(), "the model asked for bank.pay") {
			t.Errorf("%s: got %v", spec, err)
		}
	}
}
