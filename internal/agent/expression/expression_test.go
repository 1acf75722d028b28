package expression

import (
	"fmt"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const sample = `{"name": "checkout", "stars": 7, "ratio": 0.5, "ok": true, "none": null, "blank": " ",
	"id": 9007199254740993, "huge": 123456789012345678901234567890, "long": 0.10000000000000001,
	"owner": {"login": "actions"}, "tags": ["ci", "git"], "sized": {"length": 3}, "password": "hunter2hunter2",
	"items": [{"n": 1, "kind": "a"}, {"n": 2, "kind": "b"}, {"kind": "c"}], "nothing": [], "day": "2026-01-05"}`

var names = []string{"result", "REPO", "UNSET"}

func env() Env { return Env{"result": Lazy([]byte(sample)), "REPO": "checkout"} }

func test(t *testing.T, source string) Outcome {
	t.Helper()
	e, err := Compile(source, names...)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return e.Test(env())
}

func TestHolds(t *testing.T) {
	for _, source := range []string{
		`result contains "name"`, `result.tags contains "ci"`, `result.name contains "heck"`, `"name" in result`,
		`result not contains "checkout"`, `result.tags does not contain "c"`, `result.stars contains 7`,
		`result.name.length == 8`, `result.tags.length == 2`, `result.sized.length == 3`, `result.tags[-1] == "git"`,
		`result.name is not null and not empty`, `result.blank is empty`, `result.none is null`, `result.owner exists`,
		`result.tags is a list AND result.stars is a number`, `result.name is "checkout"`, `result.stars is 7`,
		`result.name is REPO`, `result.name is one of ["a", "checkout"]`, `result.stars is not in [1, 2]`,
		`result.stars is at least 7`, `result.stars ≥ 7`, `result.name == “checkout”`, `result.name is “checkout”.`,
		`result.ok`, `result.ok == True`, `result.none == null`, `result.name starts with "check"`, `result.name matches "^c.*t$"`,
		`"a is empty" == "a is" + " empty"`, `1 < result.stars < 8`, `result.stars == 7.0`, `result.ratio * 2 == 1`,
		`result.id == 9007199254740993`, `result.id != 9007199254740992`, `result.huge > result.id`, `result.long < 0.2`,
		`round(result.long * 10) == 1`, `result.gone?.x == nil`, `result?.gone.x == nil`, `(result.gone.x ?? 3) == 3`,
		`result.none?.[0] == nil`, `get(result, "gone") == nil`, `(UNSET ?? 1) == 1`,
		`any(result.items, .kind == "b" && .n == 2)`, `none(result.items, .kind == "a" && .n == 2)`,
		`all(result.items, "n" not in # || .n > 0)`, `sum(result.items, .n ?? 0) == 3`,
		`result.name == REPO`, `result.name == [REPO]`, `"a/" + result.name == "a/[REPO]"`, `result.tags == ["ci", "git"]`,
		`keys(result.items[0]) == ["kind", "n"]`, `uniq([1, 1.0, "1"]) == [1, "1"]`, `"b" in split("a,b", ",")`, `2 in 1..3`,
		`let n = result.stars; n > 1 ? n < 8 : false`, `date(result.day) > date("2026-01-01")`,
		`toJSON(result.owner) == '{"login":"actions"}'`, `fromJSON("[1.0]") == [1]`, `len(groupBy(result.items, .kind).a) == 1`,
	} {
		if got := test(t, source); !got.Holds {
			t.Errorf("%s: %s", source, got.Actual)
		}
	}
}

func TestFailureShowsWhatWasThere(t *testing.T) {
	for source, want := range map[string]string{
		`result.stars > 100`:                        `result.stars is 7`,
		`result.name != REPO`:                       `result.name is "checkout"; REPO is "checkout"`,
		`result.name != "[REPO]"`:                   `result.name is "checkout"`,
		`result.owner contains "actions"`:           `result.owner is {"login":"actions"}`,
		`result.naem != "x"`:                        `result has no field "naem"; did you mean "name"?`,
		`not (result.owner.id == 1)`:                `result.owner has no field "id" (it has login)`,
		`result.gone is null`:                       `result has no field "gone"`,
		`result.gone not contains "x"`:              `result has no field "gone"`,
		`result.none.x != 1`:                        `result.none has no field "x": it is null`,
		`result.tags[2] != "x"`:                     `result.tags has no element 2`,
		`result.owner.length > 0`:                   `has no field "length"`,
		`all(result.items, .n != 5)`:                `at result.items[2], the element has no field "n" (it has kind)`,
		`none(result.items, .kind == "b")`:          `at result.items[1], .kind is "b"`,
		`any(result.items, .kind == "z")`:           `.kind is "a", "b", "c"`,
		`any(result.nothing, # == 1)`:               `result.nothing is []`,
		`count(result.items, .kind != "a") == 1`:    `count(result.items, .kind != "a") is 2`,
		`all(result.owner, false)`:                  `all() needs a list`,
		`not result.none`:                           `result.none is null, which is neither true nor false`,
		`not result.ok`:                             `result.ok is true`,
		`result.stars`:                              `gives a number, which is neither true nor false: result.stars is 7`,
		`result.password > 3`:                       `cannot tell whether a text > a number: result.password is "[masked]"`,
		`result.tags not matches "x"`:               `which is not a text`,
		`result.stars / 0 != 1`:                     `division by zero`,
		`result.nothing is not null and not empty`:  `result.nothing is []`,
		`UNSET != 1`:                                `UNSET has no value`,
		`result.password == "x"`:                    `result.password is "[masked]"`,
		`len(1..9000000) > 0`:                       `limit`,
		`let l = 1..9000; all(l, all(l, # > 0))`:    `limit of 5,000,000 steps`,
		`len(repeat(repeat("x", 9999), 99999)) > 0`: `limit`,
	} {
		if got := test(t, source); got.Holds || !strings.Contains(got.Actual, want) {
			t.Errorf("%s: got %+v, want %s", source, got, want)
		}
	}
}

func TestRefused(t *testing.T) {
	for source, want := range map[string]string{
		`result.name = "x"`:          `write "=="`,
		`result.name == "x`:          `quote is not closed`,
		`result.name == REP`:         `unknown name "REP"; did you mean "REPO"?`,
		`result.name matches "("`:    `missing closing )`,
		`result.name.includes("x")`:  `unknown function`,
		`now() > date("2020-01-01")`: `same answer every time`,
		`$env != nil`:                `unknown name`,
		`let result = 1; true`:       `is reserved`,
		`summary is well-formatted`:  `unexpected token`,
		strings.Repeat("1+", 6000):   `limit of 10,000 characters`,
		strings.Repeat("1 < (", 60) + "1" + strings.Repeat(") < 2", 60): `limit of 2,000 parts`,
	} {
		if _, err := Compile(source, names...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %s", source, err, want)
		}
	}
}

func TestNumbersCompareAsRationals(t *testing.T) {
	literal := rapid.StringMatching(`-?(0|[19][09]{0,21})(\.[019]{1,21})?([eE][-+]?[0-2]?[0-9])?`)
	rapid.Check(t, func(t *rapid.T) {
		x, y := literal.Draw(t, "x"), literal.Draw(t, "y")
		r, _ := new(big.Rat).SetString(x)
		if rapid.Bool().Draw(t, "respelt") {
			y = r.FloatString(60)
		}
		s, _ := new(big.Rat).SetString(y)
		pair, err := Decode(fmt.Appendf(nil, "[%s,%s]", x, y))
		if err != nil {
			t.Fatal(err)
		}
		a, b := pair.([]any)[0], pair.([]any)[1]
		if got, _ := compareNumbers(a, b); got != r.Cmp(s) || Equal(a, b) != (got == 0) || (Key(a) == Key(b)) != (got == 0) {
			t.Fatalf("%s against %s: order %d, keys %s and %s", x, y, got, Key(a), Key(b))
		}
	})
}

func FuzzExpression(f *testing.F) {
	for _, seed := range []string{`result.name is not null and not empty`, `all(result.items, .n?.x ?? 1 < 2 < 3)`,
		`let a = result.tags[0:1]; “x” in a ? [REPO] : {b: "[REPO]"}`, `reduce(result.tags, #acc + #) | upper() matches "C"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		e, err := Compile(source, names...)
		if err != nil {
			return
		}
		first, second := e.Test(env()), e.Test(env())
		if first.Holds != second.Holds || first.Holds == (first.Actual != "") || len([]rune(first.Actual)) > 3*maxLine {
			t.Fatalf("%+v, then %+v", first, second)
		}
	})
}
