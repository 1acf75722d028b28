package metric

import "testing"

func TestFormat(t *testing.T) {
	for _, c := range []struct {
		unit  Unit
		value float64
		want  string
	}{
		{Milliseconds, 0.001, "1 µs"}, {Milliseconds, 12.345, "12.3 ms"}, {Milliseconds, 61000, "61 s"},
		{Share, 0.99999, "99.999%"}, {Share, 1, "100.0%"}, {Share, 0.000002, "0.0002%"},
		{Dollars, 0, "$0"}, {Dollars, 1.5, "$1.50"}, {Dollars, 0.00001234, "$0.0000123"}, {Number, 1234567, "1,234,567"},
	} {
		if got := c.unit.Format(c.value); got != c.want {
			t.Errorf("%v is written %q, want %q", c.value, got, c.want)
		}
	}
}
