package junit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/report/outline"
	"github.com/evalgate/evalgate/eval/internal/result"
)

func suitesOf(r *result.Result) []suite {
	verdict := outline.VerdictOf(r)
	gate := test{name: "verdict", message: outline.Sentence(r.Headline),
		status: map[result.Verdict]status{result.Failed: failed, result.Error: errored, result.Partial: skipped}[verdict]}
	for _, p := range r.Errors {
		gate.lines = append(gate.lines, outline.Entry{Lead: outline.Place(p.Place), Text: outline.Sentence(p.Message)}.String())
	}
	open := map[string][]result.Finding{}
	for _, f := range r.Findings {
		if !f.Accepted && (verdict == result.Failed || verdict == result.Error) {
			open[f.Suite] = append(open[f.Suite], f)
			gate.lines = append(gate.lines, outline.Finding(f, &result.Suite{}).String())
		}
	}
	suites := []suite{{"evalgate", []class{{"evalgate", []test{gate}}}}}
	for _, s := range outline.Suites(r) {
		name, blame := outline.Name(s.Name), blameOf(s, open[s.Name])
		suites = append(suites, suite{name, []class{
			{name + ".gate", limits(s, open[s.Name])}, {name + ".cases", cases(s, blame)}, {name + ".tasks", tasks(s, blame)}}})
	}
	return suites
}

func describe(e outline.Entry) []string {
	lines := []string{e.String()}
	for _, item := range e.Items.Entries {
		lines = append(lines, "  - "+item.String())
		for _, fact := range item.Facts {
			lines = append(lines, "      "+fact.String())
		}
	}
	if e.Items.More > 0 {
		lines = append(lines, "  "+outline.LeftOut(e.Items.More))
	}
	if e.Hint != "" {
		lines = append(lines, "  → "+e.Hint)
	}
	return lines
}

// limits has a test for each metric with a limit, named so that it keeps its history from run to run.
func limits(s *result.Suite, open []result.Finding) []test {
	if s.NotEvaluated != "" {
		return []test{{name: "evaluated", status: skipped, message: outline.Sentence(s.NotEvaluated)}}
	}
	whole := test{name: "verdict"}
	for _, f := range open {
		whole.status, whole.message, whole.place = failed, cmp.Or(whole.message, outline.Sentence(f.Message)), cmp.Or(whole.place, f.Place)
		whole.lines = append(whole.lines, describe(outline.Finding(f, s))...)
	}
	if whole.status == passed && s.Verdict != result.Passed {
		whole.status, whole.message = skipped, "not gated"
	}
	tests := []test{whole}
	for _, row := range s.Rows {
		if len(row.Limits) == 0 {
			continue
		}
		unit := metric.Named(row.Metric).Unit
		t := test{name: outline.Name(row.Metric), message: unit.Format(row.Value)}
		if row.Before != nil && row.After != nil {
			before, after := unit.FormatPair(*row.Before, *row.After)
			t.message = before + " → " + after
		}
		t.message = outline.Sentence(t.message + "; the limit: " + strings.Join(row.Limits, ", "))
		if row.Failed && len(open) > 0 {
			t.status = failed
		} else if row.Failed {
			t.status, t.message = skipped, "accepted: "+t.message
		}
		tests = append(tests, t)
	}
	return tests
}

// blame says which cases that fail are among the reasons why the gate did.
type blame struct{ errored, broke, failing bool }

func blameOf(s *result.Suite, open []result.Finding) blame {
	found := func(kind result.Kind) bool {
		return slices.ContainsFunc(open, func(f result.Finding) bool { return f.Kind == kind })
	}
	belowFloor := slices.ContainsFunc(s.Rows, func(r result.Row) bool { return r.Failed && metric.Named(r.Metric).HigherIsBetter })
	critical := slices.ContainsFunc(open, func(f result.Finding) bool { return f.Critical })
	return blame{found(result.Errored), found(result.Regression), found(result.Limit) && belowFloor || critical}
}

// judge marks a test that fails. One that the gate tolerates is skipped: it is neither a pass nor a reason to fail.
func (b blame) judge(t *test, change result.Change, hasError bool, message string) {
	t.status, t.message = failed, outline.Sentence(message)
	switch {
	case hasError && b.errored:
		t.status = errored
	case !b.failing && (change != result.Broke || !b.broke):
		t.status, t.message = skipped, "tolerated by the gate: "+t.message
	}
}

func cases(s *result.Suite, b blame) []test {
	all := outline.Cases(s)
	tests := make([]test, 0, len(all))
	for i := range all {
		e := &all[i]
		if e.Expected == "" && !e.Failing {
			continue // unlabelled, so nothing passed
		}
		t := test{name: outline.Line(cmp.Or(e.ID, e.Text), 120), place: e.Place}
		if e.Failing || e.Change == result.Broke {
			b.judge(&t, e.Change, e.Error != "", e.Reason())
			t.lines = []string{outline.Sentence(e.Text)}
		}
		tests = append(tests, t)
	}
	return tests
}

func tasks(s *result.Suite, b blame) []test {
	var tests []test
	for _, task := range s.Tasks {
		t := test{name: outline.Line(outline.Called(s, task.Name), 120), place: task.Place}
		if task.Passes < task.Trials || task.Change == result.Broke {
			b.judge(&t, task.Change, false, strings.TrimSuffix(outline.Passes(task.Passes, task.Trials)+" passed; "+task.Why, "; "))
		}
		tests = append(tests, t)
	}
	return tests
}
