package result

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/metric"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// The values of Suite.Kind.
const (
	OfCases       = "cases"
	OfTranscripts = "transcripts"
)

// Terms are the words for what a suite holds.
type Terms struct {
	Task, Trial string // what a comparison counts, and what the suite's size does
	Main        string // the metric that headlines it
	list        string // the key of the samples in results.json
}

var terms = map[string]Terms{
	OfCases:       {"case", "case", metric.Accuracy, "outcomes"},
	OfTranscripts: {"task", "run", metric.PassRate, "runs"},
}

// Terms gives the words for what the suite holds.
func (s *Suite) Terms() Terms {
	t := cmp.Or(terms[s.Kind], terms[OfCases])
	t.Main = cmp.Or(s.MainMetric, t.Main)
	return t
}

// Grader is an entry of `graders`, with a digest of each thing that it demands.
type Grader struct {
	Name  string   `json:"name"`
	Terms []string `json:"terms"`
}

// KeptBy reports whether a later grader is the same one, so that their scores can be compared.
func (g Grader) KeptBy(later Grader) bool {
	return g.Name == later.Name && len(sample.Without(g.Terms, later.Terms)) == 0
}

// Size words how large the suite is: "3,080 cases".
func (s *Suite) Size() string { return text.Count(s.Cases, s.Terms().Trial) }

// Part words a part of the suite: "3 of 40 runs".
func (s *Suite) Part(n int) string {
	return text.Grouped(n) + " of " + text.Count(s.Samples.Len(), s.Terms().Trial)
}

// Notef adds a note to the suite's report, once.
func (s *Suite) Notef(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(s.Notes, note) {
		s.Notes = append(s.Notes, note)
	}
}

// Suite is the result of one suite.
type Suite struct {
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Subject string `json:"subject,omitempty"` // for people: "built-in classifier", "column strong"
	// SubjectDigest stands for the files of a subject that evalgate itself runs.
	SubjectDigest string `json:"subject_digest,omitempty"`
	// AnswerFields are the fields that predictions were read from.
	AnswerFields []string `json:"answer_fields,omitempty"`
	Graders      []Grader `json:"graders,omitempty"`
	// MainMetric is the grader that headlines a suite without labels or checks.
	MainMetric string  `json:"main_metric,omitempty"`
	Varies     bool    `json:"varies,omitempty"`
	Verdict    Verdict `json:"verdict,omitempty"`
	Caveat     Verdict `json:"caveat,omitempty"`   // of a pass
	Headline   string  `json:"headline,omitempty"` // without the suite's name

	NotEvaluated string   `json:"not_evaluated,omitempty"` // why; such a suite has no figures
	NotCompared  string   `json:"not_compared,omitempty"`  // why, and how to get a baseline
	Notes        []string `json:"notes,omitempty"`

	Cases     int                   `json:"cases"` // or runs
	Errors    int                   `json:"errors"`
	Metrics   map[string]float64    `json:"metrics"`
	Intervals map[string][2]float64 `json:"intervals,omitempty"`
	Rows      []Row                 `json:"rows,omitempty"`
	Latency   []metric.Bucket       `json:"latency_histogram,omitempty"`
	// OwnTimings says that evalgate measured the latencies: a committed baseline leaves them out.
	OwnTimings bool        `json:"own_timings,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`

	// Totals say how long the lists below would be, had they not been cut.
	Totals Totals `json:"totals,omitzero"`

	// Of cases.
	Labels    []string            `json:"labels,omitempty"`
	Confusion [][]int             `json:"confusion,omitempty"`
	PerLabel  []metric.LabelScore `json:"per_label,omitempty"` // in the order of Labels
	Confused  []metric.Confused   `json:"most_confused,omitempty"`
	Slices    []metric.Slice      `json:"slices,omitempty"` // worst first
	Impact    *Impact             `json:"impact,omitempty"`
	// Examples are the first cases that broke, then errored, still fail, and were fixed.
	Examples []Example `json:"examples,omitempty"`
	// Gallery has every case of a small suite. Of a large one it has Examples
	// and some cases of each cell of the matrix. It is not stored.
	Gallery []Example `json:"-"`

	// Of transcripts.
	TaskCount int       `json:"task_count,omitempty"`
	Tasks     []Task    `json:"tasks,omitempty"`    // the first that broke, then are flaky, fail, were fixed and pass
	Failures  []Failure `json:"failures,omitempty"` // failed checks, commonest first, then unverified ones
	Tools     []Tool    `json:"tools,omitempty"`    // most called first
	Graph     *Graph    `json:"graph,omitempty"`
	// Coverage is what the checks had to test, for a later comparison.
	Coverage *check.Coverage `json:"coverage,omitempty"`

	// Samples make any result a baseline. Renderers leave them alone.
	Samples *sample.Store `json:"-"`
	Tally   *Tally        `json:"tally,omitempty"` // stored by shards only
	// Explain gives the subject's evidence for a text, where it can be asked again.
	Explain func(text string) string `json:"-"`
}

// Totals counts what a suite lists only the first of.
type Totals struct {
	Failing          int `json:"failing,omitempty"` // cases or tasks, with those that broke or errored
	Wrong            int `json:"wrong,omitempty"`   // cases that fail, and neither broke nor errored
	Broke            int `json:"broke,omitempty"`   // cases, by their label or their priority; a Comparison counts only the first
	Fixed            int `json:"fixed,omitempty"`
	ConfusedPairs    int `json:"confused_pairs,omitempty"`
	FailedRuns       int `json:"failed_runs,omitempty"`
	FailedChecks     int `json:"failed_checks,omitempty"`
	UnverifiedChecks int `json:"unverified_checks,omitempty"`
	Tools            int `json:"tools,omitempty"`
}

