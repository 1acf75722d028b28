// Package llmtest is a loopback server that speaks OpenAI's Chat Completions
// and Anthropic's Messages API as their documentation describes them.
package llmtest

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
)

// Request is what a client asked.
type Request struct {
	Provider     string // "openai" or "anthropic"
	Key          string
	Model        string
	System, Text string
	Labels       []string // the schema's categories
	Urgencies    []string
	Input        []string // the texts to embed
	Attempt      int      // how often this text has been asked about, from 1
	Body         []byte
}

// Reply is what to answer. Each reply counts 1,000 input tokens, 400 of them cached, and 50 of output.
type Reply struct {
	Category   string
	Urgency    string  // default "normal"; sent only if asked for
	Confidence float64 // default 0.9
	Content    string  // the model's whole text, in place of the above

	Refuse, CutOff, NoUsage bool
	Hang                    bool // until the client gives up

	Status        int // an error in the provider's form
	Code, Message string
	RetryAfter    string
}

// Server answers both APIs.
type Server struct {
	URL string // base_url for either provider

	server *httptest.Server
	answer func(Request) Reply

	mu             sync.Mutex
	requests       []Request
	attempts       map[string]int
	inFlight, peak int
}

// Start serves until Close. With a nil answer it replies with Scripted.
func Start(answer func(Request) Reply) *Server {
	s := &Server{answer: answer, attempts: map[string]int{}}
	if answer == nil {
		s.answer = Scripted
	}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.handle(openAI))
	mux.HandleFunc("POST /v1/messages", s.handle(anthropic))
	mux.HandleFunc("POST /v1/embeddings", s.handle(embeddings))
	s.server = httptest.NewServer(mux)
	s.URL = s.server.URL + "/v1"
	return s
}

// Close stops the server.
func (s *Server) Close() { s.server.Close() }

// Isolate points both providers at the server and clears their keys, given t.Setenv or a script's Setenv.
func (s *Server) Isolate(setenv func(name, value string)) {
	for _, provider := range []string{"OPENAI", "ANTHROPIC"} {
		setenv(provider+"_BASE_URL", s.URL)
		setenv(provider+"_API_KEY", "")
	}
}

// Requests lists the valid requests so far.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Peak is the most requests that were in flight at once.
func (s *Server) Peak() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.peak
}

// Scripted answers with the first category and urgency that the text names, else the first category.
// These marks in a text change the reply: !refuse, !cutoff, !unknown (label), !unsure, !hang,
// !busy (429 once), !down (503), !denied (401) and !quota.
func Scripted(r Request) Reply {
	said := strings.ToLower(r.Text)
	has := func(word string) bool { return strings.Contains(said, strings.ToLower(word)) }
	reply := Reply{Refuse: has("!refuse"), CutOff: has("!cutoff"), Hang: has("!hang")}
	if len(r.Labels) > 0 {
		reply.Category = r.Labels[max(0, slices.IndexFunc(r.Labels, has))]
	}
	if i := slices.IndexFunc(r.Urgencies, has); i >= 0 {
		reply.Urgency = r.Urgencies[i]
	}
	if has("!unsure") {
		reply.Confidence = 0.3
	}
	switch {
	case has("!unknown"):
		reply.Category = "no_such_label"
	case has("!busy") && r.Attempt == 1:
		return Reply{Status: http.StatusTooManyRequests, RetryAfter: "0", Code: "rate_limit_exceeded", Message: "Rate limit reached."}
	case has("!down"):
		return Reply{Status: http.StatusServiceUnavailable, Message: "Overloaded."}
	case has("!denied"):
		return Reply{Status: http.StatusUnauthorized, Code: "invalid_api_key", Message: "Incorrect API key provided: " + r.Key}
	case has("!quota"):
		code := map[string]string{"openai": "insufficient_quota", "anthropic": "enforced_spend_limit_reached"}[r.Provider]
		return Reply{Status: http.StatusTooManyRequests, Code: code, Message: "The quota is used up."}
	}
	return reply
}

func (s *Server) handle(d dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request, fault := d.read(r.Header, body)
		reply := Reply{Status: http.StatusBadRequest, Message: fault}
		if fault == "" {
			request.Body = body
			s.arrive(&request)
			if reply = s.answer(request); reply.Hang {
				<-r.Context().Done()
			}
			s.leave()
		}
		w.Header().Set("Content-Type", "application/json")
		if reply.RetryAfter != "" {
			w.Header().Set("Retry-After", reply.RetryAfter)
		}
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		_ = json.NewEncoder(w).Encode(d.write(request, reply)) // the client may be gone
	}
}

func (s *Server) arrive(r *Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.attempts[r.Text]++
	r.Attempt = s.attempts[r.Text]
	s.requests, s.inFlight = append(s.requests, *r), s.inFlight+1
	s.peak = max(s.peak, s.inFlight)
}

func (s *Server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
}
