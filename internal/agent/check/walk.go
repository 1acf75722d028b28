package check

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// walk follows a run through a workflow's steps.
type walk struct {
	*recording
	env          expression.Env
	selfReported map[string]bool   // variables whose value only the agent reported
	unset        map[string]string // why an output has no value
}

func (all steps) grade(r *recording, v *Verdict) error {
	w := walk{r, expression.Env{"answer": r.Answer}, map[string]bool{}, map[string]string{}}
	a := all.lastAttempt(r)
	halted := false
	for i, b := range all.bind(r, a) {
		taken := Step{Name: expression.Line(all[i].Name), Status: Skipped}
		if !halted {
			checks := w.take(all[i], b)
			for _, c := range checks {
				c.Step, halted = len(v.Steps), halted || c.Status == Failed
				v.Checks = append(v.Checks, c)
			}
			if taken.Calls, taken.Status = b.calls, Passed; halted {
				taken.Status = Failed
			}
		} else if len(b.calls) > 0 {
			taken.Calls, taken.Status = b.calls, Unverified
		}
		v.Steps = append(v.Steps, taken)
	}
	for _, p := range a.reports {
		if !halted && !p.passed() { // of a step that the workflow does not have
			v.Checks = append(v.Checks, newCheck(all[0].Place, "the agent reports no failure").failIfFound("status passed", p.reportedFailure()))
			break
		}
	}
	return nil
}

func (w walk) take(s step, b binding) []Check {
	checks := []Check{w.checkTools(s, b)}
	if len(b.calls) == 0 && b.report == nil {
		return checks
	}
	for _, in := range s.needs {
		if _, set := w.env[in.Name]; !set {
			checks = append(checks, newCheck(in.Place, "%s is set", in.Name).failIfFound("a value from an earlier step", w.unset[in.Name]))
		}
	}
	delete(w.env, "result")
	if len(b.calls) > 0 && w.Calls[b.calls[len(b.calls)-1]].Result != nil {
		w.env["result"] = expression.Lazy(w.Calls[b.calls[len(b.calls)-1]].Result)
	}
	var reported report
	if b.report != nil {
		reported = *b.report
	}
	w.setOutputs(s, reported.variables)

	admitted := ""
	for i, claim := range reported.claimsOn(s.assertions) {
		c := w.decide(s.assertions[i])
		c.FalseClaim = c.Status == Failed && claim != nil && claim.passed
		if c.Status == Failed && c.Calls == nil && len(b.calls) > 0 && slices.Contains(s.assertions[i].expr.Reads(), "result") {
			c.Calls = []int{b.calls[len(b.calls)-1]}
		}
		if c.Status == Unverified && claim != nil && !claim.passed {
			admitted = "the agent reported that this does not hold: " + c.Text
		}
		checks = append(checks, c)
	}
	if b.failure != nil {
		admitted = b.failure.reportedFailure()
	}
	if admitted != "" {
		checks = append(checks, newCheck(s.Place, "the agent reports no failure").failIfFound("status passed", admitted))
	}
	return checks
}

func (p report) reportedFailure() string {
	return strings.TrimSuffix(fmt.Sprintf("the agent reported step %d as %s: %s", p.step, p.status, p.message), ": ")
}

func (w walk) checkTools(s step, b binding) Check {
	tools := strings.Join(s.Tools, ", then ")
	c := newCheck(s.Place, "the step calls %s", tools)
	if b.found < len(s.Tools) {
		missing, when := s.Tools[b.found], ""
		if b.found > 0 {
			when = " after " + s.Tools[b.found-1]
		}
		seen := "in this step the run called " + w.called(b.from, b.to)
		if b.report == nil && b.to == len(w.Calls) && w.called(b.from, b.to) == "no tool" {
			seen = "the run ended before this step"
		}
		return c.failIfFound("a call of "+tools, fmt.Sprintf("%s was not called%s; %s", missing, when, seen), w.others(s.Tools, b)...)
	}
	for _, tool := range s.Tools {
		calls := w.between(tool, b.from, b.to)
		if problem := w.callProblem(calls[len(calls)-1]); problem != "" {
			return c.failIfFound("a result from "+tool, problem, calls[len(calls)-1])
		}
	}
	return c
}

// others lists the calls that were made in a step, to tools that are not its own.
func (w walk) others(tools []string, b binding) (calls []int) {
	for call := b.from; call < b.to; call++ {
		if w.tools[call].own == "" && !slices.ContainsFunc(tools, func(tool string) bool { return w.is(call, tool) }) {
			calls = append(calls, call)
		}
	}
	return calls
}

// callProblem says why a call does not count as successful, or returns "".
func (r *recording) callProblem(i int) string {
	switch call := r.Calls[i]; {
	case call.Error:
		return fmt.Sprintf("calls[%d] %s failed with %s", i, shortName(call.Name), expression.Show(expression.Lazy(call.Result)))
	case call.Result == nil:
		return fmt.Sprintf("calls[%d] %s has no recorded result", i, shortName(call.Name))
	}
	return ""
}

// setOutputs takes each output from the recording, and from the agent only where the recording lacks it.
func (w walk) setOutputs(s step, reported map[string]any) {
	for _, out := range s.Outputs {
		why := fmt.Sprintf("%q is not a path in the result, and the agent did not report it", out.Path)
		if out.Expr != nil {
			v, err := out.Expr.Value(w.complete(out.Expr, w.env, nil))
			if err == nil {
				w.env[out.Name], w.selfReported[out.Name] = v, w.onlySelfReported(out.Expr)
				continue
			}
			why = err.Error()
		}
		delete(w.env, out.Name)
		w.unset[out.Name] = fmt.Sprintf("step %q did not set it: %s", s.Name, why)
		if v, reported := reported[out.Name]; reported {
			w.env[out.Name], w.selfReported[out.Name] = v, true
		}
	}
	for name, v := range reported {
		if _, set := w.env[name]; !set && name != "result" && name != "calls" {
			w.env[name], w.selfReported[name] = v, true
		}
	}
}

// onlySelfReported reports whether an expression reads only values that the agent reported.
func (w walk) onlySelfReported(e *expression.Expr) bool {
	reads := e.Reads()
	return len(reads) > 0 && !slices.ContainsFunc(reads, func(name string) bool { return !w.selfReported[name] })
}

func (w walk) decide(a assertion) Check {
	c := a.decide(w.recording, w.env)
	if c.Status == Passed && w.onlySelfReported(a.expr) {
		c.Status = Unverified
	}
	if c.Status == Failed {
		for _, name := range a.expr.Reads() {
			if _, set := w.env[name]; !set && w.unset[name] != "" {
				return c.failIfFound(c.Expected, c.Actual+"; "+w.unset[name])
			}
		}
	}
	return c
}
