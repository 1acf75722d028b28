package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/text"
)

// move is a call that would change a graph's run.
type move struct {
	call      int
	request   graphdef.Request
	invalid   error  // in its arguments
	refused   bool   // by the server, so that nothing changed
	plainText bool   // the reply is plain text, as a refusal is in a format without an error flag
	reported  string // the next step, as the server reported it
}

// graphRun is one run of a graph within a transcript.
type graphRun struct {
	graph     *graph
	recording *recording
	id        string
	run       *stepper.Run
	from      int            // the call at which the current attempt began
	failures  map[string]int // of each step since it last passed, whatever was rewound
	visits    []visit
	refusal   string // the latest in this attempt
	halted    bool
}

type visit struct {
	Step
	checks []Check
	route  string
	depth  int // its position on the run's path, from 1; 0 if it did not pass
}

// routeRecorder is the graph as a plan that remembers the route it chose.
type routeRecorder struct {
	*graphdef.Graph
	reported string
	route    *graphdef.Route
}

func (c *routeRecorder) Next(run *stepper.Run) (next string, err error) {
	if c.route, err = c.Route(run, c.reported); err != nil {
		return "", err
	}
	return c.route.To, nil
}

// applied reports whether a move took effect. One that the server refused is
// harmless, since the agent could try again. One that it took against the graph ends the run.
func (c *graphRun) applied(m move, invalid error, rule Check) bool {
	invalid = cmp.Or(m.invalid, invalid)
	switch {
	case c.halted:
	case invalid != nil && (m.refused || m.plainText):
		c.refusal = fmt.Sprintf("calls[%d] was refused: %v", m.call, invalid)
	case m.refused:
		c.refusal = c.recording.callProblem(m.call)
	case invalid != nil:
		c.fail(cmp.Or(m.request.Step, "start"), rule.failIfFound(rule.Text, fmt.Sprintf("calls[%d]: %v", m.call, invalid)))
		c.halted = true
	default:
		c.refusal = ""
		return true
	}
	return false
}

func (c *graphRun) fail(step string, check Check) {
	c.visits = append(c.visits, visit{Step: Step{Name: shortName(step), Status: Failed}, checks: []Check{check}})
}

func (c *graphRun) begin(m move) bool {
	var err error
	c.run, err = c.graph.Begin(m.request)
	return c.applied(m, err, newCheck(c.graph.Place, "the input is valid")) || c.halted
}

func (c *graphRun) complete(m move) {
	def, moved, plan := c.graph.Step(c.run.Step), *c.run, &routeRecorder{Graph: c.graph.Graph, reported: m.reported}
	rule, err := newCheck(c.graph.Place, "the run follows the graph's routes"), c.run.Expect(m.request.Step)
	switch {
	case errors.Is(err, stepper.ErrOutOfOrder):
		err = fmt.Errorf("step %q was completed, but the graph leads to %q", text.Excerpt(m.request.Step, 80), c.run.Step)
	case err != nil:
		err = fmt.Errorf("step %q was completed, but %w", text.Excerpt(m.request.Step, 80), err)
	default:
		rule, err = newCheck(def.Place, "the output is valid and has a route"), c.graph.Advance(plan, &moved, m.request)
	}
	if !c.applied(m, err, rule) {
		return
	}
	if *c.run = moved; m.request.Failure != "" {
		c.countFailure(def, m.request.Failure)
	} else {
		c.pass(def, m.call, rule, def.Branch(plan.route))
	}
	c.from = m.call
}

func (c *graphRun) countFailure(def *graphdef.Step, why string) {
	if c.failures[def.Name]++; c.failures[def.Name] > def.Retries {
		c.fail(def.Name, newCheck(def.Place, "the step stays within its retry limit").failIfFound("at most "+text.Count(def.Retries, "failure"),
			fmt.Sprintf("%s, the last: %s", text.Count(c.failures[def.Name], "failure"), why)))
	}
}

func (c *graphRun) pass(def *graphdef.Step, call int, valid Check, route string) {
	delete(c.failures, def.Name)
	r, s := c.recording, c.graph.byName[def.Name]
	b := binding{from: c.from, to: call, report: &report{}}
	b.findTools(r, s.Tools, map[string]int{})
	b.collect(r, s.Tools)
	w := walk{recording: r, env: graphdef.Values(c.run)}
	w.env["answer"] = r.Answer
	checks := w.take(s, b)
	if len(s.Tools) == 0 {
		checks = checks[1:] // the first is about them
	}
	taken := Step{Name: def.Name, Status: Passed, Calls: b.calls}
	if slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed }) {
		taken.Status = Failed
	}
	c.visits = append(c.visits, visit{taken, append([]Check{valid}, checks...), route, len(c.run.Path)})
}

// rewind leaves the undone steps listed as skipped, and what they showed no longer counts.
func (c *graphRun) rewind(m move) {
	moved := *c.run
	err := moved.Rewind(m.request.Step)
	if err != nil {
		err = fmt.Errorf("it goes back to %q, but the path was %s", text.Excerpt(m.request.Step, 80), strings.Join(c.run.Trail(), " → "))
	}
	if !c.applied(m, err, newCheck(c.graph.Place, "a rewind goes to a step that the run has reached")) {
		return
	}
	*c.run, c.from = moved, m.call
	for i, v := range c.visits {
		if v.depth > len(moved.Path) {
			c.visits[i] = visit{Step: Step{Name: v.Name, Status: Skipped, Calls: v.Calls}}
		}
	}
}
