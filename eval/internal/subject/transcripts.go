package subject

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/mcp/replay"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/config/load"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/text"
)

// transcripts is a subject that brings its own cases: each recorded run is a trial of its task.
type transcripts struct{ *config.Suite }

func (t transcripts) Describe() Description {
	d := Description{Kind: result.OfTranscripts, HasTrials: true, Recorded: true, CaseFiles: t.Transcripts, Files: t.Scenarios}
	if len(t.Replay) > 0 {
		d.Outside = "it replays against a command"
	}
	return d
}

func (t transcripts) Cases(ctx context.Context, _ *Env) Batches {
	return func(yield func(*Batch) bool) {
		b := newBatcher(64, yield)
		files, err := t.Transcripts.Files(t.Dir)
		b.fail(err)
		ordinals, scenarios := map[string]int{}, t.scenarioIndex()
		for run, err := range transcript.ReadAll(files, transcript.Options{TaskKey: t.Task, Format: t.Format.Value, Stop: ctx.Done()}) {
			if err == nil && t.Task != "" && run.Task == "" {
				err = run.Place.Errorf("this run has no %q, which the suite's `task` names; record that key, or change `task`", t.Task)
			}
			if b.fail(err); err == nil {
				size := len(run.Prompt) + len(run.Answer)
				for _, call := range run.Calls {
					size += 100 + len(call.Args) + len(call.Result)
				}
				run.Place.File = filepath.ToSlash(run.Place.File)
				ordinals[run.Place.File]++
				a := b.next(size)
				a.Transcript, a.Run = run, &sample.Run{}
				a.ID, a.File, a.Line = t.taskName(run, ordinals[run.Place.File]), run.Place.File, int32(run.Place.Line)
				b.fail(matchScenario(a, scenarios))
				if a.SetText(steadyPrompt(run.Prompt)); t.Checks.Expect != nil && run.Expected != nil {
					a.Expects = ownExpectation(*run.Expected)
				}
			}
			if !b.more() {
				return
			}
		}
		b.flush()
	}
}

// taskName is the same for every trial of a task, whatever its file is called.
// Only a run with neither a task nor a prompt is known by its place.
func (t transcripts) taskName(run *transcript.Run, ordinal int) string {
	if run.Task != "" {
		return sample.TaskName(run.Task)
	}
	if prompt := text.OneLine(run.Prompt); prompt != "" {
		return sample.TaskName(prompt)
	}
	name := filepath.Base(run.Place.File)
	if relative, err := filepath.Rel(t.Dir, run.Place.File); err == nil {
		name = filepath.ToSlash(relative)
	}
	if ordinal > 1 {
		name = fmt.Sprintf("%s, run %d", name, ordinal)
	}
	return sample.TaskName(name)
}

func (t transcripts) Start(ctx context.Context, _ *Env, cases Batches) (Stream, error) {
	prices, err := load.Prices(t.Suite)
	var replays sync.Mutex // servers may share files or a port, so one runs at a time
	return Stream{cases, func(a *sample.Attempt) {
		if account(a, prices); a.Error != "" || len(t.Replay) == 0 {
			return
		}
		replays.Lock()
		defer replays.Unlock()
		if fresh, err := replay.Run(ctx, t.Replay, t.Dir, a.Transcript); err != nil {
			a.Error = sample.Shown("the replay failed: "+err.Error(), 1000)
		} else {
			a.Transcript = fresh
		}
	}}, err
}

// account fills in an agent's output from its transcript. The cost is the recorded one, else tokens times prices.
func account(a *sample.Attempt, prices *price.Table) {
	run := a.Transcript
	a.Run.Calls, a.CostUSD = int32(len(run.Calls)), run.CostUSD
	if len(run.Unread) > 0 {
		a.Error = sample.Shown("it was read only in part: "+strings.Join(run.Unread, "; "), 500)
	}
	if run.Latency != nil {
		a.LatencyMS = milliseconds(*run.Latency)
	}
	if sum, complete := run.Tokens(); complete {
		a.Run.Tokens = new(float64(sum.Input + sum.Output))
	}
	if a.CostUSD == nil && len(run.Usage) > 0 {
		var cost float64
		if cost, a.Unpriced = prices.Cost(run.Usage); len(a.Unpriced) == 0 {
			a.CostUSD = &cost
		}
	}
}
