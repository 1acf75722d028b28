package embeddings

import (
	"github.com/evalgate/evalgate/engine/classify"
)

// For opens the source of the vectors that a trained model needs, or returns nil if it needs none.
// The model sets o.Model and o.Probe.
func For(m *classify.Model, o Options) (*Source, error) {
	if o.Model, o.Probe = m.Embeddings(); o.Model == "" {
		return nil, nil
	}
	return Open(o)
}
