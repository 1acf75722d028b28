package evidence

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/stats"
	"github.com/evalgate/evalgate/internal/agent/check"
)

// runs fills in an agent's tasks, failed checks and tools.
func (p picker) runs(tasks []int) {
	s := p.suite
	p.listTasks(tasks)
	s.Failures, s.Tools, s.Totals.Tools = failures(s.Tally, &s.Totals), tools(s.Tally), len(s.Tally.Tools)
}

func trueFirst(a, b bool) int { return count(b) - count(a) }

func failures(tally *result.Tally, totals *result.Totals) []result.Failure {
	var list []result.Failure
	for _, f := range tally.Failures {
		list = append(list, *f)
		if f.Status == check.Failed {
			totals.FailedChecks++
		} else {
			totals.UnverifiedChecks++
		}
	}
	slices.SortFunc(list, func(a, b result.Failure) int {
		return cmp.Or(trueFirst(a.Status == check.Failed, b.Status == check.Failed), b.Runs-a.Runs, a.Step-b.Step,
			a.Place.Line-b.Place.Line, strings.Compare(a.StepName, b.StepName), strings.Compare(a.Text, b.Text))
	})
	return list[:min(len(list), ofEachRank)]
}

func tools(tally *result.Tally) []result.Tool {
	var list []result.Tool
	for name, t := range tally.Tools {
		tool := result.Tool{Name: name, Calls: t.Calls, Errors: t.Errors}
		if sorted := t.LatenciesMS; len(sorted) > 0 {
			slices.Sort(sorted)
			tool.P50MS, tool.P95MS, tool.P99MS = new(stats.Percentile(sorted, 50)), new(stats.Percentile(sorted, 95)), new(stats.Percentile(sorted, 99))
		}
		list = append(list, tool)
	}
	slices.SortFunc(list, func(a, b result.Tool) int { return cmp.Or(b.Calls-a.Calls, strings.Compare(a.Name, b.Name)) })
	return list[:min(len(list), ofEachRank)]
}
