// Package decide classifies an item and applies the rules to it. It records and sends nothing, and links no database.
package decide

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/classifier/embeddings"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// Decider classifies and scores. It records nothing, and is safe for concurrent use.
type Decider struct {
	Hosted     *hosted.Classifier // optional
	Model      *classify.Model    // answers when there is no provider, or it fails
	Embeddings *embeddings.Source // for a Model that was trained with them
	Rules      *policy.Rules
}

// Describe says which classifier and rules decide.
func (d *Decider) Describe() string {
	classifier := "built-in classifier " + d.Model.Version()
	if d.Embeddings != nil {
		classifier += fmt.Sprintf(" with vectors from %s at %s", d.Embeddings.Model(), d.Embeddings.Host())
	}
	if d.Hosted != nil {
		classifier = fmt.Sprintf("hosted classifier %s at %s", d.Hosted.Version(), d.Hosted.Host())
	}
	return classifier + ", rules " + d.Rules.Version()
}

// Labels lists the categories that the classifier can give.
func (d *Decider) Labels() []string {
	if d.Hosted != nil {
		return d.Hosted.Labels()
	}
	return d.Model.Labels()
}

// Decide decides one item. Its actions have the status DryRun or Held.
func (d *Decider) Decide(ctx context.Context, item ingest.Item) *Decision {
	if d.Embeddings != nil {
		return d.decide(item, d.embed(ctx, []ingest.Item{item})[0])
	}
	return d.decide(item, d.ask(ctx, item))
}

// DecideAll decides items in parallel, and keeps their order. bar may be nil.
func (d *Decider) DecideAll(ctx context.Context, items []ingest.Item, bar *progress.Bar) ([]*Decision, error) {
	if d.Embeddings != nil {
		return d.decideWithVectors(ctx, items, bar)
	}
	decisions := make([]*Decision, len(items))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	if d.Hosted != nil {
		group.SetLimit(d.Hosted.Concurrency())
	}
	for copies := range d.batches(items) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			reply := d.ask(ctx, items[copies[0]])
			for _, i := range copies {
				decisions[i] = d.decide(items[i], reply)
				reply.cost = new(0.0)
			}
			bar.Add(len(copies))
			return nil
		})
	}
	return decisions, cmp.Or(group.Wait(), ctx.Err())
}

func (d *Decider) decide(item ingest.Item, reply serverReply) *Decision {
	began, content := time.Now(), item.Text()
	out := &Decision{Item: item, Fingerprint: item.Fingerprint(), Fallback: reply.failure, CostUSD: reply.cost, Seen: began.UTC().Truncate(time.Second)}
	out.Kind = cmp.Or(item.Kind, ingest.Ticket)
	out.ID = cmp.Or(item.ID, fmt.Sprintf("text-%.4x", sha256.Sum256([]byte(content))))
	out.Subject, out.Body, out.URL = mask.Text(item.Subject), mask.Text(item.Body), mask.Text(item.URL)
	if item.Metadata != nil {
		out.Metadata = mask.JSON(item.Metadata)
	}
	out.Fields = d.testedFields(out.Item)
	d.classify(out, content, reply)
	var doubts []string
	if out.Fallback != "" && d.Embeddings != nil {
		doubts = append(doubts, "the embeddings server failed, so the words alone decided")
	} else if out.Fallback != "" {
		doubts = append(doubts, "the provider failed, so the built-in classifier answered")
	}
	if item.Unreadable != "" {
		doubts = append(doubts, "the mail could not be read, because "+item.Unreadable)
	}
	out.route(d.Rules, policy.Ticket{Text: content, Confidence: out.Confidence, HumanWhy: strings.Join(doubts, "; ")})
	if out.OutOfScope && out.NeedsHuman { // its low confidence calls the human, by the rules, as it does in the gate
		out.HumanWhy = "it seems to fit none of the categories; " + out.HumanWhy
	}
	out.LatencyMS = (reply.took + time.Since(began)).Seconds() * 1000
	if reply.answer == nil {
		out.Evidence, out.Nearest = d.Model.ExplainPrediction(out.Text(), reply.vector)
	}
	return out
}

// testedFields returns the values that the rules test, so that the audit, and a case made from it, has them.
func (d *Decider) testedFields(item ingest.Item) map[string]string {
	fields := map[string]string{}
	for _, name := range d.Rules.Fields() {
		if value := item.Field(name); value != "" && (name != "auto_reply" || value != "false") {
			fields[name] = mask.Text(value)
		}
	}
	return fields
}

// classify takes the hosted model's answer, or else the built-in classifier's.
func (d *Decider) classify(out *Decision, content string, reply serverReply) {
	hostedAnswer := reply.answer
	if hostedAnswer == nil {
		answer := d.Model.Predict(content, reply.vector)
		out.Labels, out.OutOfScope = answer.Labels, answer.OutOfScope
		out.Category, out.Urgency, out.Confidence, out.Classifier = answer.Category, answer.Urgency, answer.Confidence, d.Model.Version()
		return
	}
	out.Category, out.Urgency, out.Reason, out.Classifier = hostedAnswer.Category, hostedAnswer.Urgency, hostedAnswer.Reason, d.Hosted.Version()
	if hostedAnswer.Confidence != nil {
		out.Confidence = *hostedAnswer.Confidence
	}
	if !d.Hosted.AsksUrgency() { // its suite has no rules, and the default ones page nobody without an urgency
		out.Urgency = d.Model.Classify(content).Urgency
	}
}
