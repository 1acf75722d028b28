package transcript

// sumUsage counts the spans with no usage below them, since parents repeat their children's.
func (t *trace) sumUsage() {
	for _, s := range t.order {
		for p := s.parent; s.recorded != nil && p != nil && !p.usageBelow; p = p.parent {
			p.usageBelow = true
		}
	}
	var usages []usageRecord
	usageMissing := false
	for _, s := range t.order {
		switch {
		case s.usageBelow:
		case s.recorded != nil:
			if named := s.nearest(func(p *span) bool { return p.model != "" }); named != nil {
				s.recorded.usage.Model = named.model
			}
			usages = append(usages, *s.recorded)
		case s.needsUsage:
			usageMissing = usageMissing || s.nearest(func(p *span) bool { return p.recorded != nil && !p.usageBelow }) == nil
		}
	}
	t.setUsage(usages, usageMissing)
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
