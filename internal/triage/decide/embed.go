package decide

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// UseEmbeddings names the server for a Model that was trained with embeddings, and does nothing
// for another. Someone may be waiting for a page, so by default it waits less than the gate does.
func (d *Decider) UseEmbeddings(server llm.Spec) (err error) {
	server.Timeout, server.Retries = cmp.Or(server.Timeout, 30*time.Second), cmp.Or(server.Retries, new(1))
	d.Embeddings, err = embeddings.For(d.Model, embeddings.Options{Spec: server})
	return err
}

// embed gives each item its vector, or the reason why there is none. Its cost is unknown.
func (d *Decider) embed(ctx context.Context, items []ingest.Item) []serverReply {
	began, texts, replies := time.Now(), make([]string, len(items)), make([]serverReply, len(items))
	for i, item := range items {
		texts[i] = item.Text()
	}
	vectors, err := d.Embeddings.Embed(ctx, texts)
	for i := range replies {
		if replies[i].took = time.Since(began); err != nil {
			replies[i].failure = err.Error()
		} else {
			replies[i].vector = vectors[i]
		}
	}
	return replies
}

// decideWithVectors is DecideAll with one request for several items, so that a failure costs only those.
func (d *Decider) decideWithVectors(ctx context.Context, items []ingest.Item, bar *progress.Bar) ([]*Decision, error) {
	decisions := make([]*Decision, len(items))
	var group errgroup.Group
	group.SetLimit(d.Embeddings.Concurrency())
	for from := 0; from < len(items) && ctx.Err() == nil; from += embeddings.PerRequest {
		group.Go(func() error {
			some := items[from:min(from+embeddings.PerRequest, len(items))]
			for i, reply := range d.embed(ctx, some) {
				decisions[from+i] = d.decide(some[i], reply)
			}
			bar.Add(len(some))
			return nil
		})
	}
	return decisions, cmp.Or(group.Wait(), ctx.Err())
}
