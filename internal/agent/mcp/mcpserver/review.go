package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/evalgate/evalgate/internal/agent/mcp/mcptool"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/audit"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/review"
)

var errNoQueue = errors.New("this server has no review queue, since it was started without `--live` or EVALGATE_LIVE=1; tell the user")

type listReviewsArguments struct {
	Sort    string `json:"sort"`
	Overdue bool   `json:"overdue"`
	Limit   int    `json:"limit"`
}

type resolveArguments struct {
	ID       string `json:"id"`
	Label    string `json:"label"`
	Urgency  string `json:"urgency"`
	Incident bool   `json:"incident"`
	AddCase  bool   `json:"add_case"`
}

func (s *Server) addReviewTools() {
	const boolean = `{"type":"boolean"}`
	add(s, mcptool.Tool{
		Name: "list_reviews", Effect: mcptool.ReadsOnly, Description: "List the items that wait for a human, why each does, and which of its actions are held.",
		Arguments: []mcptool.Argument{
			{Name: "sort", Schema: `{"type":"string","enum":["urgent","unsure"]}`, Description: "What comes first (default: urgent)."},
			{Name: "overdue", Schema: boolean, Description: "Only the items that are past their SLA."},
			{Name: "limit", Schema: `{"type":"integer","minimum":1,"maximum":200}`, Description: "How many to list (default: 20)."},
		},
	}, s.config.Triage.listReviews)
	add(s, mcptool.Tool{
		Name: "resolve_review", Effect: mcptool.ActsOutside,
		Description: "Give a waiting item the label that the user chose. The rules run again, and the actions that it has not had yet are taken, such as archiving it or paging someone.",
		Arguments: []mcptool.Argument{
			{Name: "id", Schema: mcptool.Text, Required: true, Description: "The item's id or fingerprint, from list_reviews."},
			{Name: "label", Schema: mcptool.Text, Required: true, Description: "Its correct category."},
			{Name: "urgency", Schema: mcptool.Text, Description: "Its correct urgency (default: the classifier's)."},
			{Name: "incident", Schema: boolean, Description: "Give the same label to the waiting items that are grouped with it."},
			{Name: "add_case", Schema: boolean, Description: "Also add it as a test case for the gate."},
		},
	}, s.config.Triage.resolveReview)
}

func (t Triage) listReviews(ctx context.Context, c call[listReviewsArguments]) (any, error) {
	if t.Dispatcher == nil {
		return nil, errNoQueue
	}
	queue, err := review.List(ctx, t.Dispatcher.Store, review.Filter{UnsureFirst: c.args.Sort == "unsure", Overdue: c.args.Overdue, Limit: cmp.Or(c.args.Limit, 20)})
	for _, item := range queue.Items {
		item.Body = text.Excerpt(item.Body, 4000) // one long log must not fill the agent's context
	}
	return queue, err
}

func (t Triage) resolveReview(ctx context.Context, c call[resolveArguments]) (any, error) {
	request := review.Request{Corrections: []audit.Correction{{Item: c.args.ID, Label: c.args.Label, Urgency: c.args.Urgency}}, Incident: c.args.Incident}
	switch {
	case t.Dispatcher == nil:
		return nil, errNoQueue
	case c.args.AddCase && t.CasesFile == "":
		return nil, errors.New("nothing was done, because this server was started without `--cases FILE`; leave out add_case, or tell the user")
	case c.args.AddCase:
		request.CasesFile = t.CasesFile
	}
	resolved, added, err := review.Resolve(ctx, t.Dispatcher, request)
	if err == nil && slices.ContainsFunc(resolved, func(d *decide.Decision) bool { return d.Has(decide.Failed) }) {
		err = errors.New("the item is resolved, but an action was not delivered; tell the user to see `evalgate actions list`")
	}
	return struct {
		Resolved   []*decide.Decision `json:"resolved"`
		CasesAdded int                `json:"cases_added"`
	}{resolved, added}, err
}
