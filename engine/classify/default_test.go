package classify_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/evalgate/evalgate/engine/classify"
	"github.com/evalgate/evalgate/engine/policy"
)

// outcome is a case of a development set, and what the default model and rules make of it. The sets
// are model-labelled and never trained on, but settings were chosen on them: they guard, and do not measure.
type outcome struct {
	Text, Label, Want string
	classify.Answer
	paged, archived, human bool
}

func triage(t *testing.T, file string) (all []outcome) {
	t.Helper()
	f, err := os.Open("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	for lines := json.NewDecoder(f); lines.More(); {
		var o outcome
		if err := lines.Decode(&o); err != nil {
			t.Fatal(err)
		}
		o.Answer = classify.Default().Classify(o.Text)
		d := policy.Default().Decide(policy.Ticket{Text: o.Text, Category: o.Category, Urgency: o.Urgency, Confidence: o.Confidence})
		takes := func(action string) bool {
			return slices.Contains(d.Actions, action) && !slices.Contains(d.Held, action)
		}
		o.paged, o.archived, o.human = takes("page_oncall"), takes("archive"), d.NeedsHuman
		all = append(all, o)
	}
	return all
}

// wantShare checks the share of the selected outcomes that are right.
func wantShare(t *testing.T, name string, least float64, all []outcome, judge func(outcome) (selected, right bool)) {
	t.Helper()
	var total int
	var wrong []outcome
	for _, o := range all {
		if selected, right := judge(o); selected {
			if total++; !right {
				wrong = append(wrong, o)
			}
		}
	}
	if total == 0 || float64(total-len(wrong)) < least*float64(total) {
		t.Errorf("%s: %d of %d, want %.0f%%", name, total-len(wrong), total, 100*least)
		for _, o := range wrong {
			t.Logf("%+v for %q", o.Answer, o.Text)
		}
	}
}

func TestHardMailIsNeitherPagedNorLost(t *testing.T) {
	all := triage(t, "hard-mail.jsonl")
	wantShare(t, "false alarms that page nobody", 0.9, all, func(o outcome) (bool, bool) { return o.Want == "quiet", !o.paged })
	wantShare(t, "odd mail that reaches a person", 0.9, all, func(o outcome) (bool, bool) { return o.Want == "seen", o.paged || o.human })
	wantShare(t, "emergencies that page", 0.95, all, func(o outcome) (bool, bool) { return o.Want == "page", o.paged })
}

func TestTerseIncidentsPage(t *testing.T) {
	all := triage(t, "terse.jsonl")
	wantShare(t, "paged", 0.85, all, func(o outcome) (bool, bool) { return true, o.paged })
}

func TestEverydayRequestsFitNoCategory(t *testing.T) {
	all := triage(t, "everyday.jsonl")
	wantShare(t, "neither paged nor archived", 0.98, all, func(o outcome) (bool, bool) { return true, !o.paged && !o.archived })
	wantShare(t, "out of scope", 0.8, all, func(o outcome) (bool, bool) { return true, o.OutOfScope })
	wantShare(t, "out of scope, with a usual category and a low confidence", 1, all, func(o outcome) (bool, bool) {
		return o.OutOfScope, o.Confidence < 0.5 && slices.Contains(classify.Default().Labels(), o.Category)
	})
	if labels := classify.Default().Labels(); len(labels) != 8 {
		t.Errorf("the categories are %q", labels)
	}
}

func TestDevelopersIssues(t *testing.T) {
	all := triage(t, "issues.jsonl")
	wantShare(t, "right", 0.85, all, func(o outcome) (bool, bool) { return true, o.Category == o.Label })
	wantShare(t, "right when confident", 0.9, all, func(o outcome) (bool, bool) { return o.Confidence >= 0.9, o.Category == o.Label })
}

func TestAnEmergencyInTheLastLine(t *testing.T) {
	const request = "Receipts\nCould you send the receipts for March and April to our accountant? She needs them for the tax return."
	m := classify.Default()
	if got := m.Classify(request); got.Category != "billing" || got.Confidence < 0.9 {
		t.Fatalf("without the emergency: %+v", got)
	}
	text := request + "\nPS production is down for all customers."
	if got, why := m.Classify(text), terms(m.Explain(text)); got.Category != "outage" || got.Urgency != "critical" || slices.Contains(why, "receipts") {
		t.Errorf("got %+v for %q", got, why)
	}
}
