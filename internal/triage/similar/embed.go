package similar

import (
	"context"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/text"
)

// Some models give a cosine of 0.7 to any two texts, and others 0. These two tell which.
var unrelated = []string{"The soup needs more salt.", "Our train was cancelled on Friday."}

// embeddedLength is in characters. What follows is mostly a form's fixed text, logs and signatures.
const embeddedLength = 200

// Embed returns the signatures of reports, with their vectors.
func Embed(ctx context.Context, source *embeddings.Source, texts []string) ([]Signature, error) {
	inputs := slices.Clone(unrelated)
	for _, report := range texts {
		inputs = append(inputs, text.Excerpt(report, embeddedLength))
	}
	vectors, err := source.Embed(ctx, inputs)
	if err != nil {
		return nil, err
	}
	floor := min(max(vector.Cosine(vectors[0], vectors[1]), 0), 0.99)
	signatures := make([]Signature, len(texts))
	for i, report := range texts {
		signatures[i] = Signature{Of(report).Terms, vectors[len(unrelated)+i], floor}
	}
	return signatures, nil
}
