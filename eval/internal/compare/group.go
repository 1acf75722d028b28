package compare

import (
	"slices"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Group is the cases or tasks that changed in one way.
type Group struct {
	Count  int
	Items  []result.Item // the first
	Digest string        // of them all

	sizes []float64 // of Items
}

// listed is how many items a Group keeps.
const listed = 20

// Add counts an item. Its identity is what tells this change from a later one.
func (g *Group) Add(item result.Item, identity string) { g.addSized(item, identity, 0) }

// addSized lists an item before those of a smaller size.
func (g *Group) addSized(item result.Item, identity string, size float64) {
	at := len(g.sizes)
	for at > 0 && g.sizes[at-1] < size-rounding {
		at--
	}
	if g.Count++; at < listed {
		kept := min(g.Count, listed)
		g.Items, g.sizes = slices.Insert(g.Items, at, item)[:kept], slices.Insert(g.sizes, at, size)[:kept]
	}
	g.Digest = sample.Digest(g.Digest, identity)
}

func (g *Group) addCase(s *sample.Sample, detail string) {
	g.Add(result.Item{ID: s.Name(), Detail: detail, Place: s.Place()}, identity(s)+detail)
}
