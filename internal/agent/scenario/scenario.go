// Package scenario reads scenarios: what a user says to an agent, turn by turn,
// and what the agent must then do. They come in any format of cases, or as ADK eval sets.
package scenario

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/datafile"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Scenario is one conversation to test.
type Scenario struct {
	check.Task
	Record json.RawMessage // every field as written, for graders and slices
	named  bool            // its id was written
}

const noMessage = "this scenario, or one of its turns, has no message; write what the user says under `text`"

// textNames are the names of a scenario's message, best first.
var textNames = []string{"text", "prompt", "message", "query", "question", "body"}

var spec = datafile.Spec{
	Lists:  []string{"scenarios", "cases", "items", "eval_cases", "evalcases"},
	Fields: []datafile.Field{{Names: slices.Concat(textNames, []string{"turns", "conversation", "data", "input"})}, {Names: []string{"id", "eval_id", "evalid"}}},
}

// Read reads scenarios to put to an agent, from the files that the patterns name, relative to dir.
// It reports all their errors, and returns only scenarios that have their messages.
func Read(patterns []yamlfile.At[string], dir string) ([]Scenario, error) {
	all, err := ReadChecks(patterns, dir)
	var errs diag.List
	errs.Add(err)
	var sound []Scenario
	for _, s := range all {
		if s.Runnable() {
			sound = append(sound, s)
		} else {
			errs.Add(s.Place.Errorf(noMessage))
		}
	}
	return sound, errs.Err()
}

// Runnable reports whether the scenario says what the user says in every turn.
func (s *Scenario) Runnable() bool { return len(s.Messages) > 0 && !slices.Contains(s.Messages, "") }

// ReadChecks is Read for runs that are already recorded, so that a scenario with an id needs no messages.
func ReadChecks(patterns []yamlfile.At[string], dir string) ([]Scenario, error) {
	paths, err := check.Files(patterns, dir)
	var errs diag.List
	errs.Add(err)
	var all []Scenario
	first := map[string]diag.Place{}
	for _, path := range paths {
		scenarios, err := ReadFile(path)
		errs.Add(err)
		for _, s := range scenarios {
			if at, repeated := first[s.ID]; repeated {
				errs.Add(s.Place.Errorf("the scenario %q is also at %s; give each its own `id`", text.Excerpt(s.ID, 80), at))
			}
			all, first[s.ID] = append(all, s), s.Place
		}
	}
	return all, errs.Err()
}

// ReadFile reads one file. With an error, it returns the scenarios that were sound.
func ReadFile(path string) ([]Scenario, error) {
	var all []Scenario
	var errs diag.List
	var session []yamlfile.Node
	for row, err := range datafile.ReadFile(path, spec) {
		var record yamlfile.Node
		if err == nil {
			record, err = row.Node(path, "turns", "input", "expect", "assert", "require")
		}
		var s Scenario
		switch {
		case err != nil:
		case isADKTurn(record):
			session = append(session, record)
			continue
		case isADKCase(record):
			s, err = fromADK(record)
		default:
			s, err = fromRecord(record)
		}
		if errs.Add(err); err == nil {
			all = append(all, s)
		}
	}
	if session != nil {
		s, err := fromADKSession(session)
		if errs.Add(err); err == nil {
			all = append(all, s)
		}
	}
	if len(all) == 0 && errs.Err() == nil {
		return nil, diag.Place{File: path}.Errorf("the file has no scenarios; add one, such as {id: hello, text: Hello}")
	}
	return all, errs.Err()
}

// Checker returns a checker that applies the suite's checks to every run, and a scenario's to its own.
func Checker(suite check.Spec, dir string, scenarios []Scenario) (*check.Checker, error) {
	tasks := make([]check.Task, len(scenarios))
	for i, s := range scenarios {
		tasks[i] = s.Task
	}
	return check.New(suite, dir, tasks...)
}

// finish gives a scenario without an id its messages for one.
func finish(task check.Task, record any) Scenario {
	id := strings.TrimSpace(task.ID)
	task.ID = cmp.Or(id, text.OneLine(strings.Join(task.Messages, " / ")))
	return Scenario{task, json.RawMessage(expression.JSON(record)), id != ""}
}
