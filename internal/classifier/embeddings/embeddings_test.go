package embeddings

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/llm/llmtest"
)

// server records the users' texts that it is sent. Setting swapped puts another model behind the name.
type server struct {
	*httptest.Server
	dir     string
	swapped bool
	got     []string
}

func serve(t *testing.T) *server {
	s := &server{dir: t.TempDir()}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Input []string }
		var data []map[string][]float32
		if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
			t.Error(err)
		}
		for _, input := range request.Input {
			v := llmtest.Vector(input)
			if s.swapped {
				slices.Reverse(v)
			}
			if data = append(data, map[string][]float32{"embedding": v}); input != probeText {
				s.got = append(s.got, input)
			}
		}
		_ = json.NewEncoder(w).Encode(map[string]any{"data": data})
	}))
	t.Cleanup(s.Close)
	return s
}

func (s *server) open(t *testing.T, probe vector.Vector) *Source {
	t.Helper()
	source, err := Open(Options{Spec: llm.Spec{Model: "mini", BaseURL: s.URL, Retries: new(0)}, CacheDir: s.dir, Probe: probe})
	if err != nil {
		t.Fatal(err)
	}
	return source
}

// embed checks the vectors of texts, and which texts the server was sent for them.
func (s *server) embed(t *testing.T, source *Source, texts []string, sent ...string) {
	t.Helper()
	s.got = nil
	vectors, err := source.Embed(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		want := vector.Quantize(llmtest.Vector(text))
		if s.swapped {
			slices.Reverse(want)
		}
		if !slices.Equal(vectors[i], want) {
			t.Errorf("%q got the wrong vector", text)
		}
	}
	if !slices.Equal(s.got, sent) {
		t.Errorf("the server was sent %q, want %q", s.got, sent)
	}
}

func TestEachTextIsSentOnce(t *testing.T) {
	s := serve(t)
	s.embed(t, s.open(t, nil), []string{"b c", "a", "b\r\n c"}, "a", "b c")
	s.embed(t, s.open(t, nil), []string{"d", "a"}, "d")
	s.Close()
	s.embed(t, s.open(t, nil), []string{"a", "d", "b c"})
	if _, err := s.open(t, nil).Embed(t.Context(), []string{"new"}); err == nil {
		t.Error("a text that is not cached got a vector with no server")
	}
}

func TestAnotherModelBehindTheName(t *testing.T) {
	s := serve(t)
	running := s.open(t, nil)
	s.embed(t, running, []string{"a"}, "a")
	probe, _ := running.Probe(t.Context())
	s.swapped, s.got = true, nil
	for _, source := range []*Source{s.open(t, probe), running} {
		if len(s.got) > 0 {
			t.Errorf("%q went to a model that was not checked first", s.got)
		}
		if _, err := source.Embed(t.Context(), []string{"b"}); err == nil || !strings.Contains(err.Error(), "a different model") {
			t.Errorf("got %v", err)
		}
	}
	// With no probe to keep to, the new model is taken, and none of the old one's vectors.
	s.embed(t, s.open(t, nil), []string{"a", "b"}, "a", "b")
	s.swapped = false
	s.embed(t, s.open(t, probe), []string{"a"})
}

func TestDamageCostsOnlyItsRecords(t *testing.T) {
	s := serve(t)
	all := []string{"a", "b", "c"}
	s.embed(t, s.open(t, nil), all, all...)
	paths, _ := filepath.Glob(filepath.Join(s.dir, "*"))
	damage := func(change func([]byte) []byte, lost ...string) {
		t.Helper()
		file, err := os.ReadFile(paths[0])
		if err != nil || os.WriteFile(paths[0], change(file), 0o644) != nil {
			t.Fatal(err)
		}
		s.embed(t, s.open(t, nil), all, lost...)
		s.embed(t, s.open(t, nil), all)
	}
	damage(func(file []byte) []byte { return file[:len(file)-5] }, "c")
	damage(func(file []byte) []byte { file[headerSize+recordSize(64)+20]++; return file }, "a")
	damage(func(file []byte) []byte { return file[:7] }, all...)
}

func TestInput(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2", 9)
	if got := input("my token " + secret); strings.Contains(got, secret) {
		t.Errorf("the secret is sent: %s", got)
	}
	if got, want := input(strings.Repeat("語", 400)), strings.Repeat("語", 333); got != want {
		t.Errorf("a long text is cut to %d bytes, want %d", len(got), len(want))
	}
}

func TestOfflineUsesOnlyTheCache(t *testing.T) {
	s := serve(t)
	s.embed(t, s.open(t, nil), []string{"a"}, "a")
	offline := s.open(t, nil)
	offline.options.Offline = true
	s.embed(t, offline, []string{"a"})
	if _, err := offline.Embed(t.Context(), []string{"b"}); err == nil || s.got != nil {
		t.Errorf("the server was sent %q, and the error is %v", s.got, err)
	}
}

func TestInputEndsBeforeASmallModelsLimit(t *testing.T) {
	for unit, want := range map[string]int{"word word": 999, "{1}": 500, "語": 999} {
		if got := len(input(strings.Repeat(unit, 2000))); got != want {
			t.Errorf("%q repeated is cut at %d bytes, want %d", unit, got, want)
		}
	}
}
