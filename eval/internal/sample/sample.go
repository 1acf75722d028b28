// Package sample holds what the gate keeps of each trial of a case: what was
// expected, what the subject gave, and the graders' scores.
package sample

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/cases"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Sample is one trial of a case. Its Case and Output may be shared with other samples, so they are read-only.
type Sample struct {
	ID   string // the same for all trials of a task; empty if the case is known by its text
	Text string // only its start, if Case.Hash is set
	Line int32
	*Case
	*Output
}

// Case is what is known of a sample before the subject runs, apart from its id and text.
type Case struct {
	File        string
	Hash        string // of the whole text, if it was cut
	Requester   string
	Label       string // empty if unlabelled
	MaxPriority uint8  // 0 if none
	Critical    bool
	Must, Never ActionSet
	Slices      Slices
	Expects     string // the calls that a recording itself expects, if the suite goes by them
	Expected    Expected
}

// Equal reports whether two cases are alike.
func (c *Case) Equal(other *Case) bool { return *c == *other }

// ExpectsAs reports whether two cases would give an output the same scores.
func (c *Case) ExpectsAs(other *Case) bool {
	return c.Label == other.Label && c.MaxPriority == other.MaxPriority && c.Must == other.Must && c.Never == other.Never && c.Slices == other.Slices
}

// Output is what the subject gave, and how it was graded. A nil pointer means unknown.
type Output struct {
	Got        string // empty if errored
	Urgency    string
	Error      string
	Why        string // the subject's own reason for its answer
	Confidence *float64
	LatencyMS  *float64
	CostUSD    *float64
	Decision   *Decision
	// BaseDecision is by the base's rules, for a subject whose answers on the base are unknown.
	BaseDecision *Decision
	Run          *Run     // nil unless the subject is an agent
	Grading      *Grading // nil unless a grader failed or a judge was asked
	Trained      bool     // the case was in the model's training data
	Scores       []Score
}

// Run counts what an agent did in one trial, and what the checks found.
type Run struct {
	Calls       int32
	Matching    *check.CallCounts // nil if no calls are expected
	Decided     int32             // checks of any kind that passed or failed
	Verified    int32             // written assertions that did
	Unverified  int32
	FalseClaims int32
	// Excused means that the run fails only checks that the base did not have.
	Excused  bool
	Failed   string // the first check that failed, without what it found
	Critical string // the first critical check that failed, with what it found
	Tokens   *float64
	// Of a run that fails: the keys of the checks that held, and a line of a key and a text for each that did not.
	Held, Failing string
	// Made is the calls, as JSON, and Answer the start of the last reply. Made is "" if they are not known.
	Made, Answer string
}

// Answers reports whether the subject gave that label.
func (o *Output) Answers(label string) bool {
	if o.Got == "" || label == "" || o.Got == label {
		return o.Got == label && label != ""
	}
	if o.Got[0] == '[' || label[0] == '[' {
		return text.Fold(cases.JoinLabels(Members(o.Got, label))) == text.Fold(cases.JoinLabels(Members(label, "")))
	}
	return text.Fold(o.Got) == text.Fold(label)
}

// Members lists the labels in a label or an answer. An answer to a case whose label is a list may also be written as "a, b".
func Members(written, caseLabel string) []string {
	if names, isSet := cases.LabelSet(written); isSet || written == "" {
		return names
	}
	if _, isSet := cases.LabelSet(caseLabel); isSet {
		return cases.SplitLabels(written)
	}
	return []string{written}
}

// Name is the id or, without one, the start of the text.
func (s *Sample) Name() string { return Name(s.ID, s.Text) }

// Name is what the reports call a case.
func Name(id, caseText string) string {
	if id != "" {
		return id
	}
	return `"` + text.Excerpt(caseText, 60) + `"`
}

// Place says where the case is written, or the run recorded.
func (s *Sample) Place() diag.Place { return diag.Place{File: s.File, Line: int(s.Line)} }

// Digest gives 12 hex digits that stand for the parts.
func Digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
