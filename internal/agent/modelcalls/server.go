// Package modelcalls records an agent's calls to a model, and replays them.
//
// A Server listens on loopback. Each process of the agent gets a Session, whose address it finds in
// the SDKs' base-URL variables. A process runs one trial at a time, so every request belongs to
// the trial and turn that its Session is in.
package modelcalls

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Mode says which requests go to the provider.
type Mode int

// The modes.
const (
	Replay    Mode = iota // none
	Record                // those that have no recording
	RecordAll             // all
)

// Plan says what a run may do to the recordings. The zero value only replays.
type Plan struct {
	Mode  Mode
	Prune bool // drop what a finished trial did not use; see also Server.RemoveUnused
}

const maxRequest = 32 << 20

// Options describe a Server.
type Options struct {
	Dir    string           // the recordings
	Ignore []*regexp.Regexp // text that may differ between a request and its recording
	Plan
	// Abort is called with an error that must end the run: a *Miss, a refused key, a file that cannot be written.
	Abort func(error)
}

// Server answers model calls from a folder of recordings.
type Server struct {
	Options
	http      *http.Server
	address   string
	providers map[string]*provider
	shared    sharedCalls

	sessions                   sync.Map // by token
	visited                    sync.Map // the file of each trial that began
	incomplete, expected       atomic.Bool
	requests, recorded, pruned atomic.Int64
}

// Start listens on a free port of 127.0.0.1. The caller must Close the server.
func Start(o Options) (*Server, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("cannot start the server for `model_calls`: %w", err)
	}
	s := &Server{Options: o, address: "http://" + listener.Addr().String(), providers: providersFromEnv()}
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve), ReadHeaderTimeout: time.Minute}
	go func() { _ = s.http.Serve(listener) }() // it ends with Close
	return s, nil
}

// Close drops the requests in flight, and waits for any recording that is being written.
func (s *Server) Close() {
	_ = s.http.Close()
	s.sessions.Range(func(_, session any) bool {
		session.(*Session).Close()
		return true
	})
}

// Counts are the requests that were answered so far, and how many of them were newly recorded.
func (s *Server) Counts() (requests, recorded int) {
	return int(s.requests.Load()), int(s.recorded.Load())
}

// ExpectedCalls reports whether the trials that began should have called the model:
// they have recordings, or there are none at all to say otherwise.
func (s *Server) ExpectedCalls() bool {
	all, _ := names(s.Dir) // a folder that cannot be read has none
	return s.expected.Load() || len(all) == 0
}

// NewSession makes the address for one process. It holds a random token, which keeps other local users out.
// A nil Server gives a nil Session.
func (s *Server) NewSession() *Session {
	if s == nil {
		return nil
	}
	session := &Session{server: s, token: rand.Text(), matcher: matcher{ignore: s.Ignore}}
	s.sessions.Store(session.token, session)
	return session
}

// serve takes /TOKEN/PROVIDER[/v1]/PATH. SDKs disagree on whether Anthropic's base URL includes /v1.
func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	token, rest, _ := strings.Cut(strings.TrimPrefix(path.Clean(r.URL.Path), "/"), "/")
	name, rest, _ := strings.Cut(rest, "/")
	session, known := s.sessions.Load(token)
	if !known || s.providers[name] == nil {
		refuse(w, http.StatusNotFound, errors.New("unknown address; use OPENAI_BASE_URL or ANTHROPIC_BASE_URL as it is"))
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequest))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); err != nil && !tooLarge {
		return // the agent has gone
	}
	in := &incoming{Request: r, provider: s.providers[name], path: strings.TrimPrefix(rest, "v1/"), body: body}
	var answer *call
	if err != nil {
		err = fmt.Errorf("a request to %s is over the limit of %d MiB; send less", in.endpoint(), maxRequest>>20)
	} else {
		answer, err = session.(*Session).answer(in)
	}
	if failure, ok := errors.AsType[*providerError](err); ok {
		failure.write(w)
	} else if err != nil {
		if !errors.Is(err, errNoTrial) {
			s.Abort(err)
		}
		refuse(w, http.StatusBadRequest, err)
	} else {
		s.requests.Add(1)
		answer.write(w)
	}
}

// refuse answers in a form that both providers' SDKs show.
func refuse(w http.ResponseWriter, status int, err error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	first, _, _ := strings.Cut(err.Error(), "\n")
	_, _ = w.Write(encode(object{"type": "error", "error": object{"type": "invalid_request_error", "message": "evalgate: " + first}}))
}
