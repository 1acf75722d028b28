package scenario

import (
	"encoding/json"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/agnivade/levenshtein"

	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// checks are the keys that a scenario and a turn share with a suite.
type checks struct {
	Expect  *check.Expect     `yaml:"expect"`
	Assert  []check.Assertion `yaml:"assert"`
	Require *check.Require    `yaml:"require"`
}

func (c checks) spec() (check.Spec, error) {
	var err error
	switch e := c.Expect; {
	case e != nil && e.File != nil:
		err = e.Place.Errorf("`file` is only valid in a suite's `expect`; list the calls under `calls`")
	case e != nil && e.Calls.Node == nil && e.Forbid == nil:
		err = e.Place.Errorf("this `expect` checks nothing; add `calls` (`[]` with `match: exact` expects none) or `forbid`")
	}
	return check.Spec{Expect: c.Expect, Assert: c.Assert, Require: c.Require}, err
}

// turn is a message alone, or a mapping with its checks.
type turn struct {
	Text   string `yaml:"text"`
	Checks checks `yaml:",inline"`
	Place  diag.Place
}

func (t *turn) UnmarshalNode(n yamlfile.Node) error {
	if t.Place = n.Place(); n.Kind == yaml.ScalarNode {
		return n.Decode(&t.Text)
	}
	type plain turn
	return n.Decode((*plain)(t))
}

type record struct {
	ID       string        `yaml:"id"`
	Turns    []turn        `yaml:"turns"`
	Input    yamlfile.Node `yaml:"input"`
	Critical bool          `yaml:"critical"`
	Checks   checks        `yaml:",inline"`
}

var recordKeys = []string{"id", "turns", "input", "critical", "expect", "assert", "require"}

func fromRecord(n yamlfile.Node) (Scenario, error) {
	var errs diag.List
	// Other keys are the user's own fields, which graders and slices may name.
	known := yamlfile.Node{Node: &yaml.Node{Kind: yaml.MappingNode, Line: n.Line, Column: n.Column}, File: n.File}
	for _, p := range n.Pairs() {
		if !slices.Contains(recordKeys, text.Key(p.Key.Value)) {
			errs.Add(refuseLostCheck(p))
		} else if p.Value.Tag != "!!null" {
			known.Content = append(known.Content, p.Key.Node, p.Value.Node)
		}
	}
	var r record
	errs.Add(known.Decode(&r))
	task := check.Task{ID: r.ID, Critical: r.Critical, Place: diag.Place{File: n.File, Line: n.Line}}
	var err error
	task.Checks, err = r.Checks.spec()
	errs.Add(err)
	if r.Input.Node != nil {
		task.Input = json.RawMessage(expression.JSON(r.Input.JSON()))
	}
	message := field(n, textNames...)
	switch {
	case r.Turns != nil && field(n, "text").Node != nil:
		errs.Add(n.Place().Errorf("this scenario has both `text` and `turns`; make the text the first turn"))
	case r.Turns == nil && message.Node != nil:
		task.Messages = make([]string, 1)
		errs.Add(message.Decode(&task.Messages[0]))
	}
	for _, t := range r.Turns {
		spec, err := t.Checks.spec()
		errs.Add(err)
		task.Messages, task.Turns = append(task.Messages, t.Text), append(task.Turns, spec)
	}
	for i, m := range task.Messages {
		task.Messages[i] = strings.TrimSpace(strings.ReplaceAll(m, "\r\n", "\n"))
	}
	s := finish(task, n.JSON())
	if errs.Err() == nil && !s.named && !s.Runnable() {
		errs.Add(s.Place.Errorf(noMessage))
	}
	return s, errs.Err()
}

// lostChecks maps keys that would otherwise be ignored to where they belong.
var lostChecks = map[string]string{
	"calls": "expect", "forbid": "expect", "match": "expect", "matchers": "expect", "ignore_tools": "expect",
	"before": "require", "max_calls": "require", "max_calls_of": "require", "max_identical_calls": "require", "no_tool_errors": "require",
	"no_result_matches": "require", "valid_arguments": "require", "answer_matches": "require", "answer_schema": "require", "that": "assert",
}

// refuseLostCheck refuses a key that is a misplaced or misspelt check, which would pass without being run.
func refuseLostCheck(p yamlfile.Pair) error {
	key := text.Key(p.Key.Value)
	if parent := lostChecks[key]; parent != "" {
		return p.Key.Place().Errorf("`%s` is only valid under `%s`; move it there, or rename it", key, parent)
	}
	meant := map[string]string{"assertion": "assert", "assertions": "assert", "checks": "assert", "required": "require"}[key]
	if strings.HasPrefix(key, "expect") && field(p.Value, "calls", "forbid").Node != nil {
		meant = "expect"
	}
	for _, name := range recordKeys[1:] {
		if len(key) <= len(name)+1 && levenshtein.ComputeDistance(key, name) <= 1 || slices.Equal(slices.Sorted(slices.Values([]byte(key))), slices.Sorted(slices.Values([]byte(name)))) {
			meant = name
		}
	}
	if meant == "" {
		return nil
	}
	return p.Key.Place().Errorf("%q would be ignored; did you mean %q? If not, rename it", p.Key.Value, meant)
}

// field returns the value of the first name that a mapping has. Names match in snake_case and camelCase.
func field(n yamlfile.Node, names ...string) yamlfile.Node {
	if n.Node == nil || n.Kind != yaml.MappingNode {
		return yamlfile.Node{}
	}
	fold := func(s string) string { return strings.ReplaceAll(text.Key(s), "_", "") }
	for _, name := range names {
		for _, p := range n.Pairs() {
			if fold(p.Key.Value) == fold(name) && p.Value.Tag != "!!null" {
				return p.Value
			}
		}
	}
	return yamlfile.Node{}
}
