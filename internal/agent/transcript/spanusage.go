package transcript

import (
	"maps"
	"slices"
	"strings"
)

var usagePrefixes = []string{"gen_ai.usage.", "llm.token_count.", "llm.usage.", "ai.usage.", "gen_ai.aggregated_usage.", "llm.token_usage."}

// usageName returns the name of an attribute within a usage record, or "" if it is not part of one.
func usageName(attribute string) string {
	for _, prefix := range usagePrefixes {
		if name, ok := strings.CutPrefix(attribute, prefix); ok {
			return name
		}
	}
	if slices.Contains([]string{"input_tokens", "output_tokens", "cache_read_tokens", "cache_creation_tokens"}, attribute) { // Claude Code's
		return attribute
	}
	return ""
}

// usage reads a span's tokens and cost. It is nil if there are no tokens.
func (a attributes) usage(conv *conversation) *usageRecord {
	var names []string
	for name, n := range a {
		if n != nil && len(n.Kids) == 0 && usageName(name) != "" {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var counts tokenCounts
	for _, name := range names {
		counts.add(plainName(usageName(name)), &node{Key: name, Raw: a[name].Raw, Line: a[name].Line})
	}
	// The conventions count cached tokens in the input, under names that Anthropic uses for the opposite.
	// A collector may add them beside Claude Code's own.
	counts.cacheApart = a.get("input_tokens") != nil && count(a.get("input_tokens")) == counts.input
	counts.cacheInside = !counts.cacheApart
	counts.hasOutput = counts.hasOutput || a.operation() == "embeddings" || a.kind() == "EMBEDDING" || a.str("llm.request.type") == "embedding"
	usage := conv.settle(counts, a.model())
	// Google's kit keeps the response, whose counts include the thinking.
	if whole := conv.usage(usageIn(a.get("gcp.vertex.agent.llm_response").Inner()), a.model()); sum(whole).Output > 0 {
		usage = whole
	}
	if usage == nil {
		return nil
	}
	cost := dollars(a.get("llm.cost.total", "gen_ai.usage.cost", "operation.cost", "gen_ai.cost.total_cost", "gen_ai.usage.total_cost"))
	if in, out := dollars(a.get("gen_ai.usage.input_cost")), dollars(a.get("gen_ai.usage.output_cost")); cost == 0 && in > 0 && out > 0 {
		cost = in + out
	}
	return &usageRecord{usage: usage, cost: cost}
}

// sumUsage counts the spans with no usage below them, since parents repeat their children's.
func (t *trace) sumUsage() {
	for _, s := range t.order {
		for p := s.parent; s.recorded != nil && p != nil && !p.usageBelow; p = p.parent {
			p.usageBelow = true
		}
	}
	var records []usageRecord
	missing, below := false, map[*span][]Usage{}
	for _, s := range t.order {
		switch {
		case s.usageBelow:
		case s.recorded != nil:
			records = append(records, s.withModel(*s.recorded))
			s.parent.nearest(func(p *span) bool {
				if p.recorded != nil {
					below[p] = []Usage{sum(append(below[p], s.recorded.usage...))}
				}
				return false
			})
		case s.needsUsage:
			missing = missing || s.nearest(func(p *span) bool { return p.recorded != nil && !p.usageBelow }) == nil
		}
	}
	for _, p := range slices.SortedFunc(maps.Keys(below), func(a, b *span) int { return a.start.Compare(b.start) }) {
		own, parts := sum(p.recorded.usage), below[p][0]
		switch rest := own.beyond(parts); {
		case rest == nil:
		case own.Input == parts.Input: // only the parent counts the thinking
			if p.parent.nearest(func(q *span) bool { return q.recorded != nil && sum(q.recorded.usage) == own }) == nil && !p.isTotal {
				records = append(records, p.withModel(usageRecord{usage: rest}))
			}
		default: // requests have no span, or the agent counts earlier runs too
			missing = true
		}
	}
	t.setUsage(records, missing)
}

func (s *span) withModel(u usageRecord) usageRecord {
	named := s.nearest(func(p *span) bool { return p.model != "" })
	for i := range u.usage {
		if u.usage[i].Total = s.isTotal; named != nil && u.usage[i].Model == "" {
			u.usage[i].Model = named.model
		}
	}
	return u
}

// nearest searches a span and its ancestors. The bound also ends a cycle of parents.
func (s *span) nearest(match func(*span) bool) *span {
	for range 64 {
		if s == nil || match(s) {
			return s
		}
		s = s.parent
	}
	return nil
}
