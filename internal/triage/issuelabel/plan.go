package issuelabel

import (
	"slices"
	"strings"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/internal/githubapi"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/ingest"
)

// history holds every label that an issue has had, in lower case, and whether it has it now.
type history map[string]bool

func labelHistory(current []githubapi.Label, events []githubapi.IssueEvent) history {
	h := history{}
	for _, e := range events {
		if e.Event == "labeled" || e.Event == "unlabeled" {
			h[strings.ToLower(e.Label.Name)] = e.Event == "labeled"
		}
	}
	for _, label := range current {
		if !h.had(label.Name) { // events are newer, but can lag behind a template's labels
			h[strings.ToLower(label.Name)] = true
		}
	}
	return h
}

func (h history) has(label string) bool { return h[strings.ToLower(label)] }

func (h history) had(label string) bool {
	_, ok := h[strings.ToLower(label)]
	return ok
}

// plan is what to do about one issue.
type plan struct {
	predicted *decide.Decision
	category  string          // the one that the issue is labelled with, or else the predicted one
	labels    []string        // from a multi-label model: the issue's categories, once those that may be added are
	routed    policy.Decision // for that category
	unsure    bool            // the category is only a guess
	humanWhy  string          // "" if it needs no human
	add       []string
}

// plan adds a kind of label only if the issue has never had one of that kind, except for a multi-label model's categories.
func (s *step) plan(item ingest.Item, predicted *decide.Decision, past history) plan {
	p := plan{predicted: predicted, category: predicted.Category}
	// The prediction comes first, since several categories can share a label.
	categories := append([]string{predicted.Category}, s.names.categories...)
	labelled := slices.IndexFunc(categories, func(c string) bool { return past.has(s.names.category(c)) })
	if labelled >= 0 {
		p.category = categories[labelled]
	}
	route := func(category string, labels []string) policy.Decision {
		return s.decider.Rules.DecideLabels(policy.Ticket{Text: item.Text(), Requester: item.Requester, Category: category, Urgency: predicted.Urgency, Confidence: 1}, labels)
	}
	if predicted.Labels != nil {
		var agreed bool
		p.labels, agreed = s.currentCategories(predicted.Labels, past)
		if agreed && route(predicted.Category, predicted.Labels).HumanWhy == predicted.HumanWhy {
			p.labels = predicted.Labels
		}
	}
	p.routed = route(p.category, p.labels)
	// A reason for a human that full confidence removes is doubt about the category.
	if p.humanWhy = p.routed.HumanWhy; labelled < 0 && predicted.HumanWhy != p.humanWhy {
		p.unsure, p.humanWhy = true, predicted.HumanWhy
	}

	hadCategory := slices.ContainsFunc(categories, func(c string) bool { return past.had(s.names.category(c)) })
	hadPriority := false
	for priority := range priorities {
		hadPriority = hadPriority || past.had(s.names.priority(priority))
	}
	rejected := hadCategory && labelled < 0 // a priority would rest on a category that a person removed
	add := func(label string, wanted bool) {
		if wanted && label != "" && !past.had(label) && !slices.Contains(p.add, label) {
			p.add = append(p.add, label)
		}
	}
	add(s.names.category(p.category), !hadCategory && !p.unsure)
	for _, category := range p.labels {
		add(s.names.category(category), true)
	}
	add(s.names.priority(p.routed.Priority), !hadPriority && !p.unsure && !rejected)
	add(s.names.byKey[needsHuman], p.humanWhy != "" && !rejected)
	return p
}

// currentCategories lists the categories that an issue is labelled with. A person who gave one that a
// multi-label model does not, or who removed one, disagrees with the model, which then adds none.
func (s *step) currentCategories(predicted []string, past history) (current []string, agreed bool) {
	agreed = true
	for _, category := range s.names.categories {
		name := s.names.category(category)
		if past.has(name) {
			current = append(current, category)
		}
		isPredicted := slices.ContainsFunc(predicted, func(c string) bool { return s.names.category(c) == name })
		agreed = agreed && (!past.had(name) || past.has(name) && isPredicted)
	}
	return current, agreed
}
