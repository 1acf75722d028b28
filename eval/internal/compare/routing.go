package compare

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/internal/text"
)

const (
	paging        = "page_oncall"
	listedTickets = 100
)

// shift counts the tickets that start and stop something.
type shift struct{ start, stop int }

func (s *shift) add(before, after bool) {
	if after && !before {
		s.start++
	} else if before && !after {
		s.stop++
	}
}

// Routing gathers what a change does to tickets' decisions. The zero value is empty.
type Routing struct {
	RoutingRegressions
	compared, changed     int
	actions               map[string]*shift
	human, held, priority shift
	paged, others         []result.Rerouting
}

// Add takes a case, with the label and the decision that it had before.
func (r *Routing) Add(now *sample.Sample, wasLabel string, before *sample.Decision) {
	r.add(now, wasLabel, before)
	after := now.Decision
	if before == nil || after == nil {
		return
	}
	if r.compared++; before.Same(after) {
		return
	}
	r.changed++
	if r.actions == nil {
		r.actions = map[string]*shift{}
	}
	for _, action := range slices.Concat(before.Actions, sample.Without(after.Actions, before.Actions)) {
		r.actions[action] = cmp.Or(r.actions[action], &shift{})
		r.actions[action].add(before.Takes(action), after.Takes(action))
	}
	r.human.add(before.Human, after.Human)
	r.held.add(len(before.Held) > 0, len(after.Held) > 0)
	r.priority.add(before.Priority < after.Priority, after.Priority < before.Priority)
	list, change := &r.others, ""
	if before.Takes(paging) != after.Takes(paging) {
		if list, change = &r.paged, "stops"; after.Takes(paging) {
			change = "starts"
		}
	}
	if len(*list) < listedTickets {
		why, rule := cause(now, wasLabel, before, after)
		*list = append(*list, result.Rerouting{ID: now.ID, Text: now.Text, Place: now.Place(),
			Before: before.String(), After: after.String(), Cause: why, RuleKey: rule, Paging: change})
	}
}

// Impact is nil if no case has a decision on both sides.
func (r *Routing) Impact() *result.Impact {
	if r.compared == 0 {
		return nil
	}
	tickets := slices.Concat(r.paged, r.others)
	impact := &result.Impact{Changed: r.changed, Tickets: tickets[:min(len(tickets), listedTickets)]}
	say := func(s *shift, start, stop, what string) {
		switch {
		case s == nil:
		case s.start > 0 && s.stop > 0:
			impact.Summary = append(impact.Summary, fmt.Sprintf("%s %s %s, %s %s", text.Count(s.start, "ticket"), agree(s.start, start), what, text.Grouped(s.stop), agree(s.stop, stop)))
		case s.start > 0:
			impact.Summary = append(impact.Summary, fmt.Sprintf("%s %s %s", text.Count(s.start, "ticket"), agree(s.start, start), what))
		case s.stop > 0:
			impact.Summary = append(impact.Summary, fmt.Sprintf("%s %s %s", text.Count(s.stop, "ticket"), agree(s.stop, stop), what))
		}
	}
	say(r.actions[paging], "start", "stop", "paging")
	say(&r.priority, "rise", "fall", "in priority")
	for _, action := range slices.Sorted(maps.Keys(r.actions)) {
		if action != paging {
			say(r.actions[action], "start", "stop", "getting "+action)
		}
	}
	say(&r.human, "start", "stop", "going to a human")
	say(&r.held, "start", "stop", "having an action held")
	return impact
}

func agree(n int, verb string) string {
	if n == 1 {
		return verb + "s"
	}
	return verb
}

// cause names the rule responsible, which is the first stage of the decision that differs, and gives its key in the rules.
func cause(now *sample.Sample, wasLabel string, before, after *sample.Decision) (string, [2]string) {
	gone, come := sample.Without(before.Hits, after.Hits), sample.Without(after.Hits, before.Hits)
	rerouted := before.Priority == after.Priority && len(sample.Differing(before.Actions, after.Actions)) > 0
	switch {
	case !now.Answers(wasLabel):
		return fmt.Sprintf("the category changed: %s → %s", wasLabel, now.Got), [2]string{}
	case rerouted && len(sample.Differing(before.Routes, after.Routes)) > 0:
		return "routes: " + cmp.Or(strings.Join(before.Routes, ", "), "none") + " → " + cmp.Or(strings.Join(after.Routes, ", "), "none"),
			[2]string{"routes", sample.Differing(before.Routes, after.Routes)[0]}
	case rerouted && len(after.Routes) > 0:
		return fmt.Sprintf("routing for P%d, or routes: %s", after.Priority, strings.Join(after.Routes, ", ")), [2]string{"routes", after.Routes[0]}
	case rerouted:
		return fmt.Sprintf("routing for P%d", after.Priority), [2]string{"routing", strconv.Itoa(after.Priority)}
	case before.Priority == after.Priority:
		return "a change in `human_review`, the confidence, or which labels have points", [2]string{"human_review"}
	case len(gone) > 0 && len(come) > 0:
		return strings.Join(gone, ", ") + " → " + strings.Join(come, ", "), ruleOf(come[0])
	case len(come) > 0:
		return "now scores " + strings.Join(come, ", "), ruleOf(come[0])
	case len(gone) > 0:
		return "no longer scores " + strings.Join(gone, ", "), ruleOf(gone[0])
	case len(after.Hits)+len(after.Actions) == 0:
		return "the subject gave another priority", [2]string{}
	}
	return "priority_bands", [2]string{"priority_bands", strconv.Itoa(min(before.Priority, after.Priority))}
}

// ruleOf gives the key of the rule behind a hit, such as "category:outage +90".
func ruleOf(hit string) [2]string {
	id := hit[:max(0, strings.LastIndexByte(hit, ' '))]
	if label, found := strings.CutPrefix(id, "category:"); found {
		return [2]string{"base_points", label}
	}
	if label, found := strings.CutPrefix(id, "urgency:"); found {
		return [2]string{"urgency_points", label}
	}
	return [2]string{"signals", id}
}

// RulesEffect is what an edit of the rules does to head's own answers, for a
// subject whose answers at the base are not known.
func RulesEffect(samples *sample.Store) *Routing {
	var routing Routing
	for s := range samples.All {
		routing.Add(s, s.Got, s.BaseDecision)
	}
	return &routing
}
