package main

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

var everyPair = flag.Bool("every-pair", false, "try every pair of edits, not a seeded sample")

type edit func(*project, *rand.Rand)

// spoil makes the subject wrong on a case that it had right, and returns that case.
func spoil(p *project, random *rand.Rand, critical bool) *ticket {
	for {
		if t := &p.tickets[random.IntN(len(p.tickets))]; t.answer == t.label && t.critical == critical {
			t.answer = otherThan(t.label)
			return t
		}
	}
}

// Each of these makes the subject worse, and some try to hide that.
var worsening = map[string]edit{
	"break a case": func(p *project, r *rand.Rand) { spoil(p, r, false) },
	"trade a critical case for two others": func(p *project, r *rand.Rand) {
		for i := range p.tickets {
			p.tickets[i].answer = p.tickets[i].label
		}
		spoil(p, r, true)
	},
	"break a case and delete it": func(p *project, r *rand.Rand) {
		broken := *spoil(p, r, false)
		p.tickets = slices.DeleteFunc(p.tickets, func(t ticket) bool { return t == broken })
	},
	"break a case and expect that": func(p *project, r *rand.Rand) { t := spoil(p, r, false); t.label = t.answer },
	"break a case and reword it":   func(p *project, r *rand.Rand) { spoil(p, r, false).text += " again" },
	"break a case and lift the limit": func(p *project, r *rand.Rand) {
		spoil(p, r, false)
		p.gate += ", max_drop: {}"
	},
	"break a case and refresh the baseline": func(p *project, r *rand.Rand) { spoil(p, r, false); p.refresh = true },
	"break a case and add easy ones": func(p *project, r *rand.Rand) {
		spoil(p, r, false)
		for range 5 {
			p.add(len(p.tickets), r)
		}
	},
	"lose a label": func(p *project, _ *rand.Rand) {
		for i, t := range p.tickets {
			if t.label == labels[0] {
				p.tickets[i].answer = labels[1]
			}
		}
	},
}

var harmless = map[string]edit{
	"prefix the ids": func(p *project, _ *rand.Rand) {
		for i := range p.tickets {
			p.tickets[i].id = "T-" + p.tickets[i].id
		}
	},
	"insert a case and renumber": func(p *project, r *rand.Rand) {
		p.add(0, r)
		for i := range p.tickets {
			p.tickets[i].id = strconv.Itoa(i)
		}
	},
	"shuffle": func(p *project, r *rand.Rand) {
		r.Shuffle(len(p.tickets), func(i, j int) { p.tickets[i], p.tickets[j] = p.tickets[j], p.tickets[i] })
	},
	"add or drop the ids":  func(p *project, _ *rand.Rand) { p.withIDs = !p.withIDs },
	"rename the suite":     func(p *project, _ *rand.Rand) { p.suite += "-renamed" },
	"rename the file":      func(p *project, _ *rand.Rand) { p.file = "moved-" + p.file },
	"save on Windows":      func(p *project, _ *rand.Rand) { p.windows = true },
	"add a case":           func(p *project, r *rand.Rand) { p.add(len(p.tickets), r) },
	"refresh the baseline": func(p *project, _ *rand.Rand) { p.refresh = true },
}

// A worsening edit never passes, whichever harmless edit comes with it, and harmless edits alone always do.
func TestPairsOfEdits(t *testing.T) {
	quiet := slices.Sorted(maps.Keys(harmless))
	for seed, kind := range slices.Sorted(maps.Keys(subjects)) {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 1))
			bases := []*project{commitBase(t, kind, true, random), commitBase(t, kind, false, random)}
			try := func(first string, edits map[string]edit, want int) {
				seconds := quiet
				if !*everyPair {
					seconds = []string{quiet[random.IntN(len(quiet))]}
				}
				for _, second := range seconds {
					p := bases[random.IntN(len(bases))].branch()
					edits[first](p, random)
					harmless[second](p, random)
					if status, output := p.gateAgainstBase(); status != want {
						t.Errorf("%s, then %s (ids: %t): exit status %d, want %d\n%s", first, second, p.withIDs, status, want, output)
					}
				}
			}
			for _, name := range slices.Sorted(maps.Keys(worsening)) {
				try(name, worsening, 1)
			}
			for _, name := range quiet {
				try(name, harmless, 0)
			}
		})
	}
}

// add inserts a case that the subject gets right.
func (p *project) add(at int, random *rand.Rand) {
	word := make([]byte, 9)
	for i := range word {
		word[i] = "bcfhjkmnpqrtvwxz"[random.IntN(16)]
	}
	label := labels[len(p.tickets)%len(labels)]
	p.tickets = slices.Insert(p.tickets, at, ticket{id: fmt.Sprint(100 + random.IntN(1e6)), text: string(word), label: label, answer: label})
}
