package expression

import (
	"cmp"
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// decimal is the exact value 0.digits × 10^point. Zero has no digits.
type decimal struct {
	negative bool
	digits   string
	point    int
}

func parseDecimal(s string) decimal {
	s, negative := strings.CutPrefix(strings.ToLower(s), "-")
	mantissa, exponent, _ := strings.Cut(s, "e")
	shift, _ := strconv.ParseInt(exponent, 10, 31) // an absurd exponent is clamped
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	if digits == "" {
		return decimal{}
	}
	return decimal{negative, strings.TrimRight(digits, "0"), len(digits) - len(fraction) + int(shift)}
}

func (d decimal) sign() int {
	switch {
	case d.digits == "":
		return 0
	case d.negative:
		return -1
	}
	return 1
}

func (d decimal) compare(e decimal) int {
	if d.sign() != e.sign() {
		return cmp.Compare(d.sign(), e.sign())
	}
	return d.sign() * cmp.Or(cmp.Compare(d.point, e.point), strings.Compare(d.digits, e.digits))
}

// number picks the plainest type that loses no digit: int, float64, or n itself.
func number(n json.Number) any {
	if i, err := strconv.Atoi(string(n)); err == nil {
		return i
	}
	d := parseDecimal(string(n))
	if zeros := d.point - len(d.digits); zeros >= 0 && d.point <= 19 {
		if i, err := strconv.Atoi("0" + d.digits + strings.Repeat("0", zeros)); err == nil {
			return i * d.sign()
		}
	}
	if f, err := n.Float64(); err == nil {
		if rounded, _ := exact(f); rounded == d {
			return f
		}
	}
	return n
}

// exact reads a finite number. A float64 counts as the shortest decimal that denotes it.
func exact(v any) (decimal, bool) {
	switch n := v.(type) {
	case int:
		return parseDecimal(strconv.Itoa(n)), true
	case float64:
		return parseDecimal(strconv.FormatFloat(n, 'e', -1, 64)), !math.IsNaN(n) && !math.IsInf(n, 0)
	case json.Number:
		return parseDecimal(string(n)), true
	}
	return decimal{}, false
}

// compareNumbers orders two values, if both are finite numbers.
func compareNumbers(a, b any) (order int, ok bool) {
	if i, ok := a.(int); ok {
		if j, ok := b.(int); ok {
			return cmp.Compare(i, j), true
		}
	}
	d, ok := exact(a)
	if !ok {
		return 0, false
	}
	e, ok := exact(b)
	return d.compare(e), ok
}

// approximate rounds a number, or a list's numbers, to a type that arithmetic accepts.
func approximate(v any) any {
	switch v := v.(type) {
	case json.Number:
		f, _ := v.Float64() // out of range is ±Inf, which no comparison accepts
		return f
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = approximate(item)
		}
		return list
	}
	return v
}
