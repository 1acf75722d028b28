// Package price turns tokens into US dollars, from an embedded table and the user's own.
package price

import (
	_ "embed"
	"slices"
	"sync"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// What Cost names in place of a model, when a transcript lacks what the cost needs.
const (
	NoModel = "(model not recorded)"
	NoUsage = "(requests without recorded usage)"
)

//go:embed prices.yaml
var embeddedYAML []byte

var embedded = sync.OnceValue(func() *list {
	l, err := parseOwn("prices.yaml", embeddedYAML)
	if err != nil {
		panic(err) // a test loads it
	}
	return l
})

// Table holds prices. It is safe for concurrent use.
type Table struct {
	own         []*list // the user's; a later one wins
	fingerprint string
	resolved    sync.Map // a recorded name → its model, nil if unknown
}

// list is the prices of one source, by lower-case model name.
type list struct {
	dated  string
	models map[string]model
}

// model is a model's tiers, from the smallest context up.
type model []tier

// tier holds dollars a million tokens, for requests with more than above input tokens.
type tier struct {
	above                                              int64
	input, output, cacheRead, cacheWrite, cacheWrite1h float64
}

// Load returns the embedded table, overlaid by the given files.
func Load(paths ...string) (*Table, error) {
	var s Spec
	for _, path := range paths {
		s.sources = append(s.sources, source{path: path})
	}
	return s.Load("")
}

// Dated is the day on which the embedded prices held.
func (t *Table) Dated() string { return embedded().dated }

// Fingerprint changes whenever the user's prices do. It is "" if there are none.
func (t *Table) Fingerprint() string { return t.fingerprint }

// Cost prices the usage. If it names any unknown model, the cost is unknown and usd means nothing.
func (t *Table) Cost(usage []transcript.Usage) (usd float64, unknownModels []string) {
	for _, u := range usage {
		m := t.find(u.Model)
		switch {
		case u.Missing:
			unknownModels = append(unknownModels, NoUsage)
		case m != nil:
			usd += m.cost(u)
		case u.Model == "":
			unknownModels = append(unknownModels, NoModel)
		default:
			unknownModels = append(unknownModels, u.Model)
		}
	}
	if unknownModels != nil {
		slices.Sort(unknownModels)
		return 0, slices.Compact(unknownModels)
	}
	return usd, nil
}

func (t *Table) find(name string) model {
	if m, ok := t.resolved.Load(name); ok {
		return m.(model)
	}
	m := t.resolve(spellings(name))
	t.resolved.Store(name, m)
	return m
}

func (t *Table) resolve(names []string) model {
	for _, l := range slices.Backward(t.own) {
		if m := l.find(names); m != nil {
			return m
		}
	}
	return embedded().find(names)
}

func (l *list) find(names []string) model {
	for _, name := range names {
		if m := l.models[name]; m != nil {
			return m
		}
	}
	return nil
}

// cost bills a whole request at the tier that its input reaches, as the providers do.
func (m model) cost(u transcript.Usage) float64 {
	at := m[0]
	for _, t := range m[1:] {
		if !u.Total && u.Input > t.above {
			at = t
		}
	}
	hour := min(u.CacheWrite1h, u.CacheWrite)
	return (float64(max(u.Input-u.CacheRead-u.CacheWrite, 0))*at.input +
		float64(u.CacheRead)*at.cacheRead +
		float64(u.CacheWrite-hour)*at.cacheWrite +
		float64(hour)*at.cacheWrite1h +
		float64(u.Output)*at.output) / 1e6
}
