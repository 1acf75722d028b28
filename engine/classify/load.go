package classify

import (
	_ "embed" // for the default model
	"os"
	"sync"

	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/diag"
)

//go:generate go run ../../cmd/evalgate train corpus/*.jsonl corpus/none/*.jsonl --out default.model

//go:embed default.model
var defaultFile []byte

var defaultModel = sync.OnceValue(func() *Model {
	m, err := decode(defaultFile, weights.DecodeTrusted)
	if err != nil {
		panic("the embedded model: " + err.Error())
	}
	return m
})

// Default returns the built-in model for a support and operations inbox. Its
// categories are access_request, billing, bug, feature_request, how_to, outage,
// security and spam, and its urgencies critical, high, normal and low.
func Default() *Model { return defaultModel() }

// Load reads a model that `evalgate train` wrote.
func Load(path string) (*Model, error) {
	at := diag.Place{File: path}
	if info, err := os.Stat(path); err == nil && info.Size() > weights.MaxFileSize {
		return nil, at.Errorf("this file is over the limit of %d MB for a model", weights.MaxFileSize>>20)
	}
	file, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.File(path, err)
	}
	m, err := decode(file, weights.Decode)
	if err != nil {
		return nil, at.Errorf("%w", err)
	}
	return m, nil
}

func decode(file []byte, read func([]byte) (*weights.Weights, error)) (*Model, error) {
	w, err := read(file)
	if err != nil {
		return nil, err
	}
	return &Model{weights: w, version: weights.Digest(file)}, nil
}
