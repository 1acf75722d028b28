package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/alecthomas/kong"

	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage"
	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/state"
)

const defaultState = ".evalgate"

// engineFlags choose the live engine. A command embeds them, and calls decider and actor.
type engineFlags struct {
	deciderFlags  `embed:""`
	deliveryFlags `embed:""`
	liveFlag      `embed:""`

	Window time.Duration `default:"24h" env:"ORCH_WINDOW" help:"Copies of an item within this time of each other share one action."`
}

// actor opens the state, which it creates if need be. The caller closes its Store.
func (f *engineFlags) actor(ctx context.Context) (*triage.Actor, error) {
	if f.Window <= 0 {
		return nil, errors.New("--window must be above 0, such as 30m or 24h")
	}
	actor, err := f.open(ctx, bool(f.Live))
	if err == nil {
		actor.Window = f.Window
	}
	return actor, err
}

type liveFlag struct {
	Live onOff `env:"ORCH_LIVE" negatable:"" help:"Take the actions. Otherwise this is a dry run."`
}

// onOff is a switch that an empty variable leaves off, as a workflow's unset input does.
type onOff bool

func (*onOff) IsBool() bool { return true }

func (o *onOff) Decode(ctx *kong.DecodeContext) (err error) {
	on := true
	if ctx.Scan.Peek().Type == kong.FlagValueToken {
		on, err = text.Bool(ctx.Scan.Pop().String())
	}
	*o = onOff(on)
	return err
}

// deliveryFlags are what a process needs to deliver actions.
type deliveryFlags struct {
	stateFlag `embed:""`

	Destinations string `env:"ORCH_DESTINATIONS" placeholder:"FILE" help:"Where each action goes (default: outbox.jsonl in the state's folder)."`

	forWorkers bool // this process only records, so it needs no secrets
}

// routes loads the destinations, and touches nothing.
func (f *deliveryFlags) routes() (*act.Routes, error) {
	return act.Load(f.Destinations, filepath.Join(f.folder(), "outbox.jsonl"))
}

func (f *deliveryFlags) open(ctx context.Context, live bool) (*triage.Actor, error) {
	routes, err := f.routes()
	if err == nil && live && !f.forWorkers {
		err = routes.Ready()
	}
	if err != nil {
		return nil, err
	}
	store, err := state.Open(ctx, f.location())
	if err != nil {
		return nil, err
	}
	return &triage.Actor{Store: store, Routes: routes, Live: live, Queue: f.forWorkers}, nil
}

type stateFlag struct {
	State string `env:"ORCH_STATE" placeholder:"DIR|URL" help:"A folder, or a postgres:// URL (default: .evalgate)."`
}

func (f *stateFlag) location() string { return cmp.Or(f.State, defaultState) }

// folder is where files go, even if the state is a database.
func (f *stateFlag) folder() string {
	if state.IsURL(f.location()) {
		return defaultState
	}
	return f.location()
}

// mustExist keeps a mistyped folder from passing for a state in which nothing has failed.
func (f *stateFlag) mustExist() error {
	if !state.Exists(f.location()) {
		return fmt.Errorf("%s: no triage state is here; give the --state that 'evalgate triage' was run with", f.location())
	}
	return nil
}

func (f *stateFlag) existing(ctx context.Context) (*state.Store, error) {
	if err := f.mustExist(); err != nil {
		return nil, err
	}
	return state.Open(ctx, f.location())
}
