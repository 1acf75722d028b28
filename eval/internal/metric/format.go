package metric

import (
	"math"
	"strconv"
	"strings"

	"github.com/evalgate/evalgate/internal/text"
)

// Format writes a value for people: "91.2%", "4.1 µs", "$0.25".
func (u Unit) Format(v float64) string { return u.format(v, 0) }

// FormatPair writes two values with as many digits as it takes to tell them apart,
// so that no message reads "90.0% is below 90.0%".
func (u Unit) FormatPair(a, b float64) (string, string) {
	extra := 0
	for a != b && extra < 6 && u.format(a, extra) == u.format(b, extra) {
		extra++
	}
	return u.format(a, extra), u.format(b, extra)
}

// Change writes the size of a difference, unsigned: "1.8 points" for a share.
func (u Unit) Change(difference float64) string {
	size := math.Abs(difference)
	switch {
	case u != Share:
		return u.Format(size)
	case size > 0 && size < 0.001:
		return significant(100*size, 1) + " points"
	}
	points := strings.TrimSuffix(strconv.FormatFloat(100*size, 'f', 1, 64), ".0")
	if points == "1" {
		return "1 point"
	}
	return points + " points"
}

func (u Unit) format(v float64, extra int) string {
	switch u {
	case Share:
		// Only a true 0 or 1 reads as 0.0% or 100.0%.
		digits := 1 + extra
		for edge := min(v, 1-v); edge > 0 && digits < 7 && 100*edge < math.Pow10(-digits)/2; {
			digits++
		}
		return strconv.FormatFloat(100*v, 'f', digits, 64) + "%"
	case Milliseconds:
		switch size := math.Abs(v); {
		case size >= 1000:
			return significant(v/1000, 3+extra) + " s"
		case size >= 1 || size == 0:
			return significant(v, 3+extra) + " ms"
		}
		return significant(v*1000, 3+extra) + " µs"
	case Dollars:
		s := significant(v, 3+extra)
		if _, fraction, _ := strings.Cut(s, "."); v != 0 && len(fraction) < 2 && math.Abs(v) < 1000 {
			s = strconv.FormatFloat(v, 'f', 2, 64)
		}
		return "$" + s
	}
	return significant(v, 3+extra)
}

// significant keeps every whole digit, and decimals up to the given number of digits in all.
func significant(v float64, digits int) string {
	if v == 0 || math.Abs(v) >= 1e15 {
		return strconv.FormatFloat(v, 'g', digits, 64)
	}
	decimals := digits - 1 - int(math.Floor(math.Log10(math.Abs(v))))
	if decimals <= 0 {
		return text.Grouped(int(math.Round(v)))
	}
	return strings.TrimSuffix(strings.TrimRight(strconv.FormatFloat(v, 'f', min(decimals, 15), 64), "0"), ".")
}
