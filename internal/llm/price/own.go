package price

import (
	"cmp"
	"math"
	"slices"

	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/text"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

const formatVersion = 1

// rates are prices as written, in dollars a million tokens; nil is "not given".
type rates struct {
	Input        *float64 `yaml:"input"`
	Output       *float64 `yaml:"output"`
	CacheRead    *float64 `yaml:"cache_read"`
	CacheWrite   *float64 `yaml:"cache_write"`
	CacheWrite1h *float64 `yaml:"cache_write_1h"`
}

type writtenTier struct {
	Above int64 `yaml:"above"`
	Rates rates `yaml:",inline"`
}

type writtenModel struct {
	Rates rates         `yaml:",inline"`
	Tiers []writtenTier `yaml:"tiers"`
	Also  []string      `yaml:"also"`
}

type writtenFile struct {
	Version yamlfile.At[int]               `yaml:"version"`
	Dated   string                         `yaml:"dated"`
	Models  yamlfile.Entries[writtenModel] `yaml:"models"`
}

func parseOwn(name string, data []byte) (*list, error) {
	n, err := yamlfile.Parse(name, data)
	if err != nil {
		return nil, err
	}
	return decodeOwn(n)
}

// decodeOwn reads a mapping of models, bare or under `models:`.
func decodeOwn(n yamlfile.Node) (*list, error) {
	var f writtenFile
	var errs diag.List
	if slices.ContainsFunc(n.Pairs(), func(p yamlfile.Pair) bool { return text.Key(p.Key.Value) == "models" }) {
		errs.Add(n.Decode(&f))
	} else {
		errs.Add(n.Decode(&f.Models))
	}
	if f.Version.Value > formatVersion {
		return nil, f.Version.Place.Errorf("these prices have version %d, and this evalgate reads up to %d; upgrade evalgate", f.Version.Value, formatVersion)
	}
	if err := errs.Err(); err != nil {
		return nil, err
	}
	if len(f.Models) == 0 {
		return nil, n.Place().Errorf("no prices here; write them as MODEL: {input: 2.5, output: 10}, in dollars a million tokens")
	}
	l := &list{dated: f.Dated, models: map[string]model{}}
	for _, e := range f.Models {
		m, fault := e.Value.model()
		if fault != "" {
			errs.Add(e.Place.Errorf("model %q %s", e.Key, fault))
		}
		for _, name := range append(e.Value.Also, e.Key) {
			if _, twice := l.models[text.Fold(name)]; twice {
				errs.Add(e.Place.Errorf("model %q is priced twice; keep one", name))
			}
			l.models[text.Fold(name)] = m
		}
	}
	return l, errs.Err()
}

// model fills in what was left out, or says what is wrong.
func (w writtenModel) model() (m model, fault string) {
	if w.Rates.Input == nil || w.Rates.Output == nil {
		return nil, "needs both `input` and `output`, in dollars a million tokens"
	}
	tiers := slices.SortedFunc(slices.Values(w.Tiers), func(a, b writtenTier) int { return cmp.Compare(a.Above, b.Above) })
	var r rates
	for i, t := range append([]writtenTier{{Rates: w.Rates}}, tiers...) {
		if i > 0 && t.Above <= m[i-1].above {
			return nil, "needs a different `above` for each tier; set it to the input tokens at which the tier starts"
		}
		r = t.Rates.over(r)
		filled := tier{
			above: t.Above, input: *r.Input, output: *r.Output,
			cacheRead:    *cmp.Or(r.CacheRead, r.Input),
			cacheWrite:   *cmp.Or(r.CacheWrite, r.Input),
			cacheWrite1h: *cmp.Or(r.CacheWrite1h, r.CacheWrite, r.Input),
		}
		for _, v := range []float64{filled.input, filled.output, filled.cacheRead, filled.cacheWrite, filled.cacheWrite1h} {
			if v < 0 || math.IsNaN(v) || math.IsInf(v, 0) {
				return nil, "has a negative or invalid price; write a number, 0 or more"
			}
		}
		m = append(m, filled)
	}
	return m, ""
}

// over takes the rates that r lacks from below.
func (r rates) over(below rates) rates {
	return rates{
		cmp.Or(r.Input, below.Input), cmp.Or(r.Output, below.Output), cmp.Or(r.CacheRead, below.CacheRead),
		cmp.Or(r.CacheWrite, below.CacheWrite), cmp.Or(r.CacheWrite1h, below.CacheWrite1h),
	}
}

// from returns the rates for requests past a number of input tokens, to be filled in.
func (w *writtenModel) from(above int64) *rates {
	if above == 0 {
		return &w.Rates
	}
	i := slices.IndexFunc(w.Tiers, func(t writtenTier) bool { return t.Above == above })
	if i < 0 {
		i, w.Tiers = len(w.Tiers), append(w.Tiers, writtenTier{Above: above})
	}
	return &w.Tiers[i].Rates
}

// fields lists the rates in the order in which the other formats' names are given.
func (r *rates) fields() [5]**float64 {
	return [...]**float64{&r.Input, &r.Output, &r.CacheRead, &r.CacheWrite, &r.CacheWrite1h}
}
