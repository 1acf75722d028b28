package subject

import (
	"fmt"
	"strconv"
	"sync"

	"github.com/evalgate/evalgate/engine/policy"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/config/load"
)

// router applies the rules, and keeps one copy of each distinct decision.
type router struct {
	rules, before *policy.Rules

	mu    sync.RWMutex
	known map[string]*sample.Decision
}

func newRouter(rules, before *policy.Rules) *router {
	return &router{rules: rules, before: before, known: map[string]*sample.Decision{}}
}

// router is nil for a suite that names no rules.
func (c caseFiles) router(env *Env) (*router, error) {
	if c.RulesName() == "" {
		return nil, nil
	}
	rules, err := load.Rules(c.Suite)
	return newRouter(rules, env.BaseRules), err
}

// ruleFields lists the columns that the suite's rules or the base's test.
func (c caseFiles) ruleFields(env *Env) (names []string) {
	if c.RulesName() == "" && c.Subject.Builtin == nil {
		return nil
	}
	own, _ := load.Rules(c.Suite) // Start reports the error
	for _, rules := range []*policy.Rules{own, env.BaseRules} {
		if rules != nil {
			names = append(names, sample.Without(rules.Fields(), names)...)
		}
	}
	return names
}

// route adds the decision on an answer, and the one that the base's rules would make.
func (r *router) route(a *sample.Attempt) {
	if r == nil || a.Error != "" {
		return
	}
	ticket := policy.Ticket{Text: a.Source.Text, Requester: a.Requester, Category: a.Got, Urgency: a.Urgency, Confidence: 1, Fields: &a.Source}
	if len(a.Labels) > 0 {
		ticket.Category = a.Labels[0]
	}
	if a.Confidence != nil {
		ticket.Confidence = *a.Confidence
	}
	if a.Decision = r.shared('h', r.rules.DecideLabels(ticket, a.Labels)); r.before != nil {
		a.BaseDecision = r.shared('b', r.before.DecideLabels(ticket, a.Labels))
	}
}

// shared keys a decision by its rules, hits, routes, holds and need for a human, from which the rest follows.
func (r *router) shared(rules byte, d policy.Decision) *sample.Decision {
	key := strconv.AppendBool(append(make([]byte, 0, 128), rules), d.NeedsHuman)
	for _, hit := range d.Hits {
		key = strconv.AppendInt(append(append(append(key, 0), hit.ID...), 0), int64(hit.Points), 10)
	}
	for i, names := range [...][]string{d.Routes, d.Actions, d.Held} {
		for _, name := range names {
			key = append(append(key, byte(1+i)), name...)
		}
	}
	r.mu.RLock()
	decision := r.known[string(key)]
	r.mu.RUnlock()
	if decision != nil {
		return decision
	}
	decision = &sample.Decision{Priority: d.Priority, Actions: d.Actions, Held: d.Held, Routes: d.Routes, Human: d.NeedsHuman}
	for _, hit := range d.Hits {
		if hit.Points != 0 {
			decision.Hits = append(decision.Hits, fmt.Sprintf("%s %+d", hit.ID, hit.Points))
		}
	}
	r.mu.Lock()
	r.known[string(key)] = decision
	r.mu.Unlock()
	return decision
}
