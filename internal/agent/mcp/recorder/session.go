package recorder

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// NewRun returns a run id that sorts by time.
func NewRun() string {
	return time.Now().UTC().Format("20060102T150405") + "-" + strings.ToLower(rand.Text()[:8])
}

// member is a recorder. It is known to the others by a file, named after its
// fields, on which it holds a lock: the lock goes when the process does.
type member struct {
	parent, file, task, server, run string
	live                            bool
}

// Join sets s.Run, unless it is set, to the run of the current agent session. That is
// the run of a live recorder with the same parent process, or else the same file. If that
// run already has this server or another task, a second session has begun and gets a new run.
// Other recorders can join this one until leave is called. file may be "".
func (s *Source) Join(file string, server []string) (leave func()) {
	if s.Run != "" {
		return func() {}
	}
	self := member{parent: strconv.Itoa(os.Getppid()), server: digest(server...)}
	if s.Task != "" {
		self.task = digest(s.Task)
	}
	if absolute, err := filepath.Abs(file); file != "" && err == nil {
		self.file = digest(absolute)
	}
	s.Run, leave = self.join(filepath.Join(os.TempDir(), fmt.Sprintf("evalgate-sessions-%d", os.Getuid())))
	return leave
}

// join falls back on a run of its own where dir cannot be used.
func (m member) join(dir string) (run string, leave func()) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	_ = os.Mkdir(dir, 0o700)
	turn := flock.New(filepath.Join(dir, "lock"))
	if locked, _ := turn.TryLockContext(ctx, time.Millisecond); !locked {
		return NewRun(), func() {}
	}
	defer turn.Close()

	m.run = m.choose(members(dir))
	presence := flock.New(m.path(dir))
	_, _ = presence.TryLock()
	return m.run, func() { _ = presence.Close() }
}

func (m member) choose(others []member) string {
	taken := map[string]bool{}
	for _, other := range others {
		taken[other.run] = taken[other.run] || other.server == m.server || m.task != "" && other.task != "" && other.task != m.task
	}
	var byParent, byFile string
	for _, other := range others {
		switch {
		case taken[other.run], !other.live:
		case other.parent == m.parent:
			byParent = max(byParent, other.run)
		case other.file == m.file && m.file != "":
			byFile = max(byFile, other.run)
		}
	}
	switch {
	case byParent != "":
		return byParent
	case byFile != "":
		return byFile
	}
	return NewRun()
}

// members lists the recorders of runs in progress, and removes the files of finished runs.
func members(dir string) []member {
	entries, _ := os.ReadDir(dir)
	var all []member
	running := map[string]bool{}
	for _, entry := range entries {
		if f := strings.Split(entry.Name(), "_"); len(f) == 5 && entry.Type().IsRegular() {
			presence := flock.New(filepath.Join(dir, entry.Name()))
			free, err := presence.TryLock()
			presence.Close()
			m := member{f[0], f[1], f[2], f[3], f[4], !free && err == nil}
			all, running[m.run] = append(all, m), running[m.run] || m.live
		}
	}
	return slices.DeleteFunc(all, func(m member) bool {
		if !running[m.run] {
			os.Remove(m.path(dir))
		}
		return !running[m.run]
	})
}

func (m member) path(dir string) string {
	return filepath.Join(dir, strings.Join([]string{m.parent, m.file, m.task, m.server, m.run}, "_"))
}

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:8])
}
