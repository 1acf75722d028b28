package check

import (
	"slices"
)

// binding is the part of a run that belongs to one step.
type binding struct {
	from, to int     // the calls that were searched
	calls    []int   // to the step's own tools
	found    int     // how many of its tools were called in order
	report   *report // the first that the server took
	failure  *report // any in which the agent gave up the step
}

// attempt is the stretch of a run that is graded, with its reports.
type attempt struct {
	from, to int
	reports  []report
}

// lastAttempt leaves out what came before the agent last started the workflow again.
func (all steps) lastAttempt(r *recording) attempt {
	var last attempt
	current := attempt{to: len(r.Calls)}
	for i, t := range r.tools {
		switch {
		case t.own == reportTool:
			if p, ok := r.readReport(i); ok {
				current.reports = append(current.reports, p)
			}
		case (t.own == resetTool || t.own == loadTool) && !r.Calls[i].Error && current.reports != nil:
			last, current = attempt{current.from, i, current.reports}, attempt{from: i, to: len(r.Calls)}
		}
	}
	// A reset with no work after it only tidied up.
	if last.reports != nil && current.reports == nil && len(r.between(all[0].Tools[0], current.from, current.to)) == 0 {
		return last
	}
	return current
}

// bind gives each step the calls up to its report, or without one the next calls of its tools.
func (all steps) bind(r *recording, a attempt) []binding {
	bindings := make([]binding, len(all))
	byStep := make([][]*report, len(all))
	for i, p := range a.reports {
		if 0 <= p.step && p.step < len(all) {
			byStep[p.step] = append(byStep[p.step], &a.reports[i])
		}
	}
	after := -1
	wanted := map[string]int{} // how often the steps still to bind need each tool
	for i, s := range all {
		for _, p := range byStep[i] {
			if bindings[i].report == nil && p.call > after {
				bindings[i].report, after = p, p.call
			}
			if bindings[i].failure == nil && !p.passed() {
				bindings[i].failure = p
			}
		}
		for _, tool := range s.Tools {
			wanted[tool]++
		}
	}
	limit := a.to
	for i := range slices.Backward(bindings) {
		if bindings[i].report != nil {
			limit = bindings[i].report.call
		}
		bindings[i].to = limit
	}
	from := a.from
	for i, s := range all {
		b := &bindings[i]
		b.from = from
		end := b.findTools(r, s.Tools, wanted)
		if b.report == nil && b.found == len(s.Tools) && i+1 < len(all) {
			// Further calls of its tools are retries, until the next step begins.
			if next := r.between(all[i+1].Tools[0], end, b.to); len(next) > 0 {
				b.to = next[0]
			} else {
				b.to = afterRetries(r, s, all[i+1:], end, b.to)
			}
		}
		if b.report == nil && b.found < len(s.Tools) {
			// The step has failed. The steps after it keep the calls that are theirs.
			for _, later := range all[i+1:] {
				if next := r.between(later.Tools[0], end, b.to); len(next) > 0 {
					b.to = next[0]
				}
			}
		}
		b.collect(r, s.Tools)
		from = b.to
	}
	return bindings
}

// afterRetries ends a step whose successor never begins, so that what the run did instead is not counted as the step's.
func afterRetries(r *recording, s step, later steps, from, to int) int {
	for _, other := range later {
		for _, tool := range other.Tools {
			if calls := r.between(tool, from, to); len(calls) > 0 && !slices.Contains(s.Tools, tool) {
				to = calls[0]
			}
		}
	}
	for _, tool := range s.Tools {
		if calls := r.between(tool, from, to); len(calls) > 0 {
			from = calls[len(calls)-1] + 1
		}
	}
	return from
}

// collect takes every call of the tools within the binding.
func (b *binding) collect(r *recording, tools []string) {
	for _, tool := range slices.Compact(slices.Sorted(slices.Values(tools))) {
		b.calls = append(b.calls, r.between(tool, b.from, b.to)...)
	}
	slices.Sort(b.calls)
	b.calls = slices.Compact(b.calls)
}

// findTools looks for the tools in order, and returns the index after the last one found.
// Calls made in parallel count in any order.
func (b *binding) findTools(r *recording, tools []string, wanted map[string]int) int {
	at, end := b.from, b.from
	var used []int
	for _, tool := range tools {
		calls := r.between(tool, at, b.to)
		for len(calls) > 0 && slices.Contains(used, calls[0]) {
			calls = calls[1:]
		}
		if len(calls) == 0 {
			break
		}
		wanted[tool]--
		// A call that errored gives way to its retry, if the steps to come can spare one.
		for b.report == nil && b.found == len(tools)-1 && r.Calls[calls[0]].Error && len(calls)-1 > wanted[tool] && calls[1] == r.nextWork(calls[0]) {
			calls = calls[1:]
		}
		start, _ := r.batchOf(calls[0])
		at, end, used = max(b.from, start), max(end, calls[0]+1), append(used, calls[0])
		b.found++
	}
	return end
}

func (r *recording) nextWork(call int) int {
	i, _ := slices.BinarySearch(r.work, call+1)
	return r.work[min(i, len(r.work)-1)]
}
