package graph

import (
	"context"

	"github.com/evalgate/evalgate/internal/agent/checkpoint"
)

// Store keeps runs, each as one JSON document under its graph's name and its
// id. Both hold only letters, digits, - and _. It must be safe for concurrent use.
type Store interface {
	// Read returns a run, or nil if there is none.
	Read(ctx context.Context, graph, id string) ([]byte, error)

	// Update replaces a run by what change makes of it, with no other Update of
	// that run in between. old is nil for a new run. If change fails, Update
	// stores nothing and returns that error.
	Update(ctx context.Context, graph, id string, change func(old []byte) ([]byte, error)) error

	// List returns the ids of a graph's runs, in any order.
	List(ctx context.Context, graph string) ([]string, error)
}

// Dir returns a Store in a folder, which several processes may share.
func Dir(path string) Store { return checkpoint.Dir(path) }