// Row is one line of the table of metrics.
type Row struct {
	Metric string  `json:"metric"`
	Value  float64 `json:"value"` // over all cases
	// Before and After are over the cases that the baseline also has; nil if not compared.
	Before *float64 `json:"before,omitempty"`
	After  *float64 `json:"after,omitempty"`
	Noise  bool     `json:"noise,omitempty"`  // the subject varies, and the test does not support a change for the worse
	Limits []string `json:"limits,omitempty"` // in words: "≥ 80.0%", "no drop"
	Failed bool     `json:"failed,omitempty"` // one of them was crossed, accepted or not
}

// Comparison sets a suite against its baseline. For transcripts it counts tasks.
type Comparison struct {
	Source           string  `json:"source"` // for people: "main (1a2b3c4)", "reports/baseline.json"
	Shared           int     `json:"shared"`
	Broke            int     `json:"broke"`
	Fixed            int     `json:"fixed"`
	Added            int     `json:"added"`
	Removed          int     `json:"removed"`
	Relabelled       int     `json:"relabelled"`
	Reworded         int     `json:"reworded"`
	DecisionsChanged int     `json:"decisions_changed"`
	CallsChanged     int     `json:"calls_changed,omitempty"` // tasks that pass as before, by other calls
	McNemarP         float64 `json:"mcnemar_p"`
	// DetectableDrop is the smallest drop of the main metric that a test could tell from chance.
	DetectableDrop *float64 `json:"detectable_drop,omitempty"`
}

// Change is how a case or task stands against the baseline; "" if as before.
type Change string

// The changes.
const (
	Broke Change = "broke"
	Fixed Change = "fixed"
	Added Change = "added"
	// Changed is a task that passes by other calls, or a ticket that is routed differently.
	Changed Change = "changed"
)

// Example is one case, for people. Its labels are spelt as in Suite.Labels.
type Example struct {
	ID         string     `json:"id,omitempty"` // empty if the case is known by its text
	Text       string     `json:"text"`
	Place      diag.Place `json:"place,omitzero"`
	Expected   string     `json:"expected,omitempty"`
	Got        string     `json:"got,omitempty"`
	Confidence *float64   `json:"confidence,omitempty"`
	Was        string     `json:"was,omitempty"` // the baseline's answer, if it was another
	Why        string     `json:"why,omitempty"` // the evidence for a wrong answer, or the priority missed
	Error      string     `json:"error,omitempty"`
	Failing    bool       `json:"failing,omitempty"` // wrong, errored, or less urgent than its max_priority
	Change     Change     `json:"change,omitempty"`
	Critical   bool       `json:"critical,omitempty"`
	// Set if the case is less urgent than it must be.
	MaxPriority int            `json:"max_priority,omitempty"`
	Priority    int            `json:"priority,omitempty"`
	Head        *sample.Sample `json:"-"`
	Base        *sample.Output `json:"-"` // nil if the baseline lacks the case
}

// Contrast words what was expected and what came, or nothing if the labels agree and the priority was met.
func (e *Example) Contrast() (expected, got string) {
	switch {
	case e.MaxPriority > 0:
		at := func(label string, priority int) string {
			return strings.TrimPrefix(fmt.Sprintf("%s at P%d", label, priority), " at ")
		}
		return at(e.Expected, e.MaxPriority), at(e.Got, e.Priority)
	case e.Expected == e.Got:
		return "", ""
	}
	return e.Expected, e.Got
}

// Reason says in a line why the case fails.
func (e *Example) Reason() string {
	if e.Error != "" || e.Expected == "" || e.Expected == e.Got {
		return cmp.Or(e.Error, e.Why)
	}
	return strings.TrimSuffix("expected "+e.Expected+", got "+e.Got+"; "+e.Why, "; ")
}

// Impact says what a change does to the routing of tickets.
type Impact struct {
	Changed int         `json:"changed"`
	Summary []string    `json:"summary"` // "7 tickets start paging (page_oncall), 2 stop"
	Tickets []Rerouting `json:"tickets"` // the first, those whose paging changes before the rest
}

// Rerouting is one ticket whose decision changed.
type Rerouting struct {
	ID     string     `json:"id,omitempty"`
	Text   string     `json:"text"`
	Place  diag.Place `json:"place,omitzero"`
	Before string     `json:"before"` // "P2: create_ticket"
	After  string     `json:"after"`
	Cause  string     `json:"cause"`            // the rule responsible
	Rule   diag.Place `json:"rule,omitzero"`    // where that is written
	Paging string     `json:"paging,omitempty"` // "starts" or "stops"
	// RuleKey is the rule's section of the rules file, and its name there.
	RuleKey [2]string `json:"-"`
}

// String writes "stops paging, P1: page_oncall → P2: create_ticket (contract +50, rules.yaml:12)".
func (r Rerouting) String() string {
	change, cause := r.Before+" → "+r.After, r.Cause
	if r.Paging != "" {
		change = r.Paging + " paging, " + change
	}
	if r.Rule.File != "" {
		cause += ", " + r.Rule.String()
	}
	return change + " (" + cause + ")"
}
