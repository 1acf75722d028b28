package job

import (
	"cmp"
	"context"
	"slices"

	"github.com/evalgate/evalgate/eval/internal/compare"
	"github.com/evalgate/evalgate/eval/internal/sample"
	"github.com/evalgate/evalgate/eval/internal/subject"
	"github.com/evalgate/evalgate/eval/internal/suite"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// candidate is a suite that only one side has under its name.
type candidate struct {
	name, kind, subject string
	paths               config.Paths
	cases               *sample.Store
}

// baseNames lists the suites of the base or, without one, of the baseline.
func (r *references) baseNames() (names []string) {
	switch baseline := cmp.Or(r.given, r.own); {
	case r.config != nil:
		for _, s := range r.config.Suites {
			names = append(names, s.Name)
		}
	case r.tree == nil && baseline != nil:
		for _, s := range baseline.Suites {
			names = append(names, s.Name)
		}
	}
	return names
}

// findRenamed pairs the suites that are gone with those that are new, by their cases.
func (r *references) findRenamed(ctx context.Context, head *config.Config) {
	if r.tree == nil {
		r.oldNames = r.storedNames(ctx, cmp.Or(r.given, r.own), head)
		return
	}
	if r.config == nil {
		return
	}
	var gone []candidate
	for _, cfg := range r.config.Suites {
		if !hasSuite(head, cfg.Name) {
			gone = append(gone, r.list(ctx, cfg))
		}
	}
	r.oldNames = r.formerNames(ctx, gone, head, r.baseNames())
	// A baseline keeps the name from before an earlier change, until it is refreshed.
	for _, b := range []*stored{r.committed, r.own, r.given} {
		for now, was := range r.storedNames(ctx, b, r.config) {
			if !hasSuite(head, was) {
				b.Suite(was).Name = now
			}
		}
	}
}

// storedNames gives the name in a baseline, which may be nil, of each suite that the config has under another.
func (r *references) storedNames(ctx context.Context, b *stored, c *config.Config) map[string]string {
	if b == nil {
		return nil
	}
	var gone []candidate
	var names []string
	for _, s := range b.Suites {
		if names = append(names, s.Name); !hasSuite(c, s.Name) {
			gone = append(gone, candidate{name: s.Name, kind: s.Kind, subject: s.Subject, cases: s.Samples})
		}
	}
	return r.formerNames(ctx, gone, c, names)
}

// formerNames maps each suite of the config whose name is not among the old ones to the likest that is gone.
func (r *references) formerNames(ctx context.Context, gone []candidate, c *config.Config, old []string) map[string]string {
	var come []candidate
	for _, cfg := range c.Suites {
		if gone != nil && !slices.Contains(old, cfg.Name) {
			come = append(come, r.list(ctx, cfg))
		}
	}
	type match struct {
		was, now string
		likeness float64
	}
	var matches []match
	for _, was := range gone {
		for _, now := range come {
			if l := likeness(was, now); l > 0 {
				matches = append(matches, match{was.name, now.name, l})
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(b.likeness, a.likeness) })
	former, taken := map[string]string{}, map[string]bool{}
	for _, m := range matches {
		if former[m.now] == "" && !taken[m.was] {
			former[m.now], taken[m.was] = m.was, true
		}
	}
	return former
}

func (r *references) list(ctx context.Context, cfg *config.Suite) candidate {
	s := suite.Open(cfg)
	// A fault in its files is reported when the suite is evaluated.
	listing, _ := s.Evaluate(ctx, suite.Options{Env: subject.Env{Console: r.console, Compared: true}, ListOnly: true})
	return candidate{s.Name, s.Kind, s.Title, s.CaseFiles, listing.Samples}
}

// likeness is above 0 for suites that share cases or name the same files. The same subject breaks a tie.
func likeness(was, now candidate) float64 {
	if was.kind != now.kind {
		return 0
	}
	l := compare.Overlap(was.cases, now.cases)
	if slices.EqualFunc(was.paths, now.paths, func(a, b yamlfile.At[string]) bool { return a.Value == b.Value }) {
		l++
	}
	if l > 0 && was.subject == now.subject {
		l += 0.5
	}
	return l
}
