package policy_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/filetest"
)

const sample = `version: t
base_points: {Outage: 40, spam: -20}
urgency_points: {high: 10}
signals:
  - {id: contract, points: 50, any_of: [sla, cve-], why: a contract}
  - {id: vip, points: 5, any_of: chairman, requester_domains: ["@Board.example.com"], why: the board}
priority_bands: [{min_score: 0, priority: 2}, {min_score: 60, priority: P1}]
sla_hours: {1: 0.5, 2: 8}
routing: {p1: [Page oncall, create_ticket], 2: archive}
human_review: {min_confidence: 0.5, always_for_categories: [SPAM], always_for_priority: [1]}
`

func load(t testing.TB, content string) (*policy.Rules, error) {
	t.Helper()
	return policy.Load(filetest.Temp(t, "rules.yaml", content))
}

func mustLoad(t *testing.T, content string) *policy.Rules {
	t.Helper()
	rules, err := load(t, content)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestEveryPointIsExplained(t *testing.T) {
	rules := mustLoad(t, sample)
	for ticket, want := range map[policy.Ticket]policy.Decision{
		{Text: "The chairman: SLAs missed, see CVE-1", Requester: "a@board.example.com", Category: " OUTAGE", Urgency: "High", Confidence: 0.5}: {
			Score: 105, Priority: 1, SLA: 30 * time.Minute, Actions: []string{"page_oncall", "create_ticket"},
			NeedsHuman: true, HumanWhy: "every P1 ticket is reviewed",
			Hits: []policy.Hit{
				{ID: "category:outage", Points: 40, Why: "the category is outage"},
				{ID: "urgency:high", Points: 10, Why: "the urgency is high"},
				{ID: "contract", Points: 50, Why: "a contract", Matched: "SLAs"},
				{ID: "vip", Points: 5, Why: "the board", Matched: "chairman"},
			},
		},
		{Text: "Slack", Category: "spam", Confidence: 0.4}: {
			Priority: 2, SLA: 8 * time.Hour, Actions: []string{"archive"}, Held: []string{"archive"},
			NeedsHuman: true, HumanWhy: "the confidence is below 0.5; every spam ticket is reviewed",
			Hits: []policy.Hit{
				{ID: "category:spam", Points: -20, Why: "the category is spam"},
				{ID: "floor", Points: 20, Why: "a score is never below 0"},
			},
		},
		{Category: "other", Confidence: 1}: {
			Priority: 2, SLA: 8 * time.Hour, Actions: []string{"archive"}, Held: []string{"archive"},
			NeedsHuman: true, HumanWhy: "the rules have no points for the category other",
			Hits: []policy.Hit{{ID: "category:other", Why: "the rules give this label no points"}},
		},
	} {
		if diff := cmp.Diff(want, rules.Decide(ticket)); diff != "" {
			t.Errorf("%+v:\n%s", ticket, diff)
		}
	}
	if !rules.Decide(policy.Ticket{Confidence: math.NaN()}).NeedsHuman {
		t.Error("a confidence that is no number went to no human")
	}
}

func TestRequesterDomains(t *testing.T) {
	rules := mustLoad(t, sample)
	for requester, want := range map[string]int{
		"a@board.example.com":                  5,
		" Doe, A <A@EU.Board.Example.com> ":    5,
		"a@board.example.com (A)":              5,
		"a@keyboard.example.com":               0,
		"a@board.example.com.test":             0,
		"a@example.com":                        0,
		"board.example.com":                    0,
		"board.example.com@other.test":         0,
		`"a@board.example.com" <b@other.test>`: 0,
		"b@other.test (<a@board.example.com>)": 0,
	} {
		if got := rules.Decide(policy.Ticket{Requester: requester}).Score; got != want {
			t.Errorf("%q scored %d, want %d", requester, got, want)
		}
	}
}

func TestFaultsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ old, new, line, want string }{
		{"{1: 0.5, 2: 8}", "{1: 0.5}", "7", "priority 2 has no SLA"},
		{"2: archive", "2: []", "7", "priority 2 has no route"},
		{"2: archive", "2: archiv", "9", `did you mean "archive"`},
		{"2: archive", "2: archive, 1: archive", "9", "priority 1 is repeated"},
		{"2: 8", "2: 0", "8", "out of range"},
		{"min_score: 0,", "min_score: 5,", "7", "a score below 5 fits no band"},
		{"min_score: 60", "min_score: 0", "7", "its own `min_score`"},
		{"min_score: 60, ", "", "7", "needs both"},
		{"priority: P1", "priority: top", "7", "not a priority"},
		{"spam: -20", "outage: 1", "2", "is repeated"},
		{"id: vip", "id: contract", "6", "also on line 5"},
		{"id: vip, ", "", "6", "no `id`"},
		{"points: 50, ", "", "5", "no `points`"},
		{"any_of: [sla, cve-], ", "", "5", "can never match"},
		{"[sla,", "[refund*,", "5", "not a wildcard"},
		{"[sla,", `[" ",`, "5", "is empty"},
		{"@Board", "a@Board", "6", "not a domain"},
		{"min_confidence: 0.5", "min_confidence: 50", "10", "from 0 to 1"},
		{"signals:", "signal:", "4", `did you mean "signals"`},
	} {
		_, err := load(t, strings.Replace(sample, c.old, c.new, 1))
		if err == nil || !strings.Contains(err.Error(), "rules.yaml:"+c.line+":") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q for %q: got %v, want %q on line %s", c.new, c.old, err, c.want, c.line)
		}
	}
}

