package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unsafe"

	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/cases"
)

// stored is a sample as results.json has it, under "outcomes" or, for an agent, "runs".
type stored struct {
	ID          string           `json:"id"`
	Label       string           `json:"label"`
	Got         string           `json:"got"`
	Error       string           `json:"error"`
	Critical    bool             `json:"critical"`
	MaxPriority uint8            `json:"max_priority"`
	Must        sample.ActionSet `json:"must"`
	Never       sample.ActionSet `json:"never"`
	Slices      sample.Slices    `json:"slices"`
	Expects     string           `json:"expects"`
	Confidence  *float64         `json:"confidence"`
	Decision    json.RawMessage  `json:"decision"`
	LatencyMS   *float64         `json:"latency_ms"`
	CostUSD     *float64         `json:"cost_usd"`
	Requester   string           `json:"requester"`
	Text        string           `json:"text"`
	Hash        string           `json:"hash"`
	File        string           `json:"file"`
	Line        int32            `json:"line"`
	Why         string           `json:"why"`
	Trained     bool             `json:"trained"`

	Expected map[string]string  `json:"expected"`
	Scores   map[string]float64 `json:"scores"`
	Reasons  map[string]string  `json:"reasons"`
	Grading  *sample.Grading    `json:"grading"`

	// Of a run.
	Task           string            `json:"task"`
	Failed         string            `json:"failed"`
	Held           string            `json:"held"`
	Failing        string            `json:"failing"`
	Passed         bool              `json:"passed"`
	Decided        int32             `json:"decided"`
	Verified       int32             `json:"verified"`
	Unverified     int32             `json:"unverified"`
	FalseClaims    int32             `json:"false_claims"`
	Calls          int32             `json:"calls"`
	Matching       *check.CallCounts `json:"matching"`
	FailedCritical string            `json:"failed_critical"`
	Reward         *float64          `json:"reward"`
	Tokens         *float64          `json:"tokens"`
	Made           json.RawMessage   `json:"made"`
	Answer         string            `json:"answer"`
}

// decoder reads samples, and keeps one copy of each decision.
type decoder struct {
	decisions map[string]*sample.Decision
	line      stored
	attempt   sample.Attempt
}

// decode returns an attempt that the next call overwrites.
func (d *decoder) decode(raw []byte, isRun bool) (*sample.Attempt, error) {
	s, a := &d.line, &d.attempt
	if *s = (stored{}); !s.plain(raw) {
		*s = stored{}
		if err := json.Unmarshal(raw, s); err != nil {
			return nil, err
		}
	}
	a.ID, a.Text, a.Line = s.ID, s.Text, s.Line
	a.Case = sample.Case{File: s.File, Hash: s.Hash, Requester: s.Requester, Label: cases.AsSet(s.Label), MaxPriority: s.MaxPriority, Critical: s.Critical,
		Must: s.Must, Never: s.Never, Slices: s.Slices, Expects: s.Expects}
	a.Output = sample.Output{Got: s.Got, Error: s.Error, Why: s.Why, Confidence: s.Confidence, LatencyMS: s.LatencyMS, CostUSD: s.CostUSD, Trained: s.Trained, Scores: a.Scores[:0]}
	if err := s.graded(a); err != nil {
		return nil, err
	}
	if isRun {
		a.ID, a.Why = s.Task, ""
		a.Run = &sample.Run{Calls: s.Calls, Decided: s.Decided, Verified: s.Verified, Unverified: s.Unverified, FalseClaims: s.FalseClaims, Failed: s.Failed, Tokens: s.Tokens,
			Matching: s.Matching, Critical: s.FailedCritical, Answer: s.Answer, Held: s.Held, Failing: s.Failing}
		a.Run.SetMade(s.Made)
		checks := sample.Score{Name: sample.Checks, Why: cmp.Or(s.Error, s.Why, s.Failed)}
		if s.Passed {
			checks.Value = 1
		}
		if a.Scores = append(a.Scores, checks); s.Reward != nil {
			a.Scores = append(a.Scores, sample.Score{Name: sample.Reward, Value: *s.Reward})
		}
	}
	if a.ID == "" && a.Text == "" {
		return nil, errors.New("a case has neither an id nor a text")
	}
	if s.Decision != nil {
		if a.Decision = d.decisions[string(s.Decision)]; a.Decision == nil {
			if err := json.Unmarshal(s.Decision, &a.Decision); err != nil {
				return nil, err
			}
			// The first release did not record that an archive waits for the human.
			if found := a.Decision; found != nil && found.Human && found.Held == nil && slices.Contains(found.Actions, "archive") {
				found.Held = []string{"archive"}
			}
			d.decisions[string(s.Decision)] = a.Decision
		}
	}
	return a, nil
}

// graded adds what the entries of `graders` expected and gave.
func (s *stored) graded(a *sample.Attempt) error {
	if a.Grading = s.Grading; s.Expected == nil && s.Scores == nil {
		return nil
	}
	a.Expected = sample.ExpectedOf(s.Expected)
	for _, name := range slices.Sorted(maps.Keys(s.Scores)) {
		if value := s.Scores[name]; value < 0 || value > 1 || !sample.IsGraders(name) {
			return fmt.Errorf("%v is no score for %q", value, name)
		}
		a.Scores = append(a.Scores, sample.Score{Name: name, Value: s.Scores[name], Why: s.Reasons[name]})
	}
	return nil
}

// plain reads the commonest form of a sample without reflection, and reports whether raw had that form.
// Its strings are raw's own bytes, which a Store copies.
func (s *stored) plain(raw []byte) bool {
	for separator := byte('{'); len(raw) > 1; separator = ',' {
		key, rest, _ := bytes.Cut(raw[1:], []byte(":"))
		n := valueLength(rest)
		if raw[0] != separator || n <= 0 {
			return false
		}
		var ok bool
		switch value := rest[:n]; string(key) {
		case `"id"`:
			s.ID, ok = plainString(value)
		case `"label"`:
			s.Label, ok = plainString(value)
		case `"got"`:
			s.Got, ok = plainString(value)
		case `"text"`:
			s.Text, ok = plainString(value)
		case `"decision"`:
			s.Decision, ok = value, true
		case `"confidence"`:
			s.Confidence, ok = plainNumber(value)
		case `"latency_ms"`:
			s.LatencyMS, ok = plainNumber(value)
		case `"cost_usd"`:
			s.CostUSD, ok = plainNumber(value)
		}
		if raw = rest[n:]; !ok {
			return false
		}
	}
	return string(raw) == "}"
}

func plainString(value []byte) (string, bool) {
	if len(value) < 2 || value[0] != '"' || value[len(value)-1] != '"' {
		return "", false
	}
	s := unsafe.String(&value[1], len(value)-2)
	return s, isPlain(s)
}

func plainNumber(value []byte) (*float64, bool) {
	number, err := strconv.ParseFloat(string(value), 64)
	return &number, err == nil && json.Valid(value)
}
