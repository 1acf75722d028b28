package policy

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// Grouping says which actions similar tickets share, so that one incident pages once.
type Grouping struct {
	Actions       []string
	Window        time.Duration // from the incident's first ticket
	MinSimilarity float64       // 0 for the default
	Embeddings    string        // optional: a model whose vectors are compared too
	By            []string      // fields that must be equal, besides the category
}

// Grouping returns the rules' `group`. Without one it has no Actions.
func (r *Rules) Grouping() Grouping {
	g := r.grouping
	g.Actions, g.By = slices.Clone(g.Actions), slices.Clone(g.By)
	return g
}

type groupEntry struct {
	Actions       []word                     `yaml:"actions"`
	Window        yamlfile.At[time.Duration] `yaml:"window"`
	MinSimilarity yamlfile.At[float64]       `yaml:"min_similarity"`
	Embeddings    string                     `yaml:"embeddings"`
	By            []string                   `yaml:"by"`
	Place         diag.Place
}

func (c *compiler) addGrouping(e *groupEntry) {
	if e == nil {
		return
	}
	c.grouping = Grouping{Actions: c.refer(e.Actions), Window: cmp.Or(e.Window.Value, time.Hour), MinSimilarity: e.MinSimilarity.Value, Embeddings: strings.TrimSpace(e.Embeddings)}
	for _, name := range e.By {
		c.grouping.By = append(c.grouping.By, c.field(name))
	}
	if len(e.Actions) == 0 {
		c.errs.Add(e.Place.Errorf("`group` has no `actions`; list them, such as `actions: [page_oncall]`, or remove `group`"))
	}
	if e.Window.Set() && e.Window.Value <= 0 {
		c.errs.Add(e.Window.Place.Errorf("`window` must be above 0, such as 30m"))
	}
	if s := e.MinSimilarity; s.Set() && (s.Value <= 0 || s.Value > 1) {
		c.errs.Add(s.Place.Errorf("`min_similarity` is %v; write a number above 0 and at most 1, such as 0.6", s.Value))
	}
	c.digested = fmt.Appendln(c.digested, c.grouping)
}