func TestVersionFollowsTheMeaning(t *testing.T) {
	version := mustLoad(t, sample).Version()
	saved := "\ufeff# saved on Windows\n" + strings.NewReplacer("\n", " \r\n", "1: 0.5", `P1: "0,5"`, "routing", "Routing").Replace(sample)
	if got := mustLoad(t, saved).Version(); got != version || !strings.HasPrefix(got, "t@") {
		t.Errorf("the same rules are %s and %s", version, got)
	}
	for old, edit := range map[string]string{"[sla,": "[slo,", "2: archive": "2: create_ticket", "40": "41", "[SPAM]": "[]"} {
		if mustLoad(t, strings.Replace(sample, old, edit, 1)).Version() == version {
			t.Errorf("%q for %q left the version alone", edit, old)
		}
	}
}

func TestDefaultRules(t *testing.T) {
	for ticket, want := range map[policy.Ticket]string{
		{Category: "outage", Urgency: "critical"}:                                 "page_oncall",
		{Category: "feature_request", Urgency: "low", Text: "No rush"}:            "create_ticket",
		{Category: "spam", Urgency: "critical", Text: "data loss in prod, CVE-1"}: "archive",
	} {
		if got := policy.Default().Decide(ticket).Actions[0]; got != want {
			t.Errorf("%+v goes to %s, want %s", ticket, got, want)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add(routed, "refund", "")
	f.Add(sample, "SLA missed", "A <a@board.example.com>")
	f.Fuzz(func(t *testing.T, content, text, requester string) {
		rules, err := load(t, content)
		if err != nil {
			return
		}
		d := rules.Decide(policy.Ticket{Text: text, Requester: requester, Category: "spam"})
		sum := 0
		for _, hit := range d.Hits {
			sum += hit.Points
		}
		if sum != d.Score || sum < 0 || d.Priority < 1 || len(d.Actions) == 0 && !d.NeedsHuman {
			t.Fatalf("%+v", d)
		}
	})
}

func BenchmarkDecide(b *testing.B) {
	ticket := policy.Ticket{Text: "I was charged twice for the same order, can you send the money back?", Category: "billing", Urgency: "normal", Confidence: 0.9}
	b.ReportAllocs()
	for b.Loop() {
		policy.Default().Decide(ticket)
	}
}
