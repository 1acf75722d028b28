package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/evalgate/evalgate/internal/llm/llmtest"
	"github.com/evalgate/evalgate/internal/scripttest"
)

// These scripts have an embeddings server at $SERVER. `server swap` puts another model behind its
// name, `server stop` ends it, and `server sent` prints the texts that it got since that was last used.
func TestTrain(t *testing.T) {
	params := scripttest.Params(t, "train")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		s := &embeddingsServer{}
		s.Server = httptest.NewServer(s)
		env.Defer(s.Close)
		env.Setenv("SERVER", s.URL)
		env.Values["server"] = s
		return setup(env)
	}
	params.Cmds["server"] = func(ts *testscript.TestScript, _ bool, args []string) {
		s := ts.Value("server").(*embeddingsServer)
		s.mu.Lock()
		defer s.mu.Unlock()
		switch args[0] {
		case "swap":
			s.swapped = !s.swapped
		case "stop":
			s.Close()
		default:
			fmt.Fprint(ts.Stdout(), strings.Join(s.sent, "\n"))
			s.sent = nil
		}
	}
	testscript.Run(t, params)
}

// synonyms is what the server knows, and a model of words cannot.
var synonyms = strings.NewReplacer("pear", "apple", "plum", "apple", "fig", "apple", "lime", "apple", "melon", "apple", "birne", "apple",
	"saw", "hammer", "drill", "hammer", "chisel", "hammer", "wrench", "hammer", "axe", "hammer", "zange", "hammer")

type embeddingsServer struct {
	*httptest.Server
	mu      sync.Mutex
	swapped bool
	sent    []string
}

func (s *embeddingsServer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var request struct{ Input []string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	var data []map[string][]float32
	for _, input := range request.Input {
		v := llmtest.Vector(synonyms.Replace(strings.ToLower(input)))
		if s.swapped {
			slices.Reverse(v)
		}
		data = append(data, map[string][]float32{"embedding": v})
	}
	s.sent = append(s.sent, request.Input...)
	_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
}
