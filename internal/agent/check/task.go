package check

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Task is a scenario: what the user says, and what its runs must meet beyond the suite's checks.
type Task struct {
	ID       string
	Messages []string        // the user's, one for each turn
	Input    json.RawMessage // nil if none was written
	Critical bool
	Checks   Spec   // of the whole run; paths are relative to the file in Place
	Turns    []Spec // of each turn, or nil
	Place    diag.Place
}

// task is a compiled Task.
type task struct {
	Task
	whole parts
	turns []parts
}

// addTasks compiles the tasks. defaults is the suite's expect, or nil.
func (c *Checker) addTasks(tasks []Task, defaults *Expect) error {
	var errs diag.List
	c.byID = map[string]*task{}
	for _, written := range tasks {
		compile := func(spec Spec) parts {
			if spec.Expect != nil {
				spec.Expect = spec.Expect.withDefaults(defaults)
			}
			all, err := newParts(spec, filepath.Dir(written.Place.File), true)
			errs.Add(err)
			return all
		}
		t := &task{Task: written, whole: compile(written.Checks)}
		for _, turn := range written.Turns {
			t.turns = append(t.turns, compile(turn))
		}
		c.scenarios, c.byID[t.ID] = append(c.scenarios, t), t
	}
	return errs.Err()
}

func (t *task) grade(r *recording, v *Verdict) error {
	if err := t.gradeTurns(r, v); err != nil {
		return err
	}
	if err := t.whole.grade(r, v); err != nil {
		return err
	}
	for i := range v.Checks {
		v.Checks[i].Critical = v.Checks[i].Critical || t.Critical
	}
	return nil
}

// gradeTurns grades each turn as a run of its own.
func (t *task) gradeTurns(r *recording, v *Verdict) error {
	var counts *CallCounts
	runs := splitTurns(r.Run, len(t.turns))
	offset := 0
	for i, checks := range t.turns {
		if i == len(runs) {
			reached := newCheck(t.Place, "the run has every turn of its scenario")
			v.Checks = append(v.Checks, reached.failIfFound(text.Count(len(t.turns), "turn"), "the run ended after "+text.Count(i, "turn")))
			counts = counts.plus(unmade(t.turns[i:]))
			break
		}
		var found Verdict
		turn := newRecording(runs[i])
		turn.task = t
		if err := checks.grade(turn, &found); err != nil {
			return err
		}
		for _, c := range found.Checks {
			if c.Turn = i + 1; len(t.turns) > 1 {
				c.Text = fmt.Sprintf("turn %d: %s", c.Turn, c.Text)
			}
			for j := range c.Calls {
				c.Calls[j] += offset
			}
			v.Checks = append(v.Checks, c)
		}
		counts, offset = counts.plus(found.Calls), offset+len(runs[i].Calls)
	}
	v.Calls = cmp.Or(counts, v.Calls)
	return nil
}

// unmade counts the expected calls of turns that a run never got to.
func unmade(turns []parts) (counts *CallCounts) {
	for _, p := range slices.Concat(turns...) {
		if e, ok := p.(*expectation); ok && e.inline != nil {
			counts = counts.plus(&CallCounts{Expected: len(e.inline.calls)})
		}
	}
	return counts
}

// splitTurns gives each turn its own prompt, calls and answer, and the messages so far.
func splitTurns(run *transcript.Run, wanted int) []*transcript.Run {
	if wanted == 0 {
		return nil
	}
	turns := run.Turns()
	if len(turns) < 2 { // also where the format records no messages
		return []*transcript.Run{run}
	}
	var starts []int
	for i, m := range run.Messages {
		if m.Role == "user" {
			starts = append(starts, i)
		}
	}
	runs := make([]*transcript.Run, len(turns))
	for i, turn := range turns {
		part := *run
		part.Prompt, part.Answer, part.Calls, part.Expected = turn.User, turn.Answer, turn.Calls, nil
		if i+1 < len(starts) {
			part.Messages = run.Messages[:starts[i+1]]
		}
		runs[i] = &part
	}
	return runs
}

// scenarioKind marks the term that stands for a scenario itself.
const scenarioKind = "scenario"

// terms leaves the scenario's id out of each Value, so that a renamed scenario keeps its terms.
func (t *task) terms() []Term {
	of := fmt.Sprintf("scenario %q", text.Excerpt(t.ID, 80))
	all := append(within(t.whole.terms(), of), term(of, "", t.Place, scenarioKind))
	for i, checks := range t.turns {
		terms := checks.terms()
		if len(t.turns) == 1 { // the same as a check of the whole run
			all = append(all, within(terms, of)...)
			continue
		}
		for j, term := range terms {
			terms[j].Value, terms[j].kind = digest(fmt.Sprint(i), term.Value), fmt.Sprint(term.kind, i)
		}
		all = append(all, within(terms, fmt.Sprintf("turn %d of %s", i+1, of))...)
	}
	return all
}

func within(terms []Term, where string) []Term {
	for i := range terms {
		terms[i].Name += " of " + where
	}
	return terms
}

// content identifies a scenario whatever its id, if it has messages.
func (t *task) content() string {
	if strings.Join(t.Messages, "") == "" {
		return t.ID
	}
	return digest(append(slices.Clone(t.Messages), expression.Key(decode(t.Input)))...)
}
