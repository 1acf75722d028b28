package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
)

// Coverage records what a suite's checks had to work on. Set against the base's,
// it shows the checks that now pass only because they test nothing.
type Coverage struct {
	// How often each check passed with something to test, failed, and had nothing to test.
	Passed  map[string]int `json:"passed,omitempty"`
	Failed  map[string]int `json:"failed,omitempty"`
	Vacuous map[string]int `json:"vacuous,omitempty"`
	// Tools has the tools that were called or offered to the model; true if offered.
	Tools map[string]bool `json:"tools,omitempty"`
}

// NewCoverage returns the coverage of no runs.
func NewCoverage() *Coverage {
	return &Coverage{map[string]int{}, map[string]int{}, map[string]int{}, map[string]bool{}}
}

func coverageKey(c Check, step string) string {
	if step == "" {
		return c.ID[:12]
	}
	return c.ID[:12] + " " + step
}

// Add takes one graded run. shown gives a tool's name as it may be stored.
func (c *Coverage) Add(run *transcript.Run, v Verdict, shown func(string) string) {
	for _, check := range v.Checks {
		if check.ID == "" {
			continue
		}
		var step string
		if check.Step >= 0 {
			step = v.Steps[check.Step].Name
		}
		switch key := coverageKey(check, step); {
		case check.Vacuous:
			c.Vacuous[key]++
		case check.Status == Passed:
			c.Passed[key]++
		case check.Status == Failed:
			c.Failed[key]++
		}
	}
	for _, call := range run.Calls {
		name := shown(call.Name)
		if _, known := c.Tools[name]; !known {
			c.Tools[name] = false
		}
	}
	for name := range run.Schemas {
		c.Tools[shown(name)] = true
	}
}

// Merge adds the coverage of other runs, and returns the sum. Either may be nil.
func (c *Coverage) Merge(other *Coverage) *Coverage {
	if other == nil {
		return c
	}
	if c == nil {
		c = NewCoverage()
	}
	for _, pair := range [][2]map[string]int{{c.Passed, other.Passed}, {c.Failed, other.Failed}, {c.Vacuous, other.Vacuous}} {
		for key, n := range pair[1] {
			pair[0][key] += n
		}
	}
	for name, offered := range other.Tools {
		c.Tools[name] = c.Tools[name] || offered
	}
	return c
}

// Idle is a check that tests nothing in any run, though it did on the base.
type Idle struct {
	Name, Why string
	Place     diag.Place
	Runs      int  // of the base, in which it had something to test; 0 if its tool is gone
	Unreached bool // no run got as far as the check
}

// IdleChecks lists the idle ones among head's terms.
func IdleChecks(terms []Term, base, head *Coverage) []Idle {
	had, has := base.toolNames(), head.toolNames()
	listsTools := slices.Contains(slices.Collect(maps.Values(head.Tools)), true)
	newTools := slices.DeleteFunc(slices.Sorted(maps.Keys(head.Tools)), func(name string) bool { _, known := had[name]; return known })
	var hint string
	if len(newTools) > 0 {
		hint = " (new tools: " + text.Excerpt(strings.Join(newTools, ", "), 120) + ")"
	}
	var all []Idle
	for _, t := range terms {
		gone := slices.IndexFunc(t.tools, func(name string) bool { _, known := has[name]; return listsTools && had[name] && !known })
		runs := base.Passed[t.coverage]
		// A check that only ever failed goes idle when the fault is fixed, unless its tool may have a new name.
		if runs > 0 || len(newTools) > 0 {
			runs += base.Failed[t.coverage]
		}
		switch {
		case gone >= 0:
			all = append(all, Idle{Name: t.Name, Place: t.Place, Why: fmt.Sprintf("the agent no longer has a tool named %s%s", t.tools[gone], hint)})
		case runs > 0 && head.Passed[t.coverage]+head.Failed[t.coverage] == 0:
			all = append(all, Idle{Name: t.Name, Place: t.Place, Runs: runs, Unreached: head.Vacuous[t.coverage] == 0,
				Why: "on the base it had something to check in " + text.Count(runs, "run") + hint})
		}
	}
	return all
}

// toolNames is Tools under every name by which a check may know a tool.
func (c *Coverage) toolNames() map[string]bool {
	names := map[string]bool{}
	for name, offered := range c.Tools {
		for _, alias := range aliases(transcript.Call{Name: name}) {
			names[alias] = names[alias] || offered
		}
	}
	return names
}
