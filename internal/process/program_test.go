package process

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzASCIILine(f *testing.F) {
	f.Add("a\r\n\u2028é😀")
	f.Fuzz(func(t *testing.T, s string) {
		var back string
		sent := asciiLine(s)
		if err := json.Unmarshal(sent, &back); err != nil || utf8.ValidString(s) && back != s {
			t.Errorf("sent %s: %v", sent, err)
		}
		if strings.ContainsFunc(string(sent[:len(sent)-1]), func(r rune) bool { return r < ' ' || r >= utf8.RuneSelf }) {
			t.Errorf("sent %q", sent)
		}
	})
}
