// Package decide classifies an item and applies the rules to it. It records and sends nothing, and links no database.
package decide

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/classifier/hosted"
	"github.com/evalgate/evalgate/internal/mask"
	"github.com/evalgate/evalgate/internal/progress"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// Decision is an item, with its secrets masked, and what to do about it.
type Decision struct {
	ingest.Item
	Fingerprint string `json:"fingerprint"` // shared by copies of the item

	Category   string              `json:"category"`
	Urgency    string              `json:"urgency"`
	Confidence float64             `json:"confidence"`
	Evidence   []classify.Evidence `json:"evidence,omitempty"` // the built-in classifier's
	Reason     string              `json:"reason,omitempty"`   // a hosted model's
	Fallback   string              `json:"fallback,omitempty"` // why the hosted model did not answer

	Score      int          `json:"score"`
	Priority   int          `json:"priority"`
	Due        time.Time    `json:"sla_due,omitzero"`
	NeedsHuman bool         `json:"needs_human"`
	HumanWhy   string       `json:"needs_human_why,omitempty"`
	Hits       []policy.Hit `json:"rule_hits"`
	Actions    []Action     `json:"actions"`

	Classifier string   `json:"classifier_version"`
	Rules      string   `json:"rules_version"`
	LatencyMS  float64  `json:"latency_ms"`
	CostUSD    *float64 `json:"cost_usd,omitempty"` // nil where the price is unknown
}

// Action is a routed action and what became of it.
type Action struct {
	Name        string `json:"name"`
	Status      Status `json:"status"`
	Destination string `json:"destination,omitempty"`
	Key         string `json:"key,omitempty"`    // the idempotency key; a duplicate has the original's
	Detail      string `json:"detail,omitempty"` // a receipt, or the cause of a failure
}

// Status is what became of an action.
type Status string

// The statuses. Queued is recorded but not yet delivered.
const (
	DryRun    Status = "dry_run"
	Done      Status = "done"
	Duplicate Status = "duplicate"
	Failed    Status = "failed"
	Queued    Status = "queued"
)

// Decider classifies and scores. It records nothing, and is safe for concurrent use.
type Decider struct {
	Hosted *hosted.Classifier // optional
	Model  *classify.Model    // answers when there is no provider, or it fails
	Rules  *policy.Rules
}

// Describe says which classifier and rules decide.
func (d *Decider) Describe() string {
	classifier := "built-in classifier " + d.Model.Version()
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

// Decide decides one item. Its actions have the status DryRun.
func (d *Decider) Decide(ctx context.Context, item ingest.Item) *Decision {
	return d.decide(item, d.ask(ctx, item))
}

// DecideAll decides items in parallel, and keeps their order. bar may be nil.
func (d *Decider) DecideAll(ctx context.Context, items []ingest.Item, bar *progress.Bar) ([]*Decision, error) {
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

func (d *Decider) decide(item ingest.Item, reply hostedReply) *Decision {
	began, content := time.Now(), item.Text()
	out := &Decision{Item: item, Fingerprint: item.Fingerprint(), Rules: d.Rules.Version(), Fallback: reply.failure, CostUSD: reply.cost, Actions: []Action{}}
	out.Kind = cmp.Or(item.Kind, ingest.Ticket)
	out.ID = cmp.Or(item.ID, fmt.Sprintf("text-%.4x", sha256.Sum256([]byte(content))))
	out.Subject, out.Body, out.URL = mask.Text(item.Subject), mask.Text(item.Body), mask.Text(item.URL)
	if item.Metadata != nil {
		out.Metadata = mask.JSON(item.Metadata)
	}
	d.classify(out, content, reply.answer)
	routed := d.Rules.Decide(policy.Ticket{Text: content, Requester: item.Requester, Category: out.Category, Urgency: out.Urgency, Confidence: out.Confidence})
	out.LatencyMS = (reply.took + time.Since(began)).Seconds() * 1000

	if reply.answer == nil {
		out.Evidence = d.Model.Explain(out.Text())
	}
	out.Score, out.Priority, out.NeedsHuman, out.HumanWhy = routed.Score, routed.Priority, routed.NeedsHuman, routed.HumanWhy
	out.Hits = append([]policy.Hit{}, routed.Hits...)
	if item.Unreadable != "" {
		out.NeedsHuman, out.HumanWhy = true, strings.TrimSuffix("the mail could not be read, because "+item.Unreadable+"; "+out.HumanWhy, "; ")
		routed.Actions = slices.DeleteFunc(routed.Actions, func(name string) bool { return name == "archive" })
	}
	if out.Fallback != "" {
		out.NeedsHuman, out.HumanWhy = true, strings.TrimSuffix("the provider failed, so the built-in classifier answered; "+out.HumanWhy, "; ")
		// The fallback's labels may have no points in the rules, and nobody looks in the archive.
		routed.Actions = slices.DeleteFunc(routed.Actions, func(name string) bool { return name == "archive" })
	}
	if routed.SLA > 0 {
		out.Due = cmp.Or(item.ReceivedAt, began.UTC().Truncate(time.Second)).Add(routed.SLA)
	}
	for _, name := range routed.Actions {
		out.Actions = append(out.Actions, Action{Name: name, Status: DryRun})
	}
	return out
}

// classify takes the hosted model's answer, or else the built-in classifier's.
func (d *Decider) classify(out *Decision, content string, hostedAnswer *hosted.Answer) {
	if hostedAnswer == nil {
		answer := d.Model.Classify(content)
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
