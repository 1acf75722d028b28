package subject

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
)

// AskHosted puts the questions to a hosted model, with secrets masked as live
// triage masks them. An error means that no further question would be answered.
func AskHosted(ctx context.Context, model *hosted.Classifier, questions []Question, reply Reply) error {
	group, asking := errgroup.WithContext(ctx)
	group.SetLimit(model.Concurrency())
	for i := 0; i < len(questions) && asking.Err() == nil; i++ {
		group.Go(func() error {
			// Another's failure does not cancel this request, which may be paid for already.
			got, err := model.Classify(ctx, mask.Text(questions[i].Text))
			if llm.Fatal(err) || err != nil && ctx.Err() != nil {
				return err
			}
			a := Answer{Label: got.Category, Urgency: got.Urgency, Confidence: got.Confidence, Why: got.Reason, Usage: got.Usage, Timed: true}
			if got.LatencyMS > 0 {
				a.LatencyMS = &got.LatencyMS
			}
			if err != nil {
				a.Error, a.Settled = err.Error(), llm.Rejected(err)
			}
			reply(i, a)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
