package github

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzCommentState(f *testing.F) {
	f.Add("", "## report")
	f.Add("a -->\nb", `<!-- evalgate {"version":1,"listed":["0123456789ab"]} -->`)
	f.Add("\r", "<!-- evalgate -->")
	f.Fuzz(func(t *testing.T, key, rest string) {
		if _, ok := parseState(rest); ok && !strings.HasPrefix(rest, markerStart) {
			t.Errorf("found a state past the start of %q", rest)
		}
		want := commentState{Version: stateVersion, Key: key, Covered: []string{"ba9876543210"}}
		got, ok := parseState(want.marker() + rest)
		if !ok || strings.Count(want.marker(), "-->") != 1 || utf8.ValidString(key) && !reflect.DeepEqual(got, want) {
			t.Errorf("%q was read as %+v", want.marker(), got)
		}
	})
}
