package check

// batchOf returns the range of calls that were made in parallel with one, itself included.
func (r *recording) batchOf(call int) (from, to int) {
	id := r.Calls[call].Batch
	for from = call; id != 0 && from > 0 && r.Calls[from-1].Batch == id; {
		from--
	}
	for to = call + 1; id != 0 && to < len(r.Calls) && r.Calls[to].Batch == id; {
		to++
	}
	return from, to
}

// batch matches expected calls to calls made in parallel, whose order means nothing.
type batch struct {
	*matching
	from, to int
}

// take finds w a call of the batch: a free one, or one whose owner can take another.
func (b batch) take(w *expectedCall, seen map[int]bool) bool {
	calls := b.between(w.name, b.from, b.to)
	for _, call := range calls {
		if b.owner[call] == nil && b.fits(w, call) {
			b.owner[call] = w
			return true
		}
	}
	for _, call := range calls {
		if b.owner[call] == nil || seen[call] || !b.fits(w, call) {
			continue
		}
		if seen == nil {
			seen = map[int]bool{}
		}
		if seen[call] = true; b.take(b.owner[call], seen) {
			b.owner[call] = w
			return true
		}
	}
	return false
}

// enter moves on to the batch that holds a call.
func (b *batch) enter(call int) {
	if call >= b.to {
		b.from, b.to = b.batchOf(call)
	}
}
