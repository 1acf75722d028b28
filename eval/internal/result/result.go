// Package result holds the one value that feeds every output, and its file, results.json.
//
// Everything that a report shows is computed before it gets here. Texts are
// plain and may hold anything that a user wrote: each renderer escapes them.
package result

import (
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
)

// Format is the version of results.json and of baselines.
const Format = 1

// Verdict is how a run of the gate ended.
type Verdict string

// The verdicts.
const (
	Passed  Verdict = "passed"
	Failed  Verdict = "failed"
	Error   Verdict = "error"   // it could not judge
	Partial Verdict = "partial" // one shard, not gated
)

// The caveats of a pass that was not earned. They change its mark, and not its exit status.
const (
	NotCompared Verdict = "not_compared"
	WithinNoise Verdict = "within_noise"
)

// Status is the exit status that the verdict stands for.
func (v Verdict) Status() int {
	switch v {
	case Passed, Partial:
		return console.Passed
	case Failed:
		return console.Failed
	default:
		return console.CannotJudge
	}
}

// Result is one run of the gate.
type Result struct {
	Format   int     `json:"format"`
	Passed   bool    `json:"passed"`
	Verdict  Verdict `json:"verdict,omitempty"`
	Caveat   Verdict `json:"caveat,omitempty"`   // of a pass
	Headline string  `json:"headline,omitempty"` // the main reason, in a line
	Shard    *Shard  `json:"shard,omitempty"`

	Findings   []Finding    `json:"findings,omitempty"` // worst first
	Errors     []Problem    `json:"errors,omitempty"`   // why it could not judge
	Notes      []string     `json:"notes,omitempty"`
	SideBySide []SideBySide `json:"side_by_side,omitempty"`
	Suites     []*Suite     `json:"suites"`
}

// Problem is one reason why the gate could not judge.
type Problem struct {
	Message string     `json:"message"` // without the place
	Place   diag.Place `json:"place,omitzero"`
}

// Kind is the rule behind a finding.
type Kind string

// The kinds, worst first.
const (
	Errored    Kind = "errors"     // cases errored
	Regression Kind = "regression" // worse than the baseline
	Limit      Kind = "limit"      // a floor or ceiling was crossed
	TestChange Kind = "exam"       // the tests changed in a way that could hide a regression
	NoBase     Kind = "base"       // the base could not be evaluated
)

// Acceptable reports whether a team may accept findings of this kind.
func (k Kind) Acceptable() bool { return k == Regression || k == TestChange || k == NoBase }

// Finding is one reason for the gate to fail.
type Finding struct {
	// ID is 12 hex digits. It is the same in any run that finds the same change,
	// and differs once the change does, so an acceptance covers nothing later.
	ID       string     `json:"id"`
	Kind     Kind       `json:"kind"`
	Suite    string     `json:"suite,omitempty"`
	Message  string     `json:"message"`
	Hint     string     `json:"hint,omitempty"`  // what to do about it
	Place    diag.Place `json:"place,omitzero"`  // of the limit or assertion
	Items    []Item     `json:"items,omitempty"` // the first cases concerned
	More     int        `json:"more,omitempty"`  // how many further ones there are
	Accepted bool       `json:"accepted,omitempty"`
	Critical bool       `json:"critical,omitempty"` // of a critical assertion or scenario; it leads the reasons
}

// Item names a case or task within a finding.
type Item struct {
	ID     string     `json:"id"`
	Detail string     `json:"detail,omitempty"`
	Place  diag.Place `json:"place,omitzero"`
}

// SideBySide names suites that put the same cases to different subjects, best first.
type SideBySide struct {
	Suites []string `json:"suites"`
}

// Shard marks a result as one part of Count.
type Shard struct {
	Index  int    `json:"index"` // from 1
	Count  int    `json:"count"`
	Config string `json:"config"` // digests, which tell a foreign shard
	Inputs string `json:"inputs"`
	// Scripts has a digest of each file that a command names. The job that merges may lack some.
	Scripts map[string]string `json:"scripts,omitempty"`
	// Tree is the git tree that was checked out, if a command ran: it may read any file.
	Tree string `json:"tree,omitempty"`
}

// Suite returns the suite of that name, or nil.
func (r *Result) Suite(name string) *Suite {
	for _, s := range r.Suites {
		if s.Name == name {
			return s
		}
	}
	return nil
}
