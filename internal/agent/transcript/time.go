package transcript

import "time"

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
