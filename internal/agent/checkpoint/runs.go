package checkpoint

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/agent/stepper"
)

const (
	version = 1
	maxSize = 32 << 20
)

// ErrUnknown means that there is no run with the id.
var ErrUnknown = errors.New("there is no such run")

// Saved is a run as it is stored.
type Saved struct {
	Version int       `json:"evalgate_run"`
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Updated time.Time `json:"updated"`
	stepper.Run
}

// Runs are the runs of one graph.
type Runs struct {
	Store Store
	Graph string
}

// New gives a run its id, which sorts by time. It is stored by Add.
func New(run *stepper.Run) *Saved {
	now := time.Now().UTC()
	stamp := strings.Replace(now.Format("20060102-150405.000"), ".", "", 1)
	return &Saved{version, stamp + "-" + strings.ToLower(rand.Text()[:8]), now, now, *run}
}

// Add stores a new run.
func (r Runs) Add(ctx context.Context, run *Saved) error {
	return r.Store.Update(ctx, r.Graph, run.ID, func([]byte) ([]byte, error) { return encode(run) })
}

// Get returns a run.
func (r Runs) Get(ctx context.Context, id string) (*Saved, error) {
	// An agent gives the id, and a store may make a path of it.
	if id == "" || len(id) > 64 || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return nil, ErrUnknown
	}
	data, err := r.Store.Read(ctx, r.Graph, id)
	if err != nil {
		return nil, err
	}
	return decode(id, data)
}

// Change applies move to a run, with nobody else in between. An error leaves the run as it was.
func (r Runs) Change(ctx context.Context, id string, move func(*Saved) error) error {
	if _, err := r.Get(ctx, id); err != nil {
		return err
	}
	return r.Store.Update(ctx, r.Graph, id, func(old []byte) ([]byte, error) {
		run, err := decode(id, old)
		if err != nil {
			return nil, err
		}
		run.Updated = time.Now().UTC()
		if err := move(run); err != nil {
			return nil, err
		}
		return encode(run)
	})
}

// IDs lists the runs, newest first.
func (r Runs) IDs(ctx context.Context) ([]string, error) {
	ids, err := r.Store.List(ctx, r.Graph)
	slices.Sort(ids)
	slices.Reverse(ids)
	return ids, err
}

func encode(run *Saved) ([]byte, error) {
	data, err := json.Marshal(run)
	if len(data) > maxSize {
		return nil, fmt.Errorf("the run's outputs are over the limit of %d MiB; report less, or rewind the run", maxSize>>20)
	}
	return append(data, '\n'), err
}

func decode(id string, data []byte) (*Saved, error) {
	if data == nil {
		return nil, ErrUnknown
	}
	var run Saved
	err := json.Unmarshal(data, &run)
	switch {
	case run.Version > version:
		return nil, fmt.Errorf("run %s was saved in format %d, and this evalgate reads up to %d; upgrade it", id, run.Version, version)
	case err != nil, run.Version < 1, run.Step == "", !slices.Contains([]stepper.Status{stepper.Running, stepper.Completed, stepper.Failed}, run.Status):
		return nil, fmt.Errorf("the saved run %s is damaged; start a new one", id)
	}
	return &run, nil
}
