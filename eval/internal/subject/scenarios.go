package subject

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/agent/scenario"
	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/config/load"
	"github.com/evalgate/evalgate/internal/diag"
)

// scenarios is an agent that evalgate runs: a command that answers each turn of each scenario.
type scenarios struct{ *config.Suite }

func (s scenarios) Describe() Description {
	d := command{caseFiles{Suite: s.Suite}}.Describe()
	d.Kind, d.HasTrials, d.CaseFiles = result.OfTranscripts, true, s.Scenarios
	return d
}

func (s scenarios) trials() int { return max(1, s.Trials.Value) }

func (s scenarios) Cases(context.Context, *Env) Batches {
	return func(yield func(*Batch) bool) {
		b := newBatcher(64, yield)
		all, err := scenario.Read(s.Scenarios, s.Dir)
		b.fail(err)
		for i := range all {
			one := &all[i]
			// The text is all that the agent is given, so that a scenario made easier shows as reworded.
			given := strings.Join(one.Messages, " / ")
			if one.Input != nil {
				given += " " + string(one.Input)
			}
			for range s.trials() {
				a := b.next(len(given))
				a.ID, a.File, a.Line = sample.TaskName(one.ID), filepath.ToSlash(one.Place.File), int32(one.Place.Line)
				a.Critical = one.Critical
				a.Scenario, a.Run, a.Transcript = one, &sample.Run{}, &transcript.Run{Place: a.Place(), Task: one.ID, Prompt: one.Messages[0]}
				if a.SetText(given); !b.more() {
					return
				}
			}
		}
		b.flush()
	}
}

// Start reads all the scenarios before it runs one, since nothing should be paid for while they have faults.
func (s scenarios) Start(ctx context.Context, env *Env, cases Batches) (Stream, error) {
	prices, err := load.Prices(s.Suite)
	if err != nil {
		return Stream{}, err
	}
	batches := slices.Collect(cases)
	var trials []*trial
	for _, b := range batches {
		err = errors.Join(err, errors.Join(b.Errs...))
		for i := range b.Attempts {
			if a := &b.Attempts[i]; env.Shard.Holds(a.Position) {
				trials = append(trials, &trial{Attempt: a, number: a.Position%s.trials() + 1})
			}
		}
	}
	if err == nil {
		err = runAgent(ctx, s.Suite, env, trials, prices)
	}
	if diag.LacksPlace(err) && ctx.Err() == nil {
		err = s.Subject.Place.Errorf("%w", err)
	}
	return Stream{Batches: slices.Values(batches)}, cmp.Or(ctx.Err(), err)
}
