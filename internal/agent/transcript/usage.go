package transcript

import (
	"cmp"
	"strings"
	"time"
)

// usageRecord is what one request recorded of its usage and cost. A cost of 0 is none:
// that is what loggers write for a model whose price they do not know.
type usageRecord struct {
	id    string // of the response; a later record replaces an earlier one
	usage Usage
	cost  float64
}

func (u Usage) isZero() bool { return u.Input == 0 && u.Output == 0 }

func count(n *node) int64 { return min(max(n.Int(), 0), 1<<50) }

// readUsage reads token counts under any provider's names.
func readUsage(n *node, model string) Usage {
	u := Usage{Model: strings.Clone(model)}
	if !n.IsObject() {
		return u
	}
	inclusive := n.Get("prompt_tokens", "promptTokens", "tokens_sent", "total_prompt_tokens")
	details := n.Get("prompt_tokens_details", "input_tokens_details")
	u.Input = count(cmp.Or(inclusive, n.Get("input_tokens", "inputTokens")))
	u.Output = count(n.Get("completion_tokens", "output_tokens", "outputTokens", "completionTokens", "tokens_received", "total_completion_tokens"))
	read := count(n.Get("cache_read_input_tokens", "cacheReadInputTokens"))
	write := count(n.Get("cache_creation_input_tokens", "cacheCreationInputTokens"))
	if inclusive == nil && details == nil {
		u.Input += read + write // Anthropic counts these apart
	}
	u.CacheRead = cmp.Or(read, count(details.Get("cached_tokens")),
		count(n.Get("cached_tokens", "cached_input_tokens", "cache_read_tokens", "prompt_cache_hit_tokens", "total_cached_tokens")))
	u.CacheWrite = cmp.Or(write, count(details.Get("cache_write_tokens", "cache_creation_tokens")), count(n.Get("cache_write_tokens")))
	u.CacheWrite1h = count(cmp.Or(n.Get("cache_creation"), details.Get("cache_creation_token_details")).Get("ephemeral_1h_input_tokens"))
	return u
}

func dollars(n *node) float64 {
	if v, ok := n.Float(); ok && v > 0 && v < 1e12 {
		return v
	}
	return 0
}

// readUsageOf records the usage that a response or message carries, for its events from the given one on.
func (conv *conversation) readUsageOf(response *node, from int) {
	usage := response.Get("usage")
	b := usageRecord{
		id:    response.Get("id").Str(),
		usage: readUsage(usage, cmp.Or(response.Get("model"), response.Get("raw_data").Get("model")).Str()),
		cost:  dollars(cmp.Or(usage.Get("cost"), response.Get("cost"))),
	}
	if !b.usage.isZero() || b.cost > 0 {
		conv.addUsage(b, from)
	}
}

func (conv *conversation) addUsage(b usageRecord, from int) {
	conv.usages = append(conv.usages, b)
	conv.markCounted(from)
}

func (conv *conversation) markCounted(from int) {
	for i := from; i < len(conv.events); i++ {
		conv.events[i].counted = true
	}
}

// readTime reads a date, or a Unix time in the unit that its size implies.
func readTime(n *node) time.Time {
	if v, ok := n.Float(); ok {
		switch {
		case v > 1e17:
			return time.Unix(0, n.Int()).UTC()
		case v > 1e14:
			return time.UnixMicro(n.Int()).UTC()
		case v > 1e11:
			return time.UnixMicro(int64(v * 1e3)).UTC()
		case v > 1e8:
			return time.UnixMicro(int64(v * 1e6)).UTC()
		}
		return time.Time{}
	}
	return parseTime(n.Str())
}

func parseTime(s string) time.Time {
	if len(s) >= len(time.DateTime) {
		s = s[:10] + "T" + s[11:]
		for _, layout := range [...]string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700"} {
			if t, err := time.Parse(layout, s); err == nil {
				return t.UTC()
			}
		}
	}
	return time.Time{}
}

// between returns the time from start to end, if both were recorded.
func between(start, end time.Time) *time.Duration {
	if start.IsZero() || end.Before(start) {
		return nil
	}
	return new(end.Sub(start))
}

func duration(n *node, unit time.Duration) *time.Duration {
	if v, ok := n.Float(); ok && v >= 0 && v*float64(unit) < 1<<62 {
		return new(time.Duration(v * float64(unit)))
	}
	return nil
}

// period is the earliest and latest of some times.
type period struct{ start, end time.Time }

func (p *period) include(times ...time.Time) {
	for _, t := range times {
		if !t.IsZero() && (p.start.IsZero() || t.Before(p.start)) {
			p.start = t
		}
		if t.After(p.end) {
			p.end = t
		}
	}
}

// length is nil for a single moment, which measures nothing.
func (p period) length() *time.Duration {
	if p.start.Equal(p.end) {
		return nil
	}
	return between(p.start, p.end)
}
