package similar

import (
	"context"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/vector"
)

// Some models give a cosine of 0.7 to any two texts, and others 0. These two tell which.
var unrelated = []string{"The soup needs more salt.", "Our train was cancelled on Friday."}

// Embed returns the signatures of reports, with their vectors.
func Embed(ctx context.Context, source *embeddings.Source, texts []string) ([]Signature, error) {
	vectors, err := source.Embed(ctx, slices.Concat(unrelated, texts))
	if err != nil {
		return nil, err
	}
	floor := min(max(vector.Cosine(vectors[0], vectors[1]), 0), 0.99)
	signatures := make([]Signature, len(texts))
	for i, text := range texts {
		signatures[i] = Signature{Of(text).Terms, vectors[len(unrelated)+i], floor}
	}
	return signatures, nil
}
