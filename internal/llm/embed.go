package llm

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// embedBatch is the most texts in one request; Text Embeddings Inference takes no more by default.
const embedBatch = 32

// Embed returns one vector for each text, all of one length, from an OpenAI-compatible server.
// The Usage covers what was paid for, even when there is an error.
func (c *Client) Embed(ctx context.Context, texts []string) ([][]float32, Usage, error) {
	if c.Provider != OpenAI {
		return nil, Usage{}, fail(fatal, "%s has no embeddings API; use `openai`, with `base_url` for another server", c.Provider)
	}
	vectors, paid := make([][]float32, len(texts)), make([]Usage, (len(texts)+embedBatch-1)/embedBatch)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(c.Concurrency())
	for i := 0; i < len(paid) && ctx.Err() == nil; i++ {
		from, to := i*embedBatch, min((i+1)*embedBatch, len(texts))
		group.Go(func() error { return c.embed(ctx, texts[from:to], vectors[from:to], &paid[i]) })
	}
	err := group.Wait()
	var usage Usage
	for _, u := range paid {
		usage.Model, usage.Input = cmp.Or(usage.Model, u.Model), usage.Input+u.Input
	}
	switch i := slices.IndexFunc(vectors, func(v []float32) bool { return len(v) == 0 || len(v) != len(vectors[0]) }); {
	case err != nil:
		return nil, usage, err
	case i >= 0 && len(vectors[i]) == 0: // only a cancelled context leaves one out
		return nil, usage, context.Cause(ctx)
	case i >= 0:
		return nil, usage, Reject("%s returned vectors of different lengths, %d and %d; check the server", c.Host(), len(vectors[0]), len(vectors[i]))
	}
	return vectors, usage, nil
}

func (c *Client) embed(ctx context.Context, texts []string, into [][]float32, usage *Usage) error {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = cmp.Or(text, " ") // OpenAI refuses an empty string
	}
	return c.post(ctx, "/embeddings", Object{"input": input}, func(response []byte, _ time.Duration) error {
		var body struct {
			Model string
			Data  []struct {
				Index     *int
				Embedding []float32
			}
			Usage struct {
				Tokens int64 `json:"prompt_tokens"`
			}
		}
		if json.Unmarshal(response, &body) != nil || body.Data == nil {
			return c.unreadable(response)
		}
		*usage = Usage{Model: c.Quote(body.Model), Input: body.Usage.Tokens}
		for position, item := range body.Data {
			if i := *cmp.Or(item.Index, &position); i >= 0 && i < len(into) {
				into[i] = item.Embedding
			}
		}
		if len(body.Data) != len(into) || slices.ContainsFunc(into, func(v []float32) bool { return len(v) == 0 }) {
			return Reject("%s did not return one vector for each of %d texts; check that %s is an embeddings model", c.Host(), len(into), c.Spec.Model)
		}
		return nil
	})
}
