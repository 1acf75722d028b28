package transcript

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/agent/transcript/jsontree"
)

// usageRecord is what one request recorded of its usage and cost. A cost of 0 is none:
// that is what loggers write for a model whose price they do not know.
type usageRecord struct {
	id    string  // of the response; a later record replaces an earlier one
	usage []Usage // several if the provider sampled more than once for the request
	cost  float64
}

// ResponseUsage reads the usage in the body of a provider's response. It is nil if there is none,
// and has an entry that is Missing if the counts are incomplete or were not understood.
func ResponseUsage(body []byte) []Usage {
	n, err := jsontree.Parse(string(body), 1)
	if err != nil {
		return nil
	}
	var conv conversation
	return conv.usage(usageIn(n), modelIn(n))
}

var usageKeys = []string{"usage", "usage_metadata", "usageMetadata", "token_usage", "tokenUsage", "totalUsage", "models_usage"}

// usageIn finds the usage of a response or a message.
func usageIn(n *node) *node {
	if usage := n.Get(usageKeys...); usage.IsSet() {
		return usage
	}
	return n.Get("response_metadata", "metadata", "meta", "_meta", "x_groq").Get(usageKeys...)
}

func modelIn(n *node) string {
	keys := []string{"model", "model_name", "modelVersion", "model_version", "modelId"}
	return cmp.Or(n.Get(keys...), n.Get("response_metadata", "metadata", "meta", "_meta", "raw_data").Get(keys...)).Str()
}

// usage reads a usage record, and marks the conversation as not read if it has a count that is not understood.
func (conv *conversation) usage(n *node, model string) []Usage {
	if !n.IsObject() {
		return nil
	}
	own := conv.settle(countTokens(n), model)
	// Anthropic's own counts leave out compaction, advisors and abandoned attempts. Each has its model.
	var all []Usage
	hasOwn := false
	for step := range n.Get("iterations").All {
		usage := conv.settle(countTokens(step), cmp.Or(step.Get("model").Str(), model))
		all, hasOwn = append(all, usage...), hasOwn || usage != nil && strings.HasSuffix(step.Get("type").Str(), "message") && step.Get("type").Str() != "advisor_message"
	}
	if !hasOwn {
		return append(all, own...)
	}
	if len(own) > 0 {
		all = append(all, own[0].beyond(sum(all))...)
	}
	return all
}

// settle makes usage of the counts, followed by a Missing entry if they are only a lower bound.
func (conv *conversation) settle(c tokenCounts, model string) (usage []Usage) {
	u, complete, unknown := c.reconcile()
	if u.Model = strings.Clone(model); u.Input+u.Output > 0 {
		usage = append(usage, u)
	}
	if unknown != nil {
		conv.cannotRead(unknown, "the usage has the unknown count `%s`, which may be tokens", excerpt(unknown.Key))
	}
	if unknown != nil || !complete {
		usage = append(usage, Usage{Missing: true})
	}
	return usage
}

func sum(usage []Usage) (total Usage) {
	for _, u := range usage {
		total.Input += u.Input
		total.Output += u.Output
		total.CacheRead += u.CacheRead
		total.CacheWrite += u.CacheWrite
		total.CacheWrite1h += u.CacheWrite1h
		total.Missing = total.Missing || u.Missing
	}
	return total
}

// beyond returns what a total counts in addition to its known parts, if anything.
func (u Usage) beyond(parts Usage) []Usage {
	u.Input, u.Output = max(u.Input-parts.Input, 0), max(u.Output-parts.Output, 0)
	u.CacheRead = min(max(u.CacheRead-parts.CacheRead, 0), u.Input)
	u.CacheWrite = min(max(u.CacheWrite-parts.CacheWrite, 0), u.Input-u.CacheRead)
	if u.CacheWrite1h = max(u.CacheWrite1h-parts.CacheWrite1h, 0); u.Input+u.Output == 0 {
		return nil
	}
	return []Usage{u}
}

// asTotals marks usage as covering several requests.
func asTotals(usage []Usage) []Usage {
	for i := range usage {
		usage[i].Total = true
	}
	return usage
}

func dollars(n *node) float64 {
	if v, ok := n.Float(); ok && v > 0 && v < 1e12 {
		return v
	}
	return 0
}

// readUsageOf records the usage that a response or message carries, for its events from the given one on.
func (conv *conversation) readUsageOf(response *node, from int) {
	usage := usageIn(response)
	cost := cmp.Or(usage.Get("cost", "total_cost"), response.Get("cost"))
	if usage == nil && cost == nil {
		return
	}
	u := usageRecord{id: response.Get("id", "responseId", "response_id").Str(), usage: conv.usage(usage, modelIn(response)), cost: dollars(cost)}
	var parts []Usage // Groq's compound systems list the models that they used
	for part := range response.Get("usage_breakdown").Get("models").All {
		parts = append(parts, conv.usage(part.Get("usage"), part.Get("model").Str())...)
	}
	if total := sum(u.usage); parts != nil && !total.Missing {
		total.Model = strings.Clone(modelIn(response))
		u.usage = slices.Concat(parts, total.beyond(sum(parts)))
	}
	if usage != nil && usage.Key == "totalUsage" {
		asTotals(u.usage)
	}
	conv.addUsage(u, from)
}

func (conv *conversation) addUsage(u usageRecord, from int) {
	if u.usage != nil || u.cost > 0 {
		conv.usages = append(conv.usages, u)
		conv.markCounted(from)
	}
}

func (conv *conversation) markCounted(from int) {
	for i := from; i < len(conv.events); i++ {
		conv.events[i].counted = true
	}
}

// setUsage sets the usage, and the cost if every request recorded its own.
func (r *Run) setUsage(records []usageRecord, missing bool) {
	cost, priced := 0.0, len(records) > 0 && !missing
	for _, u := range records {
		r.Usage = append(r.Usage, u.usage...)
		missing, cost, priced = missing || u.usage == nil, cost+u.cost, priced && u.cost > 0
	}
	if priced {
		r.CostUSD = &cost
	}
	missing = missing || sum(r.Usage).Missing
	if r.Usage = slices.DeleteFunc(r.Usage, func(u Usage) bool { return u.Missing }); len(r.Usage) == 0 {
		r.Usage = nil
	} else if missing {
		r.Usage = append(r.Usage, Usage{Missing: true})
	}
}

// reconcile compares the requests' usage with totals that were recorded beside it, and keeps the fuller.
func (r *Run) reconcile(totals []Usage, preferTotals bool) {
	parts, complete := r.Tokens()
	switch total := sum(totals); {
	case total.Input+total.Output == 0:
	case preferTotals || !complete && total.Input >= parts.Input && total.Output >= parts.Output:
		r.Usage = totals
	case complete && (total.Input > parts.Input || total.Output > parts.Output):
		if r.CostUSD = nil; total.Input >= parts.Input && total.Output >= parts.Output {
			r.Usage = totals
		} else {
			r.Usage = append(r.Usage, Usage{Missing: true})
		}
	}
}
