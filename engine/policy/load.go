package policy

import (
	"crypto/sha256"
	_ "embed" // for the default rules
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

//go:embed default.yaml
var defaultYAML []byte

var defaultRules = sync.OnceValue(func() *Rules {
	doc, err := yamlfile.Parse("the default rules", defaultYAML)
	if err != nil {
		panic(err)
	}
	rules, err := compile(doc)
	if err != nil {
		panic(err)
	}
	return rules
})

// Default returns the built-in rules, written for the default model's categories.
func Default() *Rules { return defaultRules() }

// Load reads a rules file. The error names every problem, each with its line.
func Load(path string) (*Rules, error) {
	doc, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return compile(doc)
}

type word = yamlfile.At[string]

type rulesFile struct {
	Version       string                    `yaml:"version"`
	BasePoints    yamlfile.Entries[int]     `yaml:"base_points"`
	UrgencyPoints yamlfile.Entries[int]     `yaml:"urgency_points"`
	Signals       []signalEntry             `yaml:"signals"`
	Bands         []bandEntry               `yaml:"priority_bands"`
	SLAHours      yamlfile.Entries[float64] `yaml:"sla_hours"`
	Routing       yamlfile.Entries[[]word]  `yaml:"routing"`
	Actions       []word                    `yaml:"actions"`
	Routes        []routeEntry              `yaml:"routes"`
	Review        reviewEntry               `yaml:"human_review"`
	Group         *groupEntry               `yaml:"group"`
	Place         diag.Place
}

type signalEntry struct {
	ID      string           `yaml:"id"`
	Points  yamlfile.At[int] `yaml:"points"`
	AnyOf   []word           `yaml:"any_of"`
	NoneOf  []word           `yaml:"none_of"`
	Domains []word           `yaml:"requester_domains"`
	Why     string           `yaml:"why"`
	Place   diag.Place
}

// compiler builds Rules, and gathers the errors and the input of the version's digest on the way.
type compiler struct {
	*Rules
	errs     diag.List
	digested []byte
	declared bool // the file lists its own actions
}

func compile(doc yamlfile.Node) (*Rules, error) {
	var f rulesFile
	if err := doc.Decode(&f); err != nil {
		return nil, err
	}
	c := compiler{Rules: &Rules{domains: map[string][]int{}, reviewed: map[string]string{},
		actions: Actions(), actionPlaces: map[string]diag.Place{}, minConfidenceFor: map[string]threshold{}}}
	c.base, c.urgency = c.labelPoints("category", f.BasePoints), c.labelPoints("urgency", f.UrgencyPoints)
	c.addSignals(f.Signals)
	c.declare(f.Actions)
	c.addBands(&f)
	c.addRoutes(f.Routes)
	c.addReview(f.Review)
	c.addGrouping(f.Group)
	if err := c.errs.Err(); err != nil {
		return nil, err
	}
	sum := sha256.Sum256(fmt.Appendln(c.digested, c.base, c.urgency, c.signals, c.domains, c.bands, c.minConfidence.least, c.reviewed))
	c.version = strings.TrimPrefix(fmt.Sprintf("%s@%x", strings.TrimSpace(f.Version), sum[:4]), "@")
	return c.Rules, nil
}

func (c *compiler) labelPoints(kind string, entries yamlfile.Entries[int]) map[string]Hit {
	hits := map[string]Hit{}
	for _, e := range entries {
		label := text.Fold(e.Key)
		if _, repeated := hits[label]; repeated {
			c.errs.Add(e.Place.Errorf("the %s %q is repeated (letter case is ignored); remove one", kind, e.Key))
		}
		hits[label] = labelHit(kind, label, e.Value)
	}
	return hits
}

func (c *compiler) addSignals(entries []signalEntry) {
	lines := map[string]int{}
	for i, s := range entries {
		id := strings.TrimSpace(s.ID)
		switch first, repeated := lines[text.Fold(id)]; {
		case id == "":
			c.errs.Add(s.Place.Errorf("this signal has no `id`; add one, such as `id: data_loss`"))
		case id == floorID:
			c.errs.Add(s.Place.Errorf("the id %q is reserved; choose another", id))
		case repeated:
			c.errs.Add(s.Place.Errorf("the signal %q is also on line %d; give each signal its own `id`", id, first))
		}
		lines[text.Fold(id)] = s.Place.Line
		if !s.Points.Set() {
			c.errs.Add(s.Place.Errorf("this signal has no `points`; add them, such as `points: 10`"))
		}
		if len(s.AnyOf)+len(s.Domains) == 0 {
			c.errs.Add(s.Place.Errorf("this signal can never match; give it `any_of` or `requester_domains`"))
		}
		why := strings.TrimSpace(s.Why)
		if why == "" {
			why = "the signal " + id + " matched"
		}
		c.signals = append(c.signals, Hit{ID: id, Points: s.Points.Value, Why: why})
		c.addTriggers(i, s)
	}
}

func (c *compiler) addTriggers(signal int, s signalEntry) {
	for i, phrase := range slices.Concat(s.AnyOf, s.NoneOf) {
		id := signal
		if i >= len(s.AnyOf) {
			id = ^signal
		}
		if err := c.phrases.Add(phrase.Value, id); err != nil {
			c.errs.Add(phrase.Place.Errorf("%w", err))
		}
		c.digested = fmt.Appendf(c.digested, "%d%q", id, text.Fold(phrase.Value))
	}
	for _, written := range s.Domains {
		domain := strings.TrimRight(strings.TrimLeft(text.Fold(written.Value), "*@."), ".")
		if !isDomain(domain) {
			c.errs.Add(written.Place.Errorf("%q is not a domain; write the part after the @, such as example.com", text.Excerpt(written.Value, 60)))
		}
		c.domains[domain] = append(c.domains[domain], signal)
	}
}
