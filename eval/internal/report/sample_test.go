package report_test

import (
	"fmt"
	"strconv"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/flowchart"
	"github.com/evalgate/evalgate/internal/diag"
)

// everything is a synthetic result with every part that a report can show. Each of its texts passes through say.
func everything(say func(string) string) *result.Result {
	at := func(file string, line int) diag.Place { return diag.Place{File: say(file), Line: line} }
	bug, billing := say("bug"), say("billing")
	examples := []result.Example{
		{ID: say("T-1"), Text: say("The invoice page crashes"), Place: at("cases.yaml", 2), Expected: bug, Got: billing, Was: bug, Why: say("invoice +2.1"), Failing: true, Change: result.Broke, Critical: true},
		{Text: say("Hangs on save"), Place: at("cases.yaml", 5), Expected: bug, Error: say("no answer in 30 s"), Failing: true},
		{ID: say("T-3"), Text: say("Refund the second charge"), Expected: billing, Got: billing, Was: bug, Change: result.Fixed},
	}
	triage := &result.Suite{
		Name: say("triage"), Kind: result.OfCases, Subject: say("built-in classifier"), Verdict: result.Failed, Headline: say("1 case broke"),
		Notes: []string{say("1 case was in the training data")}, Cases: 4, Errors: 1,
		Metrics:   map[string]float64{"accuracy": 0.5, "macro_f1": 0.45, "latency_p50_ms": 0.004, "cost_per_1000_usd": 0},
		Intervals: map[string][2]float64{"accuracy": {0.15, 0.85}},
		Rows: []result.Row{
			{Metric: "accuracy", Value: 0.5, Before: new(2. / 3), After: new(1. / 3), Limits: []string{say("≥ 40.0%"), say("no drop")}, Failed: true},
			{Metric: say("macro_f1"), Value: 0.45, Before: new(0.5), After: new(0.4), Noise: true},
			{Metric: "latency_p50_ms", Value: 0.004},
		},
		Latency:    []metric.Bucket{{UpToMS: 0.002, Count: 1}, {UpToMS: 0.004, Count: 2}, {UpToMS: 0.008, Count: 1}},
		Comparison: &result.Comparison{Source: say("main (1a2b3c4)"), Shared: 3, Broke: 1, Fixed: 1, Added: 1, McNemarP: 1},
		Totals:     result.Totals{Failing: 2},
		Labels:     []string{billing, bug}, Confusion: [][]int{{2, 0}, {1, 0}},
		PerLabel: []metric.LabelScore{{Label: billing, Precision: 2. / 3, Recall: 1, F1: 0.8, Support: 2, F1Change: new(0.1)}, {Label: bug, Support: 2}},
		Confused: []metric.Confused{{Expected: bug, Got: billing, Count: 1}},
		Impact: &result.Impact{Changed: 3, Summary: []string{say("1 ticket starts paging (page_oncall)")},
			Tickets: []result.Rerouting{{ID: say("T-1"), Text: say("The invoice page crashes"), Before: say("P2: create_ticket"), After: say("P1: page_oncall"), Cause: say("contract +50"), Paging: "starts", Rule: at("rules.yaml", 9)}}},
		Examples: examples,
		Gallery:  append(examples[:3:3], result.Example{ID: say("T-4"), Text: say("Send the receipt"), Expected: billing, Got: billing, Change: result.Added}),
	}
	stars := check.Check{Step: 0, Text: say("result.stars > 0"), Status: check.Failed, Expected: say("more than 0"), Actual: say("result.stars is 0"), FalseClaim: true}
	agent := &result.Suite{
		Name: say("lookup"), Kind: result.OfTranscripts, Varies: true, Verdict: result.Passed, Headline: say("pass rate 50.0%"),
		Comparison: &result.Comparison{Source: say("main (1a2b3c4)"), Shared: 2, CallsChanged: 1}, Cases: 4, TaskCount: 2,
		Metrics: map[string]float64{"pass_rate": 0.5, "pass_hat_1": 0.5, "pass_hat_2": 0, "pass_at_1": 0.5, "pass_at_2": 1, "false_claims": 1, "flaky_tasks": 1, "cost_usd": 0.25},
		Tasks: []result.Task{
			{Name: say("find the repo"), Place: at("runs/a.json", 1), Passes: 1, Successes: 1, Trials: 2, Flaky: true, Why: say("result.stars > 0")},
			{Name: say("count the stars"), Passes: 2, Successes: 2, Trials: 2, Change: result.Changed, Difference: &result.Difference{
				Message: say("How many stars?"), Before: say("Twelve."), After: say("A dozen."), Calls: []result.CallChange{
					{Name: say("search")}, {Name: say("list"), Only: result.InBase}, {Name: say("scrape"), Only: result.InHead, Args: []result.ArgChange{{Path: say("page"), After: say("1")}}},
					{Name: say("get_repo"), Args: []result.ArgChange{{Path: say("name"), Before: say(`"cart"`), After: say(`"checkout"`)}}}}}},
		},
		Failures: []result.Failure{
			{StepName: say("Look up"), Text: stars.Text, Status: check.Failed, Place: at("lookup.md", 12), Runs: 2, FalseClaims: 1,
				First: []result.Occurrence{{Task: say("find the repo"), Place: at("runs/a.json", 1), Expected: stars.Expected, Actual: stars.Actual}}},
			{Step: 1, StepName: say("Summarise"), Text: say("the summary reads well"), Status: check.Unverified, Place: at("lookup.md", 20), Runs: 2},
		},
		Tools: []result.Tool{{Name: say("get_repo"), Calls: 4, Errors: 1, P50MS: new(120.), P95MS: new(1500.), P99MS: new(1500.)}},
		Graph: &result.Graph{Chart: diagram(), Taken: []string{say("look → summarise")}, Uncovered: []string{say("look → give_up")}},
	}
	run := func(number int, against, made string, trace *result.Trace) result.Trial {
		return result.Trial{Number: number, Featured: number == 1, Trace: trace, Sample: &sample.Sample{Text: say("Find the repo"), Case: &sample.Case{File: say("runs/a.json")},
			Output: &sample.Output{Run: &sample.Run{Made: made, Answer: say("It has stars.")}, Scores: []sample.Score{sample.PassFail(sample.Checks, against), {Name: say("tone"), Value: 0.5, Why: say("curt")}}}}}
	}
	call := sample.Call{Name: say("get_repo"), Args: []sample.Arg{{Path: say("name"), Value: say(`"checkout"`)}}}
	agent.Tasks[0].BaseRuns = []result.Trial{run(1, "", `[{"name":`+strconv.Quote(say("search"))+`}]`, nil), run(2, "", "", nil)}
	agent.Tasks[0].Runs = []result.Trial{run(1, say("result.stars > 0"), "", &result.Trace{
		Messages: []result.TraceMessage{{User: true, Text: say("Find the repo")}, {Text: say("It has stars."), CallsBefore: 1}},
		Calls:    []result.TraceCall{{Call: call, Result: say(`{"stars":0}`), LatencyMS: new(120.)}},
		Steps:    []check.Step{{Name: say("look"), Status: check.Failed, Calls: []int{0, 7}}, {Name: say("summarise"), Status: check.Skipped}},
		Checks:   []check.Check{stars}})}
	hosted := &result.Suite{Name: say("hosted"), Kind: result.OfCases, NotEvaluated: say("OPENAI_API_KEY is not set")}
	return &result.Result{
		Format: result.Format, Verdict: result.Failed, Headline: say("triage: accuracy fell 33.3 points (66.7% → 33.3%)"),
		Findings: []result.Finding{
			{Kind: result.Regression, Suite: triage.Name, Message: say("accuracy fell 33.3 points"), Hint: say("mend the cases, or accept the change"), Place: at("evalgate.yaml", 7),
				Items: []result.Item{{ID: say("T-1"), Detail: say("expected bug, got billing"), Place: at("cases.yaml", 2)}}, More: 2},
			{Kind: result.TestChange, Suite: triage.Name, Message: say("1 case was relabelled"), Accepted: true},
		},
		Notes:      []string{say("prices are those of 2026-01-01")},
		SideBySide: []result.SideBySide{{Suites: []string{triage.Name, hosted.Name}}},
		Suites:     []*result.Suite{agent, triage, hosted},
	}
}

