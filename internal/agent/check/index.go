package check

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/evalgate/evalgate/internal/agent/expression"
)

// index finds a run's calls by the value of an argument. Its paths start with the tool's name.
type index struct {
	*recording
	holders map[string][]int   // by path and value
	numbers map[string]*column // by path, once a tolerance has asked
}

// column is the calls that have a number at one path, in the order of those numbers.
type column struct {
	calls  []int
	values map[int]float64
}

func newIndex(r *recording, names map[string]bool) index {
	x := index{r, map[string][]int{}, map[string]*column{}}
	for name := range names {
		for _, call := range r.byName[name] {
			leaves(name, r.arguments(call), func(path string, v any) {
				key := path + "=" + expression.Key(v)
				x.holders[key] = append(x.holders[key], call)
			})
		}
	}
	return x
}

// candidates returns the calls that meet w's most selective argument; no other call can fit it.
func (x index) candidates(w *expectedCall) []int {
	fewest, by := x.byName[w.name], ""
	leaves(w.name, w.args, func(path string, v any) {
		var calls []int
		switch t, isTest := v.(*boundMatcher); {
		case !isTest:
			calls = x.holders[path+"="+expression.Key(v)]
		case t.tolerance != nil:
			calls = x.column(w.name, path).within(t)
		default:
			return
		}
		if cmp.Or(cmp.Compare(len(calls), len(fewest)), cmp.Compare(path, by)) < 0 {
			fewest, by = calls, path
		}
	})
	return fewest
}

func (x index) column(name, path string) *column {
	key := name + "\x00" + path
	if x.numbers[key] == nil {
		c := &column{values: map[int]float64{}}
		for _, call := range x.byName[name] {
			leaves(name, x.arguments(call), func(at string, v any) {
				if at == path && rational(v) != nil {
					c.calls = append(c.calls, call)
					c.values[call], _ = rational(v).Float64()
				}
			})
		}
		slices.SortStableFunc(c.calls, func(a, b int) int { return cmp.Compare(c.values[a], c.values[b]) })
		x.numbers[key] = c
	}
	return x.numbers[key]
}

// within may return too many, never too few, since rounding keeps the order of numbers.
func (c *column) within(t *boundMatcher) []int {
	from := func(bound float64) int {
		i, _ := slices.BinarySearchFunc(c.calls, bound, func(call int, bound float64) int { return cmp.Compare(c.values[call], bound) })
		return i
	}
	low, _ := t.low.Float64()
	high, _ := t.high.Float64()
	return c.calls[from(low):from(math.Nextafter(high, math.Inf(1)))]
}

// leaves visits each scalar and matcher in a value.
func leaves(path string, v any, visit func(path string, v any)) {
	switch v := v.(type) {
	case map[string]any:
		for key, item := range v {
			leaves(path+"."+strconv.Itoa(len(key))+":"+key, item, visit)
		}
	case []any:
		for i, item := range v {
			leaves(path+"."+strconv.Itoa(i), item, visit)
		}
	default:
		visit(path, v)
	}
}
