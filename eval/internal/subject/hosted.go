package subject

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/eval/internal/parallel"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/config/load"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/llm"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/text"
)

// hostedModel is a model behind a provider's API.
type hostedModel struct{ caseFiles }

func (h hostedModel) Describe() Description {
	d := h.describe(h.Subject.Kind()+" "+h.Subject.Hosted().Model, h.Inputs)
	d.Outside = "the subject is a hosted model"
	return d
}

func (h hostedModel) Start(ctx context.Context, env *Env, cases Batches) (Stream, error) {
	return h.stream(ctx, env, cases, func(a *asker, labels []string) (string, error) {
		// With graders, a model that must give a list of labels answers freely.
		if h.Graders != nil && slices.ContainsFunc(labels, func(label string) bool { return label[0] == '[' && gjson.Valid(label) }) {
			labels = nil
		}
		model, err := load.Hosted(h.Suite, labels)
		if err != nil {
			return "", err
		}
		a.key, a.cost = func(q Question) string { return answerKey(Question{Text: q.Text}) }, model.Cost
		a.shown, env.Result.SubjectDigest = model.Shows(), sample.Digest(model.Identity())
		a.ask = func(ctx context.Context, questions []Question, reply Reply) error {
			if err := model.Ready(); err != nil {
				if placed, ok := errors.AsType[*diag.Error](err); ok && a.cache != nil {
					return placed.Place.Errorf("%w; the cache lacks %s", errors.Unwrap(placed), text.Count(len(questions), "answer"))
				}
				return err
			}
			env.Console.Notef("%s: asking %s at %s about %s", h.Name, h.Subject.Hosted().Model, model.Host(), text.Count(len(questions), "case"))
			return askHosted(ctx, model, questions, reply)
		}
		return fmt.Sprintln(model.Identity()), nil
	})
}

// askHosted puts the questions to a hosted model, with secrets masked as live
// triage masks them. An error means that no further question would be answered.
func askHosted(ctx context.Context, model *hosted.Classifier, questions []Question, reply Reply) error {
	return parallel.Each(ctx, len(questions), model.Concurrency(), func(i int) error {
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
