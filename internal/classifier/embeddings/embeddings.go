// Package embeddings gets the vectors of texts from an OpenAI-compatible server, and caches them.
//
// A model's name does not identify it: a server may put another behind the same name. So a
// model is known by its probe, the vector that it gives to one fixed text.
package embeddings

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/text"
)

// Model files and caches hold the vector of this text, so it must not change.
const probeText = "Since Tuesday the invoice page shows error 502, and nobody on our team can reset a password."

const (
	sameModel     = 0.98 // the least cosine between two probes of one model, which hardware and quantization move a little
	maxTokens     = 500
	maxDimensions = 8192
	textsPerSave  = 127 // an interrupted run loses no more than these
)

// PerRequest is how many texts fit in one request, beside the probe.
const PerRequest = 31

// Options says which model to ask, and where its vectors are kept.
type Options struct {
	llm.Spec
	CacheDir string        // "" for no cache
	Probe    vector.Vector // of the model that the vectors must come from; nil for whichever has the name
	Offline  bool          // a text that is not cached is an error
	Progress io.Writer     // where a long wait shows how far it is; may be nil
}

// Source gives the vectors of one model. It is safe for concurrent use.
type Source struct {
	options Options
	client  *llm.Client

	mu       sync.Mutex
	probe    vector.Vector // nil until a model file, a cache or the server has given one
	verified bool          // the server has returned that probe
	cache    *cache
}

// Open reads the cache. It needs no key and no network.
func Open(o Options) (*Source, error) {
	client, err := llm.New(llm.OpenAI, o.Spec, nil)
	if err != nil {
		return nil, err
	}
	s := &Source{options: o, client: client}
	s.cache, err = openCache(o.CacheDir, o.Model, o.Probe)
	if err != nil {
		return nil, err
	}
	s.probe = s.cache.probe
	return s, nil
}

// Model is the name that the server knows the model by.
func (s *Source) Model() string { return s.client.Spec.Model }

// Host is where requests are sent.
func (s *Source) Host() string { return s.client.Host() }

// Concurrency is how many requests may be in flight.
func (s *Source) Concurrency() int { return s.client.Concurrency() }

// Ready reports that there is neither a server's address nor a key for OpenAI.
func (s *Source) Ready() error {
	if err := s.client.Ready(); err != nil {
		return fmt.Errorf("the embeddings model %q needs a server: %w; for a server of your own, set OPENAI_BASE_URL", text.Excerpt(s.Model(), 80), err)
	}
	return nil
}

// Probe asks the server which model has the name now, and returns that model's probe.
// No user's text is sent before this has succeeded, so none goes to a wrong server.
func (s *Source) Probe(ctx context.Context) (vector.Vector, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.verified {
		return s.probe, nil
	}
	got, err := s.request(ctx, nil, s.options.Probe)
	if err != nil {
		return nil, err
	}
	if s.options.Probe == nil && vector.Cosine(got[0], s.probe) < sameModel {
		other, err := openCache(s.options.CacheDir, s.options.Model, got[0])
		if err != nil {
			return nil, err
		}
		s.cache, s.probe = other, other.probe
	}
	s.verified = true
	return s.probe, nil
}

// Embed returns a vector for each text, with secrets masked and only the start of a long
// text read. It calls the server only for texts that are not cached, and once for each.
func (s *Source) Embed(ctx context.Context, texts []string) ([]vector.Vector, error) {
	inputs := make([]string, len(texts))
	for i, t := range texts {
		inputs[i] = input(t)
	}
	vectors, missing := s.lookUp(inputs)
	if len(missing) == 0 {
		return vectors, nil
	}
	probe, err := s.Probe(ctx)
	if err != nil {
		return nil, err
	}
	vectors, missing = s.lookUp(inputs) // the probe may have chosen another cache
	bar := progress.StartLogged(s.options.Progress, "embedding", len(missing))
	defer bar.Stop()
	fetched := make(map[string]vector.Vector, len(missing))
	for some := range slices.Chunk(missing, textsPerSave) {
		got, err := s.request(ctx, some, probe)
		if err == nil {
			err = s.save(some, got[1:])
		}
		if err != nil {
			return nil, err
		}
		for i, in := range some {
			fetched[in] = got[1+i]
		}
		bar.Add(len(some))
	}
	for i, v := range vectors {
		if v == nil {
			vectors[i] = fetched[inputs[i]]
		}
	}
	return vectors, nil
}

// input is what the server is sent for a text. Small models take 512 tokens and some servers refuse
// more, so it ends where a pessimistic count of tokens does: logs and code take one for nearly every byte.
func input(t string) string {
	t = strings.ToValidUTF8(text.OneLine(mask.Text(t)), "")
	halfTokens, inWord := 0, false
	for i, r := range t {
		lower := 'a' <= r && r <= 'z'
		if lower && inWord {
			halfTokens++
		} else if r != ' ' {
			halfTokens += max(2, utf8.RuneLen(r))
		}
		if inWord = lower || 'A' <= r && r <= 'Z'; halfTokens > 2*maxTokens {
			return t[:i]
		}
	}
	return t
}

// lookUp returns the cached vectors, with nil for the others, and those others' inputs, each once.
func (s *Source) lookUp(inputs []string) (vectors []vector.Vector, missing []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	vectors = make([]vector.Vector, len(inputs))
	for i, in := range inputs {
		if vectors[i] = s.cache.get(in); vectors[i] == nil {
			missing = append(missing, in)
		}
	}
	slices.Sort(missing)
	return vectors, slices.Compact(missing)
}

func (s *Source) save(inputs []string, vectors []vector.Vector) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.cache.add(inputs, vectors)
}

// request returns the probe and then the inputs' vectors. The probe goes with
// every request, since the model can change under a process that runs for days.
func (s *Source) request(ctx context.Context, inputs []string, want vector.Vector) ([]vector.Vector, error) {
	name := text.Excerpt(s.options.Model, 80)
	if s.options.Offline {
		return nil, fmt.Errorf("the vectors of %q are not cached, and this command calls no server; run `evalgate run` on these cases first", name)
	}
	if err := s.Ready(); err != nil {
		return nil, err
	}
	raw, _, err := s.client.Embed(ctx, append([]string{probeText}, inputs...))
	if err != nil {
		return nil, fmt.Errorf("cannot get vectors from the embeddings model %q: %w", name, err)
	}
	vectors := make([]vector.Vector, len(raw))
	for i, values := range raw {
		vectors[i] = vector.Quantize(values)
	}
	switch probe := vectors[0]; {
	case len(probe) > maxDimensions:
		return nil, fmt.Errorf("%q gives vectors of %d dimensions, and the limit is %d; choose a smaller model", name, len(probe), maxDimensions)
	case vector.Dot(probe, probe) == 0:
		return nil, fmt.Errorf("%s returned a vector of zeros; check that %q is an embeddings model", s.client.Host(), name)
	case want != nil && vector.Cosine(probe, want) < sameModel:
		return nil, fmt.Errorf("%s now serves a different model under the name %q, whose vectors do not match the earlier ones; "+
			"serve the earlier model, or run `evalgate train` again", s.client.Host(), name)
	}
	return vectors, nil
}
