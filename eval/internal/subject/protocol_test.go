package subject

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzProtocol(f *testing.F) {
	f.Add(`{"id": 7, "label": "bug", "priority": "P2", "cost_usd": "0,5"}`)
	f.Add("{\"id\":\"a\",\"ID\":\"b\"}\u2028😀")
	f.Fuzz(func(t *testing.T, s string) {
		if _, a, err := (line{text: s}).prediction(); err == nil && a.Label != "" && !a.Valid() {
			t.Errorf("took %+v", a)
		}
		var back Question
		sent := asciiLine(Question{Text: s})
		if err := json.Unmarshal(sent, &back); err != nil || utf8.ValidString(s) && back.Text != s {
			t.Errorf("sent %s: %v", sent, err)
		}
		if strings.ContainsFunc(string(sent[:len(sent)-1]), func(r rune) bool { return r < ' ' || r >= utf8.RuneSelf }) {
			t.Errorf("sent %q", sent)
		}
	})
}
