package run

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/agent/mcp/replay"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// explainedRuns is how many runs keep, beside the check that failed, what it found.
const explainedRuns = 10_000

// judge decides one run. An error means that the suite cannot be judged.
func (t *transcriptRun) judge(ctx context.Context, j *judged) error {
	if t.Task != "" && j.run.Task == "" {
		return j.run.Place.Errorf("this run has no %q, which the suite's task names", t.Task)
	}
	o := &j.outcome
	*o = result.Run{Task: t.taskName(j), Calls: int32(len(j.run.Calls)), Reward: j.run.Reward, File: j.run.Place.File, Line: j.run.Place.Line}
	if t.options.ExamOnly {
		return nil
	}
	t.account(j)
	if len(j.run.Unread) > 0 {
		o.Error = shown("it was read only in part: "+strings.Join(j.run.Unread, "; "), 500)
	} else if len(t.Replay) > 0 {
		t.replays.Lock()
		fresh, err := replay.Run(ctx, t.Replay, t.Dir, j.run)
		t.replays.Unlock()
		if err != nil {
			o.Error = shown("the replay failed: "+err.Error(), 1000)
		} else {
			j.run = fresh
		}
	}
	if o.Error == "" {
		var err error
		if j.verdict, err = t.checker.Check(j.run); err != nil {
			return err
		}
		j.score()
		o.Excused = !o.Passed && t.passesBaseChecks(j.run)
	}
	if t.tally.wantsTrace(o.Passed) {
		j.trace = j.traced()
	}
	return nil
}

// taskName is the same for every trial of a task, whatever its file is called.
// Only a run with neither a task nor a prompt is known by its place.
func (t *transcriptRun) taskName(j *judged) string {
	name := j.run.Task
	if name == "" {
		name = oneLine(j.run.Prompt)
	}
	if name == "" {
		name = filepath.Base(j.run.Place.File)
		if relative, err := filepath.Rel(t.Dir, j.run.Place.File); err == nil {
			name = filepath.ToSlash(relative)
		}
		if j.ordinal > 1 {
			name = fmt.Sprintf("%s, run %d", name, j.ordinal)
		}
	}
	return shortTask(name)
}

func oneLine(s string) string { return strings.Join(strings.Fields(s), " ") }

func shortTask(name string) string {
	const longest = 120
	if name = mask.Text(name); text.Excerpt(name, longest) != name {
		return text.Excerpt(name, longest) + " " + result.Digest(name)
	}
	return strings.Clone(name)
}

// account takes the recorded cost where there is one, else tokens times prices.
func (t *transcriptRun) account(j *judged) {
	o, run := &j.outcome, j.run
	if run.Latency != nil {
		o.LatencyMS = new(milliseconds(*run.Latency))
	}
	if o.CostUSD = run.CostUSD; len(run.Usage) == 0 {
		return
	}
	if sum, complete := run.Tokens(); complete {
		o.Tokens = new(float64(sum.Input + sum.Output))
	}
	if o.CostUSD == nil {
		var cost float64
		if cost, j.unpriced = t.prices.Cost(run.Usage); len(j.unpriced) == 0 {
			o.CostUSD = &cost
		}
	}
}

func (j *judged) score() {
	o := &j.outcome
	for _, c := range j.verdict.Checks {
		decided := c.Status == check.Passed || c.Status == check.Failed
		o.Decided += count(decided)
		o.Verified += count(c.Written && decided)
		o.Unverified += count(c.Written && c.Status == check.Unverified)
		o.FalseClaims += count(c.FalseClaim)
		if c.Status != check.Failed || o.Failed != "" {
			continue
		}
		if o.Failed = shown(c.Text, 300); c.Step >= 0 {
			o.Failed = fmt.Sprintf("step %d (%s): %s", c.Step, j.verdict.Steps[c.Step].Name, o.Failed)
		}
		if c.Actual != "" && j.index < explainedRuns {
			o.Why = o.Failed + ": " + c.Actual
		}
	}
	if o.Decided == 0 {
		o.Failed = "nothing in this run could be checked"
	}
	o.Passed = o.Failed == ""
}

func count(holds bool) int32 {
	if holds {
		return 1
	}
	return 0
}

func (t *transcriptRun) passesBaseChecks(run *transcript.Run) bool {
	if t.options.BaseChecker == nil {
		return false
	}
	verdict, err := t.options.BaseChecker.Check(run)
	has := func(status check.Status) bool {
		return slices.ContainsFunc(verdict.Checks, func(c check.Check) bool { return c.Status == status })
	}
	return err == nil && has(check.Passed) && !has(check.Failed)
}

// shown masks a recorded text and then cuts it: cut first, a key might not be recognised.
func shown(s string, characters int) string {
	const margin = 8 << 10
	return strings.Clone(text.Excerpt(mask.Text(text.Excerpt(s, characters+margin)), characters))
}

func (j *judged) traced() *result.Trace {
	const mostCalls, mostChecks = 60, 200
	o, calls := &j.outcome, j.run.Calls
	trace := &result.Trace{Index: j.index, Task: o.Task, Place: o.Place(), Passed: o.Passed, Error: o.Error,
		Prompt: shown(j.run.Prompt, 1000), Answer: shown(j.run.Answer, 1000), MoreCalls: max(0, len(calls)-mostCalls),
		Steps: j.verdict.Steps, Checks: j.verdict.Checks[:min(len(j.verdict.Checks), mostChecks)],
		Reward: o.Reward, CostUSD: o.CostUSD, LatencyMS: o.LatencyMS}
	for _, call := range calls[:min(len(calls), mostCalls)] {
		view := result.TraceCall{Name: shown(call.Name, 200), Args: shown(string(call.Args), 400), Result: shown(string(call.Result), 400), Error: call.Error}
		if call.Duration != nil {
			view.LatencyMS = new(milliseconds(*call.Duration))
		}
		trace.Calls = append(trace.Calls, view)
	}
	return trace
}