func diagram() *flowchart.Chart {
	chart := flowchart.New([]flowchart.Node{{Label: "look"}, {Label: "summarise"}, {Label: "give_up"}})
	chart.Edges = []flowchart.Edge{{To: 1, Taken: true}, {From: 1, To: 2, Label: "output.stars > 0", Taken: true},
		{From: 1, To: 3, Label: "otherwise", Dotted: true}, {From: 2, To: 4, Taken: true}, {From: 3, To: 1, Dotted: true}}
	return chart
}

func asItIs(s string) string { return s }

// large is a synthetic failed suite of that many cases, of which a tenth broke.
func large(cases, labels int) *result.Result {
	r := everything(asItIs)
	s := r.Suite("triage")
	r.Suites, r.SideBySide = []*result.Suite{s}, nil
	s.Labels, s.Confusion, s.PerLabel, s.Confused, s.Gallery, s.Impact = nil, nil, nil, nil, nil, nil
	s.Cases, s.Comparison.Broke, s.Totals.Failing = cases, cases/10, cases/5
	for i := range labels {
		name := fmt.Sprintf("card_payment_kind_%d", i)
		s.Labels, s.Confusion = append(s.Labels, name), append(s.Confusion, make([]int, labels))
		s.PerLabel = append(s.PerLabel, metric.LabelScore{Label: name, Precision: 0.9, Recall: 0.8, F1: float64(i) / float64(labels), Support: cases / labels, F1Change: new(-0.001 * float64(i))})
		s.Confused = append(s.Confused, metric.Confused{Expected: name, Got: s.Labels[0], Count: 3})
	}
	for i := range min(cases, 5000) {
		row, column := i%labels, i%labels
		e := result.Example{ID: fmt.Sprint("case-", i), Text: fmt.Sprint("I am still waiting on my card after ", i, " days, what can I do?"), Place: diag.Place{File: "cases.csv", Line: i + 2}}
		if e.Failing = i < 600; e.Failing {
			column = (row + 1 + i%3) % labels
		}
		if i < 200 {
			e.Change = result.Broke
		} else if i >= 600 && i < 650 {
			e.Change = result.Fixed
		}
		e.Expected, e.Got = s.Labels[row], s.Labels[column]
		s.Confusion[row][column]++
		s.Gallery = append(s.Gallery, e)
	}
	s.Examples, r.Findings[0].Items[0].ID = s.Gallery[:650], s.Gallery[0].ID
	return r
}
