package check

import (
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/expression"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/text"
)

// grade runs the graph again on the recorded calls. A reply counts only for a
// run's id, a refusal, and the choice of a route that Go code decides.
func (g *graph) grade(r *recording, v *Verdict) error {
	var runs []*graphRun
	started, why := newCheck(g.Place, "the run starts the workflow %s", g.Name), g.Tool(graphdef.Start)+" was not called"
	for i, call := range r.Calls {
		verb := g.verb(r, i)
		if verb != graphdef.Start && verb != graphdef.Complete && verb != graphdef.Rewind {
			continue
		}
		request, err := graphdef.ReadRequest(argumentsOf(call))
		reply := gjson.ParseBytes(call.Result)
		m := move{call: i, request: request, invalid: err, refused: call.Error, reported: reply.Get("step").Str, plainText: reply.Type == gjson.String}
		if verb == graphdef.Start {
			c := &graphRun{graph: g, recording: r, id: reply.Get("run_id").Str, from: i, failures: map[string]int{}}
			if c.begin(m) {
				runs = append(runs, c)
			} else {
				why = c.refusal
			}
			continue
		}
		switch c := find(runs, m); {
		case c != nil && verb == graphdef.Rewind:
			c.rewind(m)
		case c != nil:
			c.complete(m)
		case !m.refused && !m.plainText && started.Status == Passed:
			started = started.failIfFound("a call of "+g.Tool(graphdef.Start)+" before each run's steps",
				fmt.Sprintf("calls[%d] continues the run %q, whose start is not in this transcript", i, text.Excerpt(request.RunID, 80)))
		}
	}
	if len(runs) == 0 && started.Status == Passed {
		started = started.failIfFound("a call of "+g.Tool(graphdef.Start), why)
	}
	v.Checks = append(v.Checks, started)
	for _, c := range runs {
		c.conclude(v)
	}
	return nil
}

// find gives a run whose id was not recorded the first id that follows.
func find(runs []*graphRun, m move) *graphRun {
	for _, id := range []string{m.request.RunID, ""} {
		for _, c := range slices.Backward(runs) {
			if c.id == id && (id == m.request.RunID || !m.refused) {
				c.id = m.request.RunID
				return c
			}
		}
	}
	return nil
}

// conclude adds the outcome of one run.
func (c *graphRun) conclude(v *Verdict) {
	for _, visit := range c.visits {
		for _, check := range visit.checks {
			check.Step = len(v.Steps)
			v.Checks = append(v.Checks, check)
		}
		if visit.route != "" && !slices.Contains(v.Routes, visit.route) {
			v.Routes = append(v.Routes, visit.route)
		}
		v.Steps = append(v.Steps, visit.Step)
	}
	// After an illegal move or a lost step, the failure already listed is the cause.
	if c.halted || c.run.Status == stepper.Failed {
		return
	}
	end := newCheck(c.graph.Place, "the run reaches the end")
	if c.run.Status != stepper.Completed {
		found := fmt.Sprintf("it stopped at step %q", c.run.Step)
		if c.refusal != "" {
			found += ", after " + c.refusal
		}
		end = end.failIfFound("every step up to end", found)
		end.Step = len(v.Steps)
		v.Steps = append(v.Steps, Step{Name: expression.Line(c.run.Step), Status: Failed})
	}
	v.Checks = append(v.Checks, end)
}
