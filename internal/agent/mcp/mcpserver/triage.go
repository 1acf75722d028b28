package mcpserver

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evalgate/evalgate/internal/agent/mcp/mcptool"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/act"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/deliver"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// remembered is how many of a client's latest decisions can be acted on by id.
const remembered = 100

// Triage is the engine behind the triage tools.
type Triage struct {
	Decider      *decide.Decider
	Destinations *act.Destinations
	Dispatcher   *deliver.Dispatcher // nil unless the server is live
	CasesFile    string              // optional: where resolve_review adds cases
}

type itemArguments struct {
	ID        string                     `json:"id"`
	Text      string                     `json:"text"`
	Subject   string                     `json:"subject"`
	Body      string                     `json:"body"`
	Requester string                     `json:"requester"`
	Source    string                     `json:"source"`
	Fields    map[string]json.RawMessage `json:"fields"`
	Actions   *[]string                  `json:"actions"`
}

func (s *Server) addTriageTools() {
	t := s.config.Triage
	item := []mcptool.Argument{
		{Name: "text", Schema: mcptool.Text, Description: "The item's text; or give subject and body."},
		{Name: "subject", Schema: mcptool.Text, Description: "The item's subject."},
		{Name: "body", Schema: mcptool.Text, Description: "The item's body."},
		{Name: "requester", Schema: mcptool.Text, Description: "Who sent it."},
		{Name: "source", Schema: mcptool.Text, Description: "Where it came from, such as email, log or zendesk."},
		{Name: "fields", Schema: `{"type":"object"}`, Description: "Other values that the rules may test, such as a plan. Set auto_reply to true for an out-of-office reply."},
		{Name: "id", Schema: mcptool.Text, Description: "The item's id."},
	}
	add(s, mcptool.Tool{
		Name: "triage_item", Effect: mcptool.ReadsOnly, Arguments: item,
		Description: "Classify and score a ticket, mail or log record, and say which actions the rules route it to. No action is taken.",
	}, func(ctx context.Context, c call[itemArguments]) (any, error) { return t.decide(ctx, c) })
	add(s, mcptool.Tool{Name: "list_actions", Effect: mcptool.ReadsOnly, Description: "List the actions, where each goes, and whether this server may take them."}, t.list)
	add(s, mcptool.Tool{
		Name: "execute_actions", Effect: mcptool.ActsOutside,
		Description: "Take the actions that the rules route an item to, such as paging someone. One that must wait for a human is held. Give the id that triage_item returned, or the item itself.",
		Arguments:   append(item, mcptool.Argument{Name: "actions", Schema: `{"type":"array","items":{"type":"string"}}`, Description: "Take only these of the routed actions."}),
	}, t.execute)
	s.addReviewTools()
}

func (a itemArguments) item() ingest.Item {
	item := ingest.Item{
		ID: a.ID, Subject: strings.TrimSpace(a.Subject), Body: strings.TrimSpace(a.Body + "\n" + a.Text), Requester: strings.TrimSpace(a.Requester),
		Kind:   map[string]string{"mail": ingest.Mail, "email": ingest.Mail, "log": ingest.Log, "logs": ingest.Log}[text.Fold(a.Source)],
		Source: diag.Place{File: strings.TrimSpace(a.Source)}, Fields: map[string]string{},
	}
	for name, value := range a.Fields {
		item.Fields[text.Key(name)] = gjson.ParseBytes(value).String()
	}
	item.Automatic = item.Kind == ingest.Log || item.Fields["automatic"] == "true" || item.Fields["auto_reply"] == "true"
	return item
}

func (t Triage) decide(ctx context.Context, c call[itemArguments]) (*decide.Decision, error) {
	const maxText = 1 << 20
	switch size := len(c.args.item().Text()); {
	case size == 0:
		return nil, errors.New("the item is empty; give its text, or its subject and body")
	case size > maxText:
		return nil, fmt.Errorf("the item is over the limit of %d MiB; send its beginning", maxText>>20)
	}
	decision := t.Decider.Decide(ctx, c.args.item())
	c.decided = append(c.decided[max(0, len(c.decided)+1-remembered):], decision)
	return decision, nil
}

func (t Triage) list(context.Context, call[struct{}]) (any, error) {
	type action struct {
		Name        string `json:"name"`
		Destination string `json:"destination"`
	}
	reply := struct {
		Live    bool     `json:"live"`
		Actions []action `json:"actions"`
	}{Live: t.Dispatcher != nil}
	for _, name := range t.Destinations.Actions() {
		reply.Actions = append(reply.Actions, action{name, t.Destinations.Kind(name)})
	}
	return reply, nil
}

func (t Triage) execute(ctx context.Context, c call[itemArguments]) (any, error) {
	if t.Dispatcher == nil {
		return nil, errors.New("this server takes no action, since it was started without `--live` or EVALGATE_LIVE=1; use triage_item to see what would be done, and tell the user")
	}
	decided, err := t.recall(ctx, c)
	if err != nil {
		return nil, err
	}
	decision := *decided
	decision.Actions = slices.Clone(decided.Actions)
	if wanted := c.args.Actions; wanted != nil {
		var routed []string
		for _, action := range decision.Actions {
			routed = append(routed, action.Name)
		}
		for _, name := range *wanted {
			if !slices.Contains(routed, name) {
				return nil, fmt.Errorf("the rules did not route this item to %q, so nothing was done; choose among %q, or leave actions out", text.Excerpt(name, 80), routed)
			}
		}
		decision.KeepOnly(*wanted)
	}
	if err := t.Dispatcher.Dispatch(ctx, &decision); err != nil {
		return nil, fmt.Errorf("%w; call execute_actions again, which repeats nothing that was done", err)
	}
	var outcomes []string
	for _, action := range decision.Actions {
		outcomes = append(outcomes, strings.TrimSuffix(fmt.Sprintf("%s: %s: %s", action.Name, action.Status, action.Detail), ": "))
	}
	if slices.ContainsFunc(decision.Actions, func(a decide.Action) bool { return a.Status == decide.Failed }) {
		return nil, fmt.Errorf("an action was not delivered (%s); tell the user, or call execute_actions again, which repeats nothing that was done", strings.Join(outcomes, "; "))
	}
	return decision, nil
}

// recall prefers the decision that the agent was shown, since a hosted model may not repeat it.
func (t Triage) recall(ctx context.Context, c call[itemArguments]) (*decide.Decision, error) {
	if c.args.item().Text() != "" || c.args.ID == "" {
		return t.decide(ctx, c)
	}
	for _, decision := range slices.Backward(c.decided) {
		if decision.ID == c.args.ID {
			return decision, nil
		}
	}
	return nil, fmt.Errorf("no item with the id %q was triaged recently; call triage_item first, or give the item's text", text.Excerpt(c.args.ID, 80))
}
