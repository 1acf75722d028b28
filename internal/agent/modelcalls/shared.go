package modelcalls

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/diag"
)

const sharedFolder = "shared"

// sharedCalls are requests that always get the same answer, such as embeddings, stored one to a file.
// They belong to no trial, because an agent may make them at start-up or remember them between trials.
type sharedCalls struct {
	mu    sync.Mutex
	all   []*call
	byKey map[key]*call
}

func sharedPath(dir string, c *call) string {
	return filepath.Join(dir, sharedFolder, fmt.Sprintf("%.8x.json", sha256.Sum256(append([]byte(c.Endpoint), encode(c.Request)...))))
}

func (s *sharedCalls) find(server *Server, asked *call) (found *call, all []*call, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byKey == nil {
		if s.byKey = map[key]*call{}; server.Mode != RecordAll {
			err = s.load(server.Dir, &matcher{ignore: server.Ignore})
		}
	}
	if found = s.byKey[asked.key]; found != nil {
		server.visited.Store(found.path, true)
	} else {
		server.visited.Store(sharedPath(server.Dir, asked), true)
	}
	return found, s.all, err
}

func (s *sharedCalls) load(dir string, m *matcher) error {
	paths, err := jsonFiles(filepath.Join(dir, sharedFolder))
	for _, path := range paths {
		calls, err := load(path)
		if err != nil {
			return err
		}
		for _, c := range calls {
			c.key, c.path, c.position = m.key(c), path, 0
			if s.all = append(s.all, c); !c.edited() {
				s.byKey[c.key] = c
			}
		}
	}
	return err
}

// add returns the answer to use, which is another's if two processes asked at once.
func (s *sharedCalls) add(dir string, c *call) (*call, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if first := s.byKey[c.key]; first != nil {
		return first, nil
	}
	s.byKey[c.key], c.path = c, sharedPath(dir, c)
	return c, recording{Calls: []*call{c}}.save(c.path)
}

func jsonFiles(dir string) (paths []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.File(dir, err)
	}
	for _, entry := range entries {
		if entry.Type().IsRegular() && strings.HasSuffix(entry.Name(), ".json") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}

// RemoveUnused deletes the recordings that no trial used, and counts all pruned calls. Call it only after every trial has run.
// It leaves other files alone, and the shared calls too if a trial stopped early.
func (s *Server) RemoveUnused() (removed int, err error) {
	removed = int(s.pruned.Load())
	paths, err := jsonFiles(s.Dir)
	if err == nil && !s.incomplete.Load() {
		var shared []string
		shared, err = jsonFiles(filepath.Join(s.Dir, sharedFolder))
		paths = append(paths, shared...)
	}
	for _, path := range paths {
		if _, used := s.visited.Load(path); used {
			continue
		}
		if calls, unreadable := load(path); unreadable == nil {
			if err := os.Remove(path); err != nil {
				return removed, diag.File(path, err)
			}
			removed += len(calls)
		}
	}
	return removed, err
}
