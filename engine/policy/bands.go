package policy

import (
	"cmp"
	"slices"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const maxSLAHours = 1_000_000

type bandEntry struct {
	MinScore yamlfile.At[int] `yaml:"min_score"`
	Priority word             `yaml:"priority"`
	Place    diag.Place
}

func (c *compiler) addBands(f *rulesFile) {
	slas := byPriority(c, f.SLAHours, c.sla)
	routes := byPriority(c, f.Routing, func(e yamlfile.Entry[[]word]) []string { return c.define(e.Value) })
	lines := map[int]int{}
	for _, e := range f.Bands {
		if !e.MinScore.Set() || !e.Priority.Set() {
			c.errs.Add(e.Place.Errorf("a band needs both `min_score` and `priority`, as in {min_score: 60, priority: 2}"))
			continue
		}
		b := band{minScore: e.MinScore.Value, priority: c.priority(e.Priority.Value, e.Priority.Place)}
		if first, repeated := lines[b.minScore]; repeated {
			c.errs.Add(e.Place.Errorf("the band on line %d also starts at %d; give each band its own `min_score`", first, b.minScore))
		}
		lines[b.minScore] = e.Place.Line
		var timed bool
		if b.sla, timed = slas[b.priority]; !timed && b.priority > 0 {
			c.errs.Add(e.Place.Errorf("priority %d has no SLA; add it to `sla_hours`, as in %[1]d: 24", b.priority))
		}
		if b.actions = routes[b.priority]; len(b.actions) == 0 && b.priority > 0 {
			c.errs.Add(e.Place.Errorf("priority %d has no route; add it to `routing`, as in %[1]d: [create_ticket]", b.priority))
		}
		c.bands = append(c.bands, b)
	}
	slices.SortFunc(c.bands, func(a, b band) int { return cmp.Compare(b.minScore, a.minScore) })
	switch n := len(c.bands); {
	case len(f.Bands) == 0:
		c.errs.Add(f.Place.Errorf("`priority_bands` is missing; add at least [{min_score: 0, priority: 3}]"))
	case n == len(f.Bands) && c.bands[n-1].minScore > 0:
		at := diag.Place{File: f.Place.File, Line: lines[c.bands[n-1].minScore]}
		c.errs.Add(at.Errorf("a score below %d fits no band; add one with `min_score: 0`", c.bands[n-1].minScore))
	}
}

// byPriority reads a mapping whose keys are priorities, written 1 or P1.
func byPriority[In, Out any](c *compiler, entries yamlfile.Entries[In], read func(yamlfile.Entry[In]) Out) map[int]Out {
	values := map[int]Out{}
	for _, e := range entries {
		priority := c.priority(e.Key, e.Place)
		if _, repeated := values[priority]; repeated && priority > 0 {
			c.errs.Add(e.Place.Errorf("priority %d is repeated; remove one", priority))
		}
		values[priority] = read(e)
	}
	return values
}

// priority returns 0 after an error.
func (c *compiler) priority(written string, at diag.Place) int {
	priority, err := text.Priority(written)
	if err != nil {
		c.errs.Add(at.Errorf("%w", err))
	} else if priority == 0 {
		c.errs.Add(at.Errorf("the priority is missing; write it as 1 or P1"))
	}
	return priority
}

func (c *compiler) sla(e yamlfile.Entry[float64]) time.Duration {
	if e.Value <= 0 || e.Value > maxSLAHours {
		c.errs.Add(e.Place.Errorf("an SLA of %v hours is out of range; write more than 0, and at most %s", e.Value, text.Grouped(maxSLAHours)))
	}
	return time.Duration(e.Value * float64(time.Hour)).Round(time.Millisecond)
}
