package subject

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/agent/modelcalls"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/llm/price"
	"github.com/evalgate/evalgate/internal/process"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
)

// recordingTimeout is the default time for a turn that waits on a real model.
const recordingTimeout = 5 * time.Minute

// agent runs the trials of a suite's scenarios.
type agent struct {
	*program
	trials []*trial
	prices *price.Table
	server *modelcalls.Server // nil without model_calls
	bar    *progress.Bar
}

// runAgent fills in each trial. An error means that the suite cannot be judged.
func runAgent(ctx context.Context, s *config.Suite, env *Env, trials []*trial, prices *price.Table) (err error) {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	a := &agent{program: newProgram(s, `{"id": …, "answer": …}`), trials: trials, prices: prices}
	defer a.report(ctx, env)
	start := progress.Start
	if spec := s.Subject.ModelCalls; spec == nil {
		env.Result.OwnTimings = true
	} else {
		if a.server, err = modelcalls.Start(modelcalls.Options{Dir: s.RecordingsDir(), Ignore: spec.Ignore, Plan: env.Recording, Abort: abort}); err != nil {
			return err
		}
		defer a.server.Close()
		if env.Recording.Mode != modelcalls.Replay {
			a.Timeout, start = cmp.Or(s.Subject.Timeout.Value, recordingTimeout), progress.StartLogged
		}
	}
	a.bar = start(env.Console.Err, a.title(env), len(trials))
	err = a.Run(ctx, len(trials), a.serve, func(i int, err error) { a.done(trials[i], err) })
	a.bar.Stop()
	err = cmp.Or(context.Cause(ctx), err)
	if miss, missed := errors.AsType[*modelcalls.Miss](err); missed {
		return trials[slices.IndexFunc(trials, func(t *trial) bool { return t.Scenario.ID == miss.Scenario })].Scenario.Place.Errorf("%w", err)
	}
	if err != nil || a.server == nil {
		return err
	}
	return a.finishRecording(env)
}

// serve has one process run trials, one after another.
func (a *agent) serve(ctx context.Context, jobs []int) (left []int, err error) {
	session := a.server.NewSession()
	defer session.Close()
	var running *process.Program
	for n, job := range jobs {
		t := a.trials[job]
		// The trial begins first, because the program may call its model as it starts.
		if err = session.Begin(t.Scenario.ID, t.number); err == nil && running == nil {
			running, err = a.Start(ctx, session.Env()...)
		}
		if err != nil {
			break
		}
		began := time.Now()
		fault := t.converse(ctx, running, session)
		// The first trial's time includes the program's start, so it counts only where there is no other.
		if session == nil && fault == nil && (n > 0 || len(jobs) == 1) {
			t.Transcript.Latency = new(time.Since(began))
		}
		exchanges, providerErr := session.End(fault == nil && t.failure() == nil)
		if t.providerErr = providerErr; session != nil {
			t.traffic = new(modelcalls.Read(exchanges))
		}
		if fault != nil {
			return jobs[n:], fault
		}
		a.done(t, nil)
	}
	if running != nil {
		a.finish(running)
	}
	return nil, err
}

func (a *agent) done(t *trial, fault error) {
	t.complete(fault, a.prices)
	a.bar.Add(1)
}

// finishRecording checks that the agent used the server, prunes the recordings if asked to, and says what was done.
func (a *agent) finishRecording(env *Env) error {
	requests, recorded := a.server.Counts()
	if requests == 0 && !slices.ContainsFunc(a.trials, func(t *trial) bool { return t.Error == "" }) {
		return nil // the trials' own errors say more
	}
	if requests == 0 && (env.Shard.Count == 0 || a.server.ExpectedCalls()) {
		return a.suite.Subject.ModelCalls.Place.Errorf("the agent made no model call through evalgate, so nothing was recorded or replayed; " +
			"let its SDK take the address from OPENAI_BASE_URL or ANTHROPIC_BASE_URL, and check that no .env file overrides them")
	}
	summary := text.Count(requests-recorded, "model call") + " replayed"
	if env.Recording.Mode != modelcalls.Replay {
		summary += ", " + text.Grouped(recorded) + " newly recorded in " + a.suite.Subject.ModelCalls.Dir
	}
	var err error
	if env.Recording.Prune {
		var removed int
		removed, err = a.server.RemoveUnused()
		summary += "; " + text.Count(removed, "unused call") + " removed"
	}
	env.Console.Notef("%s: %s", a.title(env), summary)
	return err
}
