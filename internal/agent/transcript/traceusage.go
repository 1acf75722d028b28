package transcript

// sumUsage counts the spans with no usage below them, since parents repeat their children's.
func (t *trace) sumUsage() {
	for _, s := range t.order {
		for p := s.parent; s.bill != nil && p != nil && !p.billedBelow; p = p.parent {
			p.billedBelow = true
		}
	}
	var bills []bill
	unmetered := false
	for _, s := range t.order {
		switch {
		case s.billedBelow:
		case s.bill != nil:
			if named := s.nearest(func(p *span) bool { return p.model != "" }); named != nil {
				s.bill.usage.Model = named.model
			}
			bills = append(bills, *s.bill)
		case s.owes:
			unmetered = unmetered || s.nearest(func(p *span) bool { return p.bill != nil && !p.billedBelow }) == nil
		}
	}
	t.account(bills, unmetered)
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
