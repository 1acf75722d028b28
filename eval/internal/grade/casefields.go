package grade

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// Expect notes in an attempt the fields that its graders read, so that an edit of one is seen as a change to the tests.
func Expect(s *config.Suite, a *sample.Attempt) error {
	fields := map[string]string{}
	for _, g := range s.Graders {
		add := func(field string, v value) {
			if v.Exists() {
				fields[g.Name+"."+text.Key(field)] = fingerprint(g, v)
			}
		}
		if g.Field() != "" {
			add(g.Field(), expectedOf(g, a))
		}
		for _, name := range g.With {
			add(name, value{sample.Field(a.Record(), name)})
		}
		if len(g.Command) > 0 && g.With == nil {
			for key, v := range gjson.Parse(a.Record()).ForEach {
				if one := (value{v}); one.text() != "" && !comparedElsewhere(s, a, text.Key(key.Str), one) {
					add(key.Str, one)
				}
			}
		}
		if g.Human == "" {
			continue
		}
		if written := (value{sample.Field(a.Record(), g.Human)}); written.Exists() {
			verdict, known := verdicts[text.Fold(written.text())]
			if !known {
				return a.Place().Errorf("`%s` is %s, which is not a verdict; write `pass` or `fail`", g.Human, written.shown())
			}
			fields[g.Name+"."+sample.HumanVerdict] = verdict
		}
	}
	a.Expected = sample.ExpectedOf(fields)
	return nil
}

var verdicts = map[string]string{
	"pass": sample.Pass, "passed": sample.Pass, "true": sample.Pass, "yes": sample.Pass, "1": sample.Pass, "1.0": sample.Pass,
	"fail": sample.Fail, "failed": sample.Fail, "false": sample.Fail, "no": sample.Fail, "0": sample.Fail, "0.0": sample.Fail,
}

// expectedOf is the field that a grader compares the answer with. It does not exist if it demands nothing.
func expectedOf(g *config.Grader, a *sample.Attempt) value {
	v := value{sample.Field(a.Record(), g.Field())}
	// To `set_f1` and `equals` an empty list is an answer like any other.
	if list := v.parsed(); g.SetF1+g.Equals == "" && (list.IsArray() && len(list.items()) == 0 || list.IsObject() && len(list.Map()) == 0) {
		return value{}
	}
	return v
}

// comparedElsewhere reports whether a field is the subject's output, or one whose edits are already reported.
func comparedElsewhere(s *config.Suite, a *sample.Attempt, key string, v value) bool {
	if a.Scenario != nil {
		return slices.Contains([]string{"id", "text", "turns", "input", "critical", "expect", "assert", "require"}, key)
	}
	column, _, _ := strings.Cut(text.Key(s.Subject.Column), ".")
	return slices.Contains([]string{"id", "scores", "critical", column, text.Key(s.Columns.ID)}, key) ||
		slices.Contains([]string{"text", text.Key(s.Columns.Text)}, key) && v.text() == a.Source.Text ||
		slices.ContainsFunc(s.Graders, func(g *config.Grader) bool { return text.Key(g.Recorded) == key })
}

// fingerprint is short, holds no secret, and differs whenever the value does.
func fingerprint(g *config.Grader, v value) string {
	whole := v.parsed().text()
	if g.SetF1+g.Recall != "" {
		whole = "[" + strings.Join(slices.Compact(slices.Sorted(slices.Values(v.items()))), ", ") + "]"
	}
	if shown := sample.Shown(string(mask.JSON([]byte(whole))), 200); shown != whole || strings.Contains(whole, "\n") {
		return shown + " " + sample.Digest(whole)
	}
	return whole
}

// chosen gives the fields that `with` names. In a run of an agent, `calls` is its tool calls.
func chosen(it *item) map[string]any {
	fields := map[string]any{}
	for _, name := range it.grader.With {
		if v := (value{sample.Field(it.Record(), name)}); v.Exists() {
			fields[name] = v.json()
		} else if name == "calls" && it.Transcript != nil {
			fields[name] = callsOf(it.Transcript)
		}
	}
	return fields
}
