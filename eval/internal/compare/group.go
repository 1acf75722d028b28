package compare

import (
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Group is the cases or tasks that changed in one way.
type Group struct {
	Count  int
	Items  []result.Item // the first
	Digest string        // of them all
}

// listed is how many items a Group keeps.
const listed = 20

// Add counts an item. Its identity is what tells this change from a later one.
func (g *Group) Add(item result.Item, identity string) {
	if g.Count++; g.Count <= listed {
		g.Items = append(g.Items, item)
	}
	g.Digest = sample.Digest(g.Digest, identity)
}

func (g *Group) addCase(s *sample.Sample, detail string) {
	g.Add(result.Item{ID: s.Name(), Detail: detail, Place: s.Place()}, identity(s)+detail)
}
