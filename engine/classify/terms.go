package classify

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/classifier/weights"
	"github.com/evalgate/evalgate/internal/classifier/words"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

// The default weight outweighs all but the plainest evidence for another label.
const defaultWeight, maxWeight = 2, 100

type termsFile struct {
	Version yamlfile.At[int] `yaml:"version"`
	Terms   []termEntry      `yaml:"terms"`
}

type termEntry struct {
	AnyOf    []yamlfile.At[string] `yaml:"any_of"`
	Category yamlfile.At[string]   `yaml:"category"`
	Urgency  yamlfile.At[string]   `yaml:"urgency"`
	Weight   yamlfile.At[float64]  `yaml:"weight"`
	Place    diag.Place
}

// termSet is one file of a team's terms.
type termSet struct {
	phrases words.Phrases // ids index entries
	entries [][]term
}

type term struct {
	column int
	weight int64
}

// WithTerms returns the model with a team's own evidence added, from a YAML file:
//
//	terms:
//	  - {any_of: [sev1, code red], category: outage, urgency: critical, weight: 2}
func (m *Model) WithTerms(path string) (*Model, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	var f termsFile
	if err := doc.Decode(&f); err != nil {
		return nil, err
	}
	if f.Version.Value > 1 {
		return nil, f.Version.Place.Errorf("these terms have version %d, and this evalgate reads version 1; upgrade evalgate", f.Version.Value)
	}
	var errs diag.List
	set, digest := &termSet{}, sha256.New()
	for i, e := range f.Terms {
		set.entries = append(set.entries, m.termsOf(e, &errs))
		for _, phrase := range e.AnyOf {
			if err := set.phrases.Add(phrase.Value, i); err != nil {
				errs.Add(phrase.Place.Errorf("%w", err))
			}
			fmt.Fprintf(digest, "%d %q %v\n", i, text.Fold(phrase.Value), set.entries[i])
		}
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	version := fmt.Sprintf("%s+%x", m.version, digest.Sum(nil)[:4])
	return &Model{weights: m.weights, version: version, terms: append(slices.Clip(m.terms), set)}, nil
}

func (m *Model) termsOf(e termEntry, errs *diag.List) (terms []term) {
	if len(e.AnyOf) == 0 || !e.Category.Set() && !e.Urgency.Set() {
		errs.Add(e.Place.Errorf("a term needs `any_of` and a `category` or an `urgency`; write it as in {any_of: [sev1], category: outage}"))
	}
	weight := float64(defaultWeight)
	if e.Weight.Set() {
		weight = e.Weight.Value
	}
	if math.Abs(weight) > maxWeight {
		errs.Add(e.Weight.Place.Errorf("`weight` must be from -%d to %[1]d; use 2 to decide most cases, or 0.5 to tip a close one", maxWeight))
	}
	add := func(noun string, name yamlfile.At[string], known []string, firstColumn int) {
		switch i := slices.IndexFunc(known, func(k string) bool { return text.Fold(k) == text.Fold(name.Value) }); {
		case i >= 0:
			terms = append(terms, term{firstColumn + i, int64(math.Round(weight * weights.One))})
		case name.Set():
			errs.Add(name.Place.Errorf("the model has no %s %q%s", noun, text.Excerpt(name.Value, 60), diag.Suggest(name.Value, known)))
		}
	}
	add("category", e.Category, m.weights.Labels, 0)
	add("urgency", e.Urgency, m.weights.Urgencies, len(m.weights.Labels))
	return terms
}

// find reports the terms of each entry that the text has, once however often it has them.
func (s *termSet) find(text string, found func(t term, matched string)) {
	counted := make([]int, 0, 16)
	s.phrases.Find(text, func(entry int, matched string) {
		if !slices.Contains(counted, entry) {
			counted = append(counted, entry)
			for _, t := range s.entries[entry] {
				found(t, matched)
			}
		}
	})
}
