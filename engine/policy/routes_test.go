package policy_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/engine/policy"
)

const routed = `base_points: {billing: 10, bug: 10, outage: 60, spam: 0}
urgency_points: {high: 0}
signals:
  - {id: loss, points: 50, any_of: [data loss], none_of: [no data loss, drill]}
priority_bands: [{min_score: 0, priority: 3}, {min_score: 10, priority: 2}, {min_score: 60, priority: 1}]
sla_hours: {1: 1, 2: 8, 3: 24}
routing: {1: [page_oncall, notify_requester], 2: [create_ticket], 3: [archive]}
routes:
  - {id: finance, when: {category: Billing, confidence: {at_least: 0.8}}, actions: [notify_finance]}
  - {when: {fields: {Plan: [gold, platinum], seats: {at_least: 100}}}, unless: {priority: P3}, add: [notify_sales]}
  - {when: {automatic: true}, remove: [notify_requester]}
  - {when: {signal: loss, urgency: high, score: {below: 100}}, add: [open_incident]}
  - {when: {needs_human: true, category: [bug, spam]}, add: [notify_sales]}
human_review: {min_confidence: 0.5, min_confidence_for: {archive: 0.9}, hold: [notify_requester]}
group: {actions: [page_oncall], window: 30m, by: [region]}
`

type fields map[string]string

func (f fields) Field(name string) string { return f[name] }

func TestRoutesAndHolds(t *testing.T) {
	rules := mustLoad(t, routed)
	for _, c := range []struct {
		ticket policy.Ticket
		want   string // the actions, the held ones, and whether a human is needed
	}{
		{policy.Ticket{Category: "billing", Confidence: 0.8}, "[notify_finance] [] false"},
		{policy.Ticket{Category: "billing", Confidence: 0.79}, "[create_ticket] [] false"},
		{policy.Ticket{Category: "billing", Fields: fields{"plan": "Gold", "seats": "250"}}, "[notify_finance notify_sales] [] false"},
		{policy.Ticket{Category: "bug", Fields: fields{"plan": `["old", {"name": "platinum"}]`, "seats": "100"}}, "[create_ticket notify_sales] [] false"},
		{policy.Ticket{Category: "bug", Fields: fields{"plan": "gold", "seats": "99"}}, "[create_ticket] [] false"},
		{policy.Ticket{Category: "bug", Fields: fields{"plan": "gold"}}, "[create_ticket] [] false"},
		{policy.Ticket{Category: "spam", Fields: fields{"plan": "gold", "seats": "100"}}, "[archive] [] false"},
		{policy.Ticket{Category: "bug", Confidence: 0.4}, "[create_ticket notify_sales] [] true"},

		{policy.Ticket{Category: "bug", Urgency: "high", Text: "Data loss!"}, "[page_oncall notify_requester open_incident] [] false"},
		{policy.Ticket{Category: "outage", Urgency: "high", Text: "Data loss!"}, "[page_oncall notify_requester] [] false"},
		{policy.Ticket{Category: "bug", Text: "There was no data loss"}, "[create_ticket] [] false"},
		{policy.Ticket{Category: "bug", Text: "Data loss. This is a drill"}, "[create_ticket] [] false"},

		{policy.Ticket{Category: "outage", Fields: fields{"automatic": "true"}}, "[page_oncall] [] false"},
		{policy.Ticket{Category: "outage", Fields: fields{"auto_reply": "true"}}, "[] [] true"},

		{policy.Ticket{Category: "outage", Confidence: 0.4}, "[page_oncall notify_requester] [notify_requester] true"},
		{policy.Ticket{Category: "spam", Confidence: 0.89}, "[archive notify_sales] [archive] true"},
		{policy.Ticket{Category: "spam", HumanWhy: "the provider failed"}, "[archive notify_sales] [archive] true"},
		{policy.Ticket{Category: "unheard of"}, "[archive] [archive] true"},
		{policy.Ticket{Category: "spam", Confidence: 0.1, Reviewed: true}, "[archive] [] false"},
	} {
		c.ticket.Confidence = cmp.Or(c.ticket.Confidence, 1)
		if d := rules.Decide(c.ticket); fmt.Sprint(d.Actions, d.Held, d.NeedsHuman) != c.want {
			t.Errorf("%+v: got %+v, want %s", c.ticket, d, c.want)
		}
	}
	if got := fmt.Sprint(rules.Fields(), rules.Actions()[5:]); got != "[auto_reply plan seats automatic region] [notify_finance notify_sales]" {
		t.Errorf("got %s", got)
	}
}

func TestErrorsInRoutes(t *testing.T) {
	for _, c := range []struct{ old, new, line, want string }{
		{"category: Billing", "category: biling", "9", `did you mean "billing"`},
		{"category: Billing", "catgory: billing", "9", `did you mean "category"`},
		{"category: Billing", "category: []", "9", "needs a label"},
		{"{at_least: 0.8}", "0.8", "9", "needs a range"},
		{"{at_least: 0.8}", "{below: 80}", "9", "at most 1"},
		{"{at_least: 0.8}", "{at_least: 0.8, below: 0.2}", "9", "less than `below`"},
		{"actions: [notify_finance]", "actions: [create_tiket]", "9", `did you mean "create_ticket"`},
		{"actions: [notify_finance]", "actions: [a/b]", "9", "not a valid action name"},
		{"actions: [notify_finance]", "actions: [x], add: [y]", "9", "either"},
		{", actions: [notify_finance]", "", "9", "either"},
		{"priority: P3", "priority: 4", "10", "no band has priority 4"},
		{"when: {automatic: true}, ", "", "11", "no condition"},
		{"{automatic: true}", "{}", "11", "is empty"},
		{"{automatic: true}", "{automatic: true, priority: []}", "11", "needs a value"},
		{"remove: [notify_requester]", "remove: [notify_finanse]", "11", `did you mean "notify_finance"`},
		{"signal: loss", "signal: los", "12", `did you mean "loss"`},
		{"hold: [notify_requester]", "hold: [notify_sale]", "14", `did you mean "notify_sales"`},
		{"archive: 0.9", "archive: 90", "14", "from 0 to 1"},
		{"actions: [page_oncall], ", "", "15", "no `actions`"},
		{"30m", "0s", "15", "above 0"},
		{"group:", "actions: [notify_finance, notify_sale]\ngroup:", "10", `not listed in ` + "`actions`"},
	} {
		_, err := load(t, strings.Replace(routed, c.old, c.new, 1))
		if err == nil || !strings.Contains(err.Error(), "rules.yaml:"+c.line+":") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want %q on line %s", c.new, c.old, err, c.want, c.line)
		}
	}
}

func TestEveryEditOfARouteChangesTheVersion(t *testing.T) {
	version := mustLoad(t, routed).Version()
	if again := mustLoad(t, routed).Version(); again != version {
		t.Fatalf("the same rules are %s and %s", version, again)
	}
	for old, edit := range map[string]string{
		"0.8": "0.7", "gold": "silver", "P3": "P2", "automatic: true": "automatic: false", "when: {automatic": "unless: {automatic", "drill": "test",
		"add: [open_incident]": "actions: [open_incident]", "hold: [notify_requester]": "hold: []", "0.9": "0.95", "30m": "1h", "seats": "users",
	} {
		if mustLoad(t, strings.Replace(routed, old, edit, 1)).Version() == version {
			t.Errorf("%q for %q left the version alone", edit, old)
		}
	}
}
