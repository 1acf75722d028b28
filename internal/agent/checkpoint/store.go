// Package checkpoint keeps the runs of graphs, so that they outlive the server.
package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/diag"
)

// Store holds one document for each run. The public graph.Store states the contract.
type Store interface {
	Read(ctx context.Context, graph, id string) ([]byte, error)
	Update(ctx context.Context, graph, id string, change func(old []byte) ([]byte, error)) error
	List(ctx context.Context, graph string) ([]string, error)
}

// Dir is a Store in a folder, which several processes may share.
type Dir string

func (d Dir) path(graph, id string) string { return filepath.Join(string(d), graph, id+".json") }

// Read implements Store.
func (d Dir) Read(ctx context.Context, graph, id string) (data []byte, err error) {
	if _, err := os.Stat(d.path(graph, id)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	// Windows cannot replace a file that is being read.
	err = d.locked(ctx, graph, id, func(old []byte) error { data = old; return nil })
	return data, err
}

// Update implements Store.
func (d Dir) Update(ctx context.Context, graph, id string, change func([]byte) ([]byte, error)) error {
	if err := os.MkdirAll(filepath.Join(string(d), graph), 0o700); err != nil {
		return diag.File(string(d), err)
	}
	return d.locked(ctx, graph, id, func(old []byte) error {
		changed, err := change(old)
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(d.path(graph, id), changed)
	})
}

func (d Dir) locked(ctx context.Context, graph, id string, use func(old []byte) error) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(string(d), graph, "."+id+".lock"))
	if _, err := lock.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return diag.Place{File: d.path(graph, id)}.Errorf("cannot lock the run: %w", err)
	}
	defer lock.Close()
	old, err := os.ReadFile(d.path(graph, id))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return diag.File(d.path(graph, id), err)
	}
	return use(old)
}

// List implements Store.
func (d Dir) List(_ context.Context, graph string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(string(d), graph))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.File(string(d), err)
	}
	var ids []string
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

// Memory is a Store that lasts as long as the process. The zero value is empty.
type Memory struct {
	mu     sync.Mutex
	graphs map[string]map[string][]byte
}

// Read implements Store.
func (m *Memory) Read(_ context.Context, graph, id string) ([]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.graphs[graph][id], nil
}

// Update implements Store.
func (m *Memory) Update(_ context.Context, graph, id string, change func([]byte) ([]byte, error)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	changed, err := change(m.graphs[graph][id])
	if err != nil {
		return err
	}
	if m.graphs == nil {
		m.graphs = map[string]map[string][]byte{}
	}
	if m.graphs[graph] == nil {
		m.graphs[graph] = map[string][]byte{}
	}
	m.graphs[graph][id] = changed
	return nil
}

// List implements Store.
func (m *Memory) List(_ context.Context, graph string) ([]string, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Collect(maps.Keys(m.graphs[graph])), nil
}
