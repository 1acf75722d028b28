package decide

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// Decision is an item, with its secrets masked, and what to do about it.
type Decision struct {
	ingest.Item
	Fingerprint string `json:"fingerprint"` // shared by copies of the item

	Category   string               `json:"category"`
	Labels     []string             `json:"labels,omitempty"`             // all that a multi-label model gave, Category first
	Predicted  string               `json:"predicted_category,omitempty"` // the classifier's, once a person has given Category
	Urgency    string               `json:"urgency"`
	Confidence float64              `json:"confidence"`
	OutOfScope bool                 `json:"out_of_scope,omitempty"` // it fits no category, and Category is only the nearest
	Evidence   []classify.Evidence  `json:"evidence,omitempty"`     // the built-in classifier's
	Nearest    []classify.Neighbour `json:"nearest,omitempty"`      // the training cases, from a model with embeddings
	Reason     string               `json:"reason,omitempty"`       // a hosted model's
	Fallback   string               `json:"fallback,omitempty"`     // why the hosted model or the embeddings server did not answer

	Score      int          `json:"score"`
	Priority   int          `json:"priority"`
	Due        time.Time    `json:"sla_due,omitzero"`
	NeedsHuman bool         `json:"needs_human"`
	HumanWhy   string       `json:"needs_human_why,omitempty"`
	Hits       []policy.Hit `json:"rule_hits"`
	Routes     []string     `json:"routes,omitempty"` // the conditional routes that applied
	Actions    []Action     `json:"actions"`

	Classifier string   `json:"classifier_version"`
	Rules      string   `json:"rules_version"`
	LatencyMS  float64  `json:"latency_ms"`
	CostUSD    *float64 `json:"cost_usd,omitempty"` // nil where the price is unknown

	Seen   time.Time `json:"-"` // when it was decided; the SLA of an item with no time runs from here
	doubts string    // the reasons for a human that do not come from the rules
	only   []string
}

// Action is a routed action and what became of it.
type Action struct {
	Name        string `json:"name"`
	Status      Status `json:"status"`
	Destination string `json:"destination,omitempty"`
	Key         string `json:"key,omitempty"`    // the idempotency key; a duplicate or grouped action has the original's
	Detail      string `json:"detail,omitempty"` // a receipt, or the cause of a failure
}

// Status is what became of an action.
type Status string

// The statuses.
const (
	DryRun    Status = "dry_run"
	Done      Status = "done"
	Duplicate Status = "duplicate" // a copy of the item has it
	Failed    Status = "failed"
	Grouped   Status = "grouped" // another report of the incident has it
	Held      Status = "held"    // it waits for a human
	Queued    Status = "queued"  // recorded, but not yet delivered
)

// Review applies the rules again, with a person's category. An empty urgency keeps the classifier's.
func (d *Decision) Review(rules *policy.Rules, category, urgency string) {
	if category != d.Category || !slices.Contains(d.Labels, category) { // the person disagrees with the model
		d.Labels = nil
	}
	d.Predicted, d.Category, d.Urgency = cmp.Or(d.Predicted, d.Category), category, cmp.Or(urgency, d.Urgency)
	d.route(rules, policy.Ticket{Text: d.Text(), Confidence: 1, Reviewed: true})
}

// RequireHuman applies the rules again, with one more reason why a human must look.
func (d *Decision) RequireHuman(rules *policy.Rules, why string) {
	d.route(rules, policy.Ticket{Text: d.Text(), Confidence: d.Confidence, HumanWhy: strings.TrimPrefix(d.doubts+"; "+why, "; ")})
}

// KeepOnly drops every action but the named ones, also after a Review.
func (d *Decision) KeepOnly(names []string) {
	d.only = names
	d.Actions = slices.DeleteFunc(slices.Clone(d.Actions), func(a Action) bool { return !slices.Contains(names, a.Name) })
}

// route applies the rules. t has what the decision lacks: the unmasked text, and the caller's reasons.
func (d *Decision) route(rules *policy.Rules, t policy.Ticket) {
	t.Requester, t.Category, t.Urgency, t.Fields = d.Requester, d.Category, d.Urgency, &d.Item
	routed := rules.DecideLabels(t, d.Labels)
	d.doubts = t.HumanWhy
	d.Rules, d.Score, d.Priority, d.NeedsHuman, d.HumanWhy = rules.Version(), routed.Score, routed.Priority, routed.NeedsHuman, routed.HumanWhy
	d.Hits, d.Routes, d.Due = append([]policy.Hit{}, routed.Hits...), routed.Routes, cmp.Or(d.ReceivedAt, d.Seen).Add(routed.SLA)
	d.Actions = []Action{}
	for _, name := range routed.Actions {
		action := Action{Name: name, Status: DryRun}
		if slices.Contains(routed.Held, name) {
			action.Status = Held
		}
		d.Actions = append(d.Actions, action)
	}
	if d.only != nil {
		d.KeepOnly(d.only)
	}
}

// Has reports whether any action has the status.
func (d *Decision) Has(status Status) bool {
	return slices.ContainsFunc(d.Actions, func(a Action) bool { return a.Status == status })
}
