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
	names := r.baseNames()
	var gone, come []candidate
	for _, name := range names {
		switch {
		case hasSuite(head, name):
		case r.config != nil:
			cfg, _ := r.config.Suite(name)
			gone = append(gone, r.list(ctx, cfg))
		default:
			s := cmp.Or(r.given, r.own).Suite(name)
			gone = append(gone, candidate{name: name, kind: s.Kind, subject: s.Subject, cases: s.Samples})
		}
	}
	for _, cfg := range head.Suites {
		if gone != nil && !slices.Contains(names, cfg.Name) {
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
	for _, m := range matches {
		if r.oldNames[m.now] == "" && !r.isRenamed(m.was) {
			r.oldNames[m.now] = m.was
		}
	}
}

func (r *references) isRenamed(oldName string) bool {
	for _, name := range r.oldNames {
		if name == oldName {
			return true
		}
	}
	return false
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
