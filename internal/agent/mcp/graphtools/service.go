package graphtools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
	"github.com/evalgate/evalgate/internal/agent/graphdef"
	"github.com/evalgate/evalgate/internal/agent/stepper"
	"github.com/evalgate/evalgate/internal/text"
)

const maxListed = 100

// service answers the calls of one graph's tools.
type service struct {
	*Graph
	runs checkpoint.Runs
}

func (s service) start(ctx context.Context, r graphdef.Request) (any, error) {
	begun, err := s.Begin(r)
	if err != nil {
		return nil, fmt.Errorf("%w; correct the argument input and call %s again", err, s.Tool(graphdef.Start))
	}
	run := checkpoint.New(begun)
	reply, err := s.view(run)
	if err != nil {
		return nil, fmt.Errorf("%w; correct the input, or tell the user", err)
	}
	return reply, s.runs.Add(ctx, run)
}

// change stores a move only if the agent can also be told what follows it.
func (s service) change(ctx context.Context, id string, move func(*stepper.Run) error) (reply *view, err error) {
	err = s.runs.Change(ctx, id, func(run *checkpoint.Saved) error {
		if err := move(&run.Run); err != nil {
			return err
		}
		if reply, err = s.view(run); err != nil {
			return fmt.Errorf("%w; the run has not moved, so correct the output, or tell the user", err)
		}
		return nil
	})
	return reply, err
}

func (s service) complete(ctx context.Context, r graphdef.Request) (any, error) {
	r.Failure = text.Excerpt(r.Failure, 2000)
	return s.change(ctx, r.RunID, func(run *stepper.Run) error {
		if err := s.current(run); err != nil {
			return err
		}
		switch err := s.Advance(s, run, r); {
		case err == nil:
			return nil
		case errors.Is(err, stepper.ErrOutOfOrder):
			return fmt.Errorf("the run is at step %q, not %q; complete that one (%s repeats its instructions), or go back with %s",
				run.Step, text.Excerpt(r.Step, 80), s.Tool(graphdef.Resume), s.Tool(graphdef.Rewind))
		case run.Status != stepper.Running:
			return fmt.Errorf("%w; start another with %s, or restart it from a step with %s", err, s.Tool(graphdef.Start), s.Tool(graphdef.Rewind))
		default:
			return fmt.Errorf("%w; no retry was used, so call %s again with a corrected output, or with a failure", err, s.Tool(graphdef.Complete))
		}
	})
}

func (s service) rewind(ctx context.Context, r graphdef.Request) (any, error) {
	return s.change(ctx, r.RunID, func(run *stepper.Run) error {
		if s.Step(r.Step) != nil && run.Rewind(r.Step) == nil {
			return nil
		}
		trail := run.Trail()
		reached := slices.DeleteFunc(s.StepNames(), func(name string) bool { return !slices.Contains(trail, name) })
		return fmt.Errorf("the run has not reached a step %q; rewind it to one of: %s", text.Excerpt(r.Step, 80), strings.Join(reached, ", "))
	})
}

func (s service) resume(ctx context.Context, r graphdef.Request) (any, error) {
	run, err := s.runs.Get(ctx, r.RunID)
	if err != nil {
		return nil, err
	}
	reply, err := s.view(run)
	if err != nil {
		return nil, err
	}
	reply.Input, reply.Outputs = run.Input, run.Outputs()
	return reply, nil
}

type listing struct {
	Runs       []listed `json:"runs"`
	More       bool     `json:"more,omitempty"`
	Unreadable []string `json:"unreadable,omitempty"`
}

type listed struct {
	RunID   string         `json:"run_id"`
	Status  stepper.Status `json:"status"`
	Step    string         `json:"step"`
	Started time.Time      `json:"started"`
	Updated time.Time      `json:"updated"`
}

func (s service) list(ctx context.Context, r graphdef.Request) (any, error) {
	if !slices.Contains([]stepper.Status{"", stepper.Running, stepper.Completed, stepper.Failed}, r.Status) {
		return nil, errors.New("status is running, completed or failed; leave it out to list every run")
	}
	ids, err := s.runs.IDs(ctx)
	all := listing{Runs: []listed{}}
	for _, id := range ids {
		if all.More = len(all.Runs)+len(all.Unreadable) == maxListed; all.More {
			break
		}
		switch run, err := s.runs.Get(ctx, id); {
		case errors.Is(err, checkpoint.ErrUnknown):
		case err != nil:
			all.Unreadable = append(all.Unreadable, err.Error())
		case r.Status == "" || r.Status == run.Status:
			all.Runs = append(all.Runs, listed{id, run.Status, run.Step, run.Started, run.Updated})
		}
	}
	return all, err
}

func (s service) draw(ctx context.Context, r graphdef.Request) (any, error) {
	var taken []string
	if r.RunID != "" {
		run, err := s.runs.Get(ctx, r.RunID)
		if err != nil {
			return nil, err
		}
		taken = s.BranchesOf(&run.Run)
	}
	return map[string]string{"mermaid": s.Chart(taken).Mermaid()}, nil
}
