package jsontree

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		`{"a":[1,-2.5e+3,"x\u00e9\n",true,null],"b\"":{}}`, `[1,]`, `01`, `"\x"`, `NaN`, `tru`, "\"a long text with a\ttab\"", "1\x00", `"\ud83d\ude00"`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		n, err := Parse(s, 1)
		if errors.Is(err, errTooDeep) {
			return
		}
		valid := json.Valid([]byte(s))
		if Valid(s) != valid || valid && (err != nil || n.Raw != strings.TrimSpace(s)) {
			t.Fatalf("Valid is %v and Parse gives %v, but encoding/json says %v", Valid(s), err, valid)
		}
		var want string
		if json.Unmarshal([]byte(s), &want) == nil && !strings.ContainsRune(want, utf8.RuneError) && n.Str() != want {
			t.Errorf("got %q, want %q", n.Str(), want)
		}
	})
}

// Whichever byte the buffer happens to end on, the records are the same.
func TestScannerAcrossBuffers(t *testing.T) {
	const input = "[{\"a\":\"\\u00e9\"},\n123,true]\n[info] text\n{\"b\":null}\n{\"cut\":\n\ufeff{\"c\":1.5}"
	want := []string{`{"a":"\u00e9"}`, "123", "true", "[info] text", `{"b":null}`, `{"cut":`, `{"c":1.5}`}
	for pad := 4096 - len(input); pad <= 4096; pad++ {
		s := NewScanner(strings.NewReader(strings.Repeat(" ", pad) + input))
		var got []string
		var lines []int
		for {
			r, err := s.Next()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				t.Fatalf("after %d spaces: %v", pad, err)
			}
			if r.Value != nil {
				r.Text = r.Value.Raw
			}
			got, lines = append(got, r.Text), append(lines, r.Line)
		}
		if !slices.Equal(got, want) || !slices.Equal(lines, []int{1, 2, 2, 3, 4, 5, 6}) {
			t.Fatalf("after %d spaces: %q on lines %v", pad, got, lines)
		}
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat("x", len(p))), nil
}

func TestEndlessRecordIsRefused(t *testing.T) {
	if _, err := NewScanner(io.MultiReader(strings.NewReader(`{"a":"`), endless{})).Next(); !errors.Is(err, errTooLarge) {
		t.Errorf("got %v", err)
	}
}
