package metric

import (
	"slices"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// The names, as in evalgate.yaml and results.json.
const (
	Accuracy           = sample.Label
	MacroF1            = "macro_f1"
	WeightedF1         = "weighted_f1"
	PriorityCompliance = sample.Priority
	ActionCompliance   = sample.Actions
	WorstSlice         = "worst_slice_accuracy"
	HumanShare         = "human_share"
	PassRate           = sample.Checks
	MeanReward         = sample.Reward
	PassHat            = "pass_hat_" // followed by k
	PassAt             = "pass_at_"  // followed by k
	CallPrecision      = "call_precision"
	CallRecall         = "call_recall"
	CallF1             = "call_f1"
	VerifiedShare      = "verified_share"
	RouteCoverage      = "route_coverage"
	FalseClaims        = "false_claims"
	FlakyTasks         = "flaky_tasks"
	DecisionsChanged   = "decisions_changed"
	Errors             = "errors"
	GraderErrors       = sample.Graded
	JudgeCost          = sample.Judged
	Kappa              = "kappa." // followed by a judge's name
	LatencyP50         = "latency_p50_ms"
	LatencyP95         = "latency_p95_ms"
	LatencyP99         = "latency_p99_ms"
	LatencyPerRun      = "latency_per_run_ms"
	Cost               = "cost_usd"
	CostPer1000        = "cost_per_1000_usd"
	CostPerRun         = "cost_per_run_usd"
	TokensPerRun       = "tokens_per_run"
	CallsPerRun        = "calls_per_run"
)

// MaxK is the largest k of pass^k and pass@k.
const MaxK = 100

// What metrics need.
const (
	labels    = "cases with a label"
	latencies = "a subject or recordings that give latencies"
	costs     = "a recorded cost, or tokens and a price, for every case or run"
)

// catalogue is in the order of the reports.
var catalogue = slices.Concat([]Metric{
	{Name: Accuracy, Title: "accuracy", HigherIsBetter: true, Score: sample.Label, ByScore: true, Needs: labels, Measure: meanScore(sample.Label)},
	{Name: MacroF1, Title: "macro-F1", HigherIsBetter: true, Score: sample.Label, ByScore: true, Needs: labels, Measure: byLabel{macro, rareLabelsCountMore}},
	{Name: WeightedF1, Title: "weighted F1", HigherIsBetter: true, Score: sample.Label, ByScore: true, Needs: labels, Measure: byLabel{weighted, meanScore(sample.Label).Changes}},
	{Name: WorstSlice, Title: "worst slice's accuracy", HigherIsBetter: true, Score: sample.Label, Needs: "`slices`, and " + labels, Measure: worstSlice{}},
	{Name: PriorityCompliance, Title: "priority compliance", HigherIsBetter: true, Score: sample.Priority, ByScore: true,
		Needs: "cases with a `max_priority`, and `rules` or a subject that gives a priority", Measure: given{meanScore(sample.Priority), routed}},
	{Name: ActionCompliance, Title: "action compliance", HigherIsBetter: true, Score: sample.Actions, ByScore: true,
		Needs: "cases with `must` or `never`, and `rules`", Measure: given{meanScore(sample.Actions), byRules}},
	{Name: HumanShare, Title: "sent to a human", Score: sample.Actions, Needs: "`rules`", Measure: given{mean{of: perSample(toHuman), share: true}, byRules}},
	{Name: PassRate, Title: "pass rate", HigherIsBetter: true, Score: sample.Checks, ByScore: true, Needs: "runs", Measure: meanScore(sample.Checks)},
	{Name: MeanReward, Title: "mean reward", Unit: Number, HigherIsBetter: true, Score: sample.Reward, ByScore: true, Needs: "runs", Measure: mean{of: perSample(success)}},
}, byK(PassHat, "pass^", allSucceed), byK(PassAt, "pass@", anySucceeds), []Metric{
	{Name: CallPrecision, Title: "call precision", HigherIsBetter: true, Score: sample.Checks, Needs: "expected calls, and a run that makes a call", Measure: ofCalls(1, 0)},
	{Name: CallRecall, Title: "call recall", HigherIsBetter: true, Score: sample.Checks, Needs: "an expected call", Measure: ofCalls(0, 1)},
	{Name: CallF1, Title: "call F1", HigherIsBetter: true, Score: sample.Checks, Needs: "an expected call", Measure: ofCalls(0.5, 0.5)},
	{Name: VerifiedShare, Title: "assertions verified", HigherIsBetter: true, Score: sample.Checks,
		Needs: "a run that reaches a written assertion", Measure: mean{of: perSample(verified), share: true}},
	{Name: RouteCoverage, Title: "branches covered", HigherIsBetter: true, Score: sample.Checks, Needs: "a workflow graph"},
	{Name: FalseClaims, Title: "false claims", Unit: Number, Score: sample.Checks, Needs: "runs", Measure: mean{of: perSample(falseClaims), total: true}},
	{Name: FlakyTasks, Title: "flaky tasks", Unit: Number, Score: sample.Checks, Needs: "runs", Measure: mean{of: flaky, total: true}},
	{Name: DecisionsChanged, Title: "decisions changed", Unit: Number, Score: sample.Priority, Needs: "`rules` or a subject that gives a priority, both here and in the baseline"},
	{Name: Errors, Title: "errors", Unit: Number},
	{Name: GraderErrors, Title: "grader errors", Unit: Number, Score: sample.Graded, Needs: "`graders`", Measure: mean{of: perSample(graderFailed), total: true}},
	{Name: LatencyP50, Title: "latency p50", Unit: Milliseconds, Needs: latencies, Measure: percentile(50)},
	{Name: LatencyP95, Title: "latency p95", Unit: Milliseconds, Needs: latencies, Measure: percentile(95)},
	{Name: LatencyP99, Title: "latency p99", Unit: Milliseconds, Needs: latencies, Measure: percentile(99)},
	{Name: LatencyPerRun, Title: "latency per run", Unit: Milliseconds, Score: sample.Checks, Needs: latencies, Measure: mean{of: perSample(latency)}},
	{Name: Cost, Title: "cost", Unit: Dollars, Needs: costs, Measure: mean{of: perSample(cost), total: true}},
	{Name: CostPer1000, Title: "cost per 1,000", Unit: Dollars, Needs: costs, Measure: given{mean{of: perSample(costPer1000)}, priced}},
	{Name: CostPerRun, Title: "cost per run", Unit: Dollars, Score: sample.Checks, Needs: costs, Measure: mean{of: perSample(cost)}},
	{Name: JudgeCost, Title: "judge's cost", Unit: Dollars, Score: sample.Judged, Needs: "tokens and a price for every verdict", Measure: mean{of: perSample(judgeCost), total: true}},
	{Name: TokensPerRun, Title: "tokens per run", Unit: Number, Score: sample.Checks, Needs: "token usage in every run", Measure: mean{of: perSample(tokens)}},
	{Name: CallsPerRun, Title: "calls per run", Unit: Number, Score: sample.Checks, Needs: "runs", Measure: mean{of: perSample(calls)}},
})
