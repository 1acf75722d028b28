package words_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/evalgate/evalgate/internal/classifier/words"
)

func stem(w string) string { return string(words.Stem([]byte(w))) }

func TestScan(t *testing.T) {
	for text, want := range map[string]string{
		"Can't log in, it’s DOWN!":       "cant log in | its down",
		"see example.com/a_b. 'Next'":    "see example com a b | next",
		"wrapped\r\nline\r\n\r\nnew":     "wrapped line | new",
		"Größe ÉTÉ Привет":               "größe été привет",
		"API障害です。ok":                     "api 障 害 で す | ok",
		"⚠️down \xff bytes":              "down bytes",
		strings.Repeat("a", 500) + " on": strings.Repeat("a", words.MaxWord) + " on",
		" ?! ":                           "",
	} {
		var got []string
		for s := words.Scan(text); s.Next(); {
			if s.Break {
				got = append(got, "|")
			}
			got = append(got, string(s.Word()))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q gave %q, want %q", text, got, want)
		}
	}
}

func TestInflectionsShareAStem(t *testing.T) {
	for _, family := range []string{
		"crash crashes crashed crashing", "charge charges charged charging", "stop stops stopped stopping",
		"retry retries retried retrying", "try tries tried trying", "cancel cancels canceled cancelled cancelling",
		"use uses used using", "sue sues sued suing", "queue queues queued queuing queueing", "add adds added adding",
		"status statuses", "alias aliases", "access accesses accessed", "api apis", "ip ips", "cpu cpus", "sla slas",
		"exceed exceeds exceeded", "agree agreed agreeing", "embed embedded", "cookie cookies", "bill bills billed billing",
		"close closes closed closing", "fix fixes fixed", "pay pays paying", "setting settings", "die dies died", "cause caused",
	} {
		forms := strings.Fields(family)
		for _, form := range forms {
			if stem(form) != stem(forms[0]) {
				t.Errorf("%s is %s, but %s is %s", form, stem(form), forms[0], stem(forms[0]))
			}
		}
	}
}

func TestOtherWordsStayApart(t *testing.T) {
	for a, b := range map[string]string{
		"down": "download", "plan": "plane", "new": "news", "http": "https", "not": "noted", "us": "used",
		"secure": "security", "sit": "site", "str": "string", "fee": "feed", "do": "dos", "hop": "hoping",
	} {
		if stem(a) == stem(b) {
			t.Errorf("%s and %s share the stem %s", a, b, stem(a))
		}
	}
}

func TestPhrases(t *testing.T) {
	for _, c := range []struct{ phrase, text, want string }{
		{"sla", "Our SLAs.", "SLAs"},
		{"sla", "Translate the Slack page", ""},
		{"cve-", "see CVE-2026-1", "CVE-"},
		{"cve-", "a cve, or xcve-1", ""},
		{"data loss", "some data data\nlosses", "data\nlosses"},
		{"data loss", "Data-loss!", "Data-loss"},
		{"data loss", "Send the data. Loss is small", ""},
		{"data loss", "data", ""},
		{"error: timeout", "Error: timeout", "Error: timeout"},
		{"can't log in", "I can’t log in", "can’t log in"},
		{".env", "the .env file", ".env"},
		{".env", "the env file", ""},
		{"🔥", "prod🔥", "🔥"},
		{"障害", "本番で障害が発生", "障害"},
	} {
		var p words.Phrases
		if err := p.Add(c.phrase, 7); err != nil {
			t.Fatal(err)
		}
		got := ""
		p.Find(c.text, func(_ int, matched string) { got = matched })
		if got != c.want {
			t.Errorf("%q in %q matched %q, want %q", c.phrase, c.text, got, c.want)
		}
	}
}

func FuzzPhraseFindsItself(f *testing.F) {
	for _, seed := range []string{"cve-", "It’s down. Again", "障害 ok", "a'", "ied ing eed", "İȺ\u0301", strings.Repeat("j", words.MaxWord-3) + "\u0344"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for s := words.Scan(text); s.Next(); {
			if !utf8.Valid(s.Word()) || len(words.Stem(s.Word())) == 0 {
				t.Fatalf("%q has a broken word at %d", text, s.Start)
			}
		}
		var p words.Phrases
		if p.Add(text, 0) != nil {
			return
		}
		found := false
		p.Find(text, func(int, string) { found = true })
		if !found {
			t.Fatalf("%q does not match itself", text)
		}
	})
}

func TestDecomposedLettersAreTheSameWords(t *testing.T) {
	const text = "Café ÜBER tiếng завтрашний 서버 ダウンロードa"
	split := func(text string) (all []string) {
		for s := words.Scan(text); s.Next(); {
			all = append(all, string(s.Word()))
		}
		return all
	}
	if got, want := split(norm.NFD.String(text)), split(text); !slices.Equal(got, want) {
		t.Errorf("got %+q, want %+q", got, want)
	}
}

// Phrases passes over words by their first two bytes, before it stems them.
func TestStemKeepsTheStartOfAWord(t *testing.T) {
	const letters = "aeiuydlnsgt"
	for n := range 11 * 11 * 11 * 11 * 11 {
		var word []byte
		for ; n > 0; n /= len(letters) {
			word = append(word, letters[n%len(letters)])
		}
		if written := string(word); len(word) > 1 && !strings.HasPrefix(string(words.Stem(word)), written[:2]) {
			t.Fatalf("the stem of %q starts otherwise", written)
		}
	}
}
