package modelcalls

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Session attributes the requests of one process to a trial and a turn. A nil Session does nothing.
type Session struct {
	server *Server
	token  string

	mu      sync.Mutex
	matcher matcher
	trial   *trial // nil between trials
}

// trial is one scenario's trial in progress.
type trial struct {
	recording
	path      string
	turn      int
	unused    []*call
	exchanges []Exchange
	failures  map[key]error // requests whose last attempt the provider did not answer
	changed   bool
}

var errNoTrial = errors.New("no turn is in progress; finish every model call before printing the answer")

// Env is what to add to the environment of the process.
func (s *Session) Env() []string {
	if s == nil {
		return nil
	}
	bypass := strings.TrimPrefix(cmp.Or(os.Getenv("no_proxy"), os.Getenv("NO_PROXY"))+",127.0.0.1", ",")
	if bypass == "*,127.0.0.1" {
		bypass = "*"
	}
	// The Agents SDK sends traces to OpenAI whatever the base URL.
	env := []string{"NO_PROXY=" + bypass, "no_proxy=" + bypass, "OPENAI_AGENTS_DISABLE_TRACING=1"}
	for _, p := range s.server.providers {
		env = append(env, p.env(s.server.address+"/"+s.token)...)
	}
	return env
}

// Begin starts a trial, numbered from 1, and loads its recording.
func (s *Session) Begin(scenario string, number int) error {
	if s == nil {
		return nil
	}
	t := &trial{recording: recording{Scenario: scenario, Trial: number}, turn: 1, failures: map[key]error{}}
	t.path = filepath.Join(s.server.Dir, FileName(scenario, number))
	s.server.visited.Store(t.path, true)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.server.Mode != RecordAll {
		stored, err := load(t.path)
		if err != nil {
			return err
		}
		for _, c := range stored {
			s.server.expected.Store(true)
			c.key = s.matcher.key(c)
		}
		t.unused = stored
	}
	s.trial = t
	return nil
}

// Turn says which turn, from 1, the next requests belong to.
func (s *Session) Turn(number int) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.trial.turn = number
}

// End finishes the trial and returns its traffic. finished says that the agent answered every turn.
// An error means that the provider failed a request, so that the agent's answer says nothing about the agent.
func (s *Session) End(finished bool) ([]Exchange, error) {
	if s == nil {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.trial
	if s.trial = nil; t == nil {
		return nil, nil
	}
	failure := cmp.Or(slices.SortedFunc(maps.Values(t.failures), func(a, b error) int { return strings.Compare(a.Error(), b.Error()) })...)
	switch {
	case !finished || failure != nil:
		s.server.incomplete.Store(true)
	case s.server.Prune && t.Calls == nil:
		s.server.visited.Delete(t.path)
	case s.server.Prune && len(t.unused) > 0:
		s.server.pruned.Add(int64(len(t.unused)))
		t.unused, t.changed = nil, true
	}
	if t.changed {
		if err := t.save(); err != nil {
			s.server.Abort(err)
		}
	}
	if !t.recordedNow() {
		// Parallel requests arrive in any order. The recorded order makes every replay the same.
		slices.SortStableFunc(t.exchanges, func(a, b Exchange) int { return cmp.Or(a.Turn-b.Turn, a.call.position-b.call.position) })
	}
	return t.exchanges, failure
}

// Close ends the session; its address stops working.
func (s *Session) Close() {
	if s != nil {
		s.server.sessions.Delete(s.token)
		_, _ = s.End(false)
	}
}

func (s *Session) answer(in *incoming) (*call, error) {
	asked, err := in.parse()
	if err != nil {
		return nil, err
	}
	t, found, err := s.find(in, asked)
	if found != nil || err != nil {
		return found, err
	}
	err = in.forward(asked)

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.trial != t {
		return nil, errNoTrial
	}
	if err != nil {
		t.failures[asked.key] = err
		return nil, err
	}
	delete(t.failures, asked.key)
	s.server.recorded.Add(1)
	if in.isShared() {
		asked, err = s.server.shared.add(s.server.Dir, asked)
		t.use(in, asked)
		return asked, err
	}
	// It is saved before the agent sees it, so that an interrupted run keeps what it paid for.
	asked.Turn, t.changed = t.turn, true
	t.use(in, asked)
	return asked, t.save()
}

// find returns the recorded answer. With neither an answer nor an error, the provider must be asked.
func (s *Session) find(in *incoming, asked *call) (t *trial, found *call, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if t = s.trial; t == nil {
		return nil, nil, errNoTrial
	}
	asked.key = s.matcher.key(asked)
	candidates := t.unused
	if in.isShared() {
		if found, candidates, err = s.server.shared.find(s.server, asked); err != nil {
			return nil, nil, err
		}
	} else if i := slices.IndexFunc(t.unused, func(c *call) bool { return c.key == asked.key && !c.edited() }); i >= 0 {
		found = t.unused[i]
		t.unused = slices.Delete(t.unused, i, i+1) // the same request again gets the next answer
	}
	if found != nil {
		t.use(in, found)
	} else if s.server.Mode == Replay {
		err = s.matcher.miss(t, asked, candidates)
	}
	return t, found, err
}

func (t *trial) use(in *incoming, c *call) {
	if !in.isShared() {
		t.Calls = append(t.Calls, c)
	}
	t.exchanges = append(t.exchanges, Exchange{Turn: t.turn, request: in.body, call: c})
}

func (t *trial) recordedNow() bool {
	return slices.ContainsFunc(t.Calls, func(c *call) bool { return c.position == 0 })
}

func (t *trial) save() error {
	r := t.recording
	r.Calls = slices.Concat(t.Calls, t.unused)
	return r.save(t.path)
}
