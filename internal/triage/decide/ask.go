package decide

import (
	"context"
	"iter"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/classifier/vector"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// serverReply is the result of asking the hosted model or the embeddings server. With neither, it has only a cost.
type serverReply struct {
	answer  *hosted.Answer
	vector  vector.Vector
	failure string
	took    time.Duration // with its retries
	cost    *float64
}

func (d *Decider) ask(ctx context.Context, item ingest.Item) serverReply {
	if d.Hosted == nil {
		return serverReply{cost: new(0.0)}
	}
	began := time.Now()
	answer, err := d.Hosted.Classify(ctx, mask.Text(item.Text()))
	o := serverReply{answer: &answer, took: time.Since(began), cost: d.Hosted.Cost(answer.Usage)}
	if err != nil {
		o.answer, o.failure = nil, err.Error()
		if !llm.Rejected(err) && answer.Usage.Input == 0 { // no reply came, so none was paid for
			o.cost = new(0.0)
		}
	}
	return o
}

// batches yields the positions of items that share one answer. For a hosted model these
// are the copies of an item: a storm is paid for once, and its records are routed alike.
func (d *Decider) batches(items []ingest.Item) iter.Seq[[]int] {
	if d.Hosted == nil {
		return func(yield func([]int) bool) {
			for i := range items {
				if !yield([]int{i}) {
					return
				}
			}
		}
	}
	var groups [][]int
	known := map[string]int{}
	for i, item := range items {
		fingerprint := item.Fingerprint()
		if group, seen := known[fingerprint]; seen {
			groups[group] = append(groups[group], i)
		} else {
			known[fingerprint], groups = len(groups), append(groups, []int{i})
		}
	}
	return slices.Values(groups)
}
