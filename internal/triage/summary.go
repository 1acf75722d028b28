package triage

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/triage/decide"
	"github.com/evalgate/evalgate/internal/triage/ingest"
	"github.com/evalgate/evalgate/internal/triage/state"
)

// summary is the counts, latency and cost of a run.
type summary struct {
	resumed []state.Intent // left pending by earlier runs
	took    time.Duration

	skipped                     [ingest.PullRequest + 1]int
	priorities                  map[int]int
	statuses                    map[decide.Status]int
	latencies                   []float64
	humans, fallbacks, unpriced int
	firstFailure                string
	cost                        float64
}

// add counts the run's decisions, once they have been acted on.
func (s *summary) add(decisions []*decide.Decision) {
	s.priorities, s.statuses = map[int]int{}, map[decide.Status]int{}
	for _, d := range decisions {
		s.priorities[d.Priority]++
		s.latencies = append(s.latencies, d.LatencyMS)
		for _, a := range d.Actions {
			s.statuses[a.Status]++
		}
		if d.NeedsHuman {
			s.humans++
		}
		if d.Fallback != "" {
			s.fallbacks, s.firstFailure = s.fallbacks+1, cmp.Or(s.firstFailure, d.Fallback)
		}
		if d.CostUSD == nil {
			s.unpriced++
		} else {
			s.cost += *d.CostUSD
		}
	}
	slices.Sort(s.latencies)
}

// undelivered reports whether an action has not arrived that should have by now.
func (s *summary) undelivered(leftToWorkers bool) bool {
	return s.statuses[decide.Failed] > 0 || s.statuses[decide.Queued] > 0 && !leftToWorkers || s.resumedDone() < len(s.resumed)
}

func (s *summary) resumedDone() (n int) {
	for _, in := range s.resumed {
		if in.Status == state.Done {
			n++
		}
	}
	return n
}

func (s *summary) describeCost() string {
	switch {
	case s.unpriced > 0:
		return fmt.Sprintf("unknown: the model has no price, or counted no tokens, for %s", text.Count(s.unpriced, "item"))
	case s.cost == 0:
		return "$0"
	}
	return fmt.Sprintf("$%.6f, or $%.2f for 1,000 items", s.cost, 1000*s.cost/float64(len(s.latencies)))
}

// counts is a list such as "2 done, 1 failed" that leaves out the zeros.
type counts []string

func (c *counts) add(n int, phrase string) {
	if n > 0 {
		*c = append(*c, phrase)
	}
}

// write prints the summary.
func (s *summary) write(w io.Writer) {
	items := counts{text.Count(len(s.latencies), "item")}
	for _, p := range slices.Sorted(maps.Keys(s.priorities)) {
		items.add(1, fmt.Sprintf("%s P%d", text.Grouped(s.priorities[p]), p))
	}
	items.add(s.humans, text.Grouped(s.humans)+" for a human")
	items.add(s.fallbacks, text.Grouped(s.fallbacks)+" by the built-in classifier because the provider failed")

	var skipped, actions, timing counts
	for effect, noun := range []string{ingest.BadRecord: "bad record", ingest.OtherFile: "other file", ingest.PullRequest: "pull request"} {
		if noun != "" {
			skipped.add(s.skipped[effect], text.Count(s.skipped[effect], noun))
		}
	}
	for _, status := range []decide.Status{decide.Done, decide.Queued, decide.Duplicate, decide.Grouped, decide.Held, decide.Failed} {
		actions.add(s.statuses[status], text.Grouped(s.statuses[status])+" "+string(status))
	}
	actions.add(s.statuses[decide.DryRun], text.Grouped(s.statuses[decide.DryRun])+" not taken in this dry run; pass `--live` to act")
	actions.add(len(s.resumed), fmt.Sprintf("%d picked up from an earlier run (%d done)", len(s.resumed), s.resumedDone()))
	if n := len(s.latencies); n > 0 {
		timing.add(n, fmt.Sprintf("p50 %.2f ms, p95 %.2f ms a decision", s.latencies[(n+1)/2-1], s.latencies[(95*n+99)/100-1]))
	}
	timing.add(1, s.took.Round(time.Millisecond).String()+" in all")
	var provider counts
	provider.add(s.fallbacks, console.Safe(text.Excerpt(s.firstFailure, 300)))
	for i, list := range []counts{items, provider, skipped, actions, timing, {s.describeCost()}} {
		if len(list) > 0 {
			fmt.Fprintf(w, "%-8s %s\n", []string{"Triaged", "Provider", "Skipped", "Actions", "Latency", "Cost"}[i], strings.Join(list, ", "))
		}
	}
}
