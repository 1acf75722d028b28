package yamlfile

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
)

type sample struct {
	Name    string           `yaml:"name"`
	Count   At[int]          `yaml:"count"`
	On      *bool            `yaml:"switched_on"`
	Wait    time.Duration    `yaml:"wait"`
	Tags    []string         `yaml:"tags"`
	Weights Entries[float64] `yaml:"weights"`
	Free    Node             `yaml:"free"`
}

func decode(content string) (sample, error) {
	var s sample
	root, err := Parse("f.yaml", []byte(content))
	if err == nil {
		err = root.Decode(&s)
	}
	return s, err
}

func TestDecode(t *testing.T) {
	s, err := decode("NAME: no\ncount: '3'\nSwitched on: Yes\nwait: 1,5 s\ntags: null\nweights: {b: 0,25, a: 2}\nfree: [9007199254740993, .5, 2026-01-02, ~, True]\n")
	if err != nil {
		t.Fatal(err)
	}
	free, _ := json.Marshal(s.Free.JSON())
	got := fmt.Sprintln(s.Name, s.Count.Value, s.Count.Place, *s.On, s.Wait, s.Tags, s.Weights, string(free))
	if want := `no 3 f.yaml:2:8 true 1.5s [null] [{b 0.25 f.yaml:6:11} {a 2 f.yaml:6:20}] [9007199254740993,0.5,"2026-01-02",null,true]` + "\n"; got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestFaults(t *testing.T) {
	bomb := "free:\n- &a0 [x, x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("- &a%d [%s]\n", i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10))
	}
	for content, want := range map[string]string{
		"":                          "f.yaml:1: the file is empty",
		"name: a\nName: b":          `f.yaml:2:1: the key "name" is repeated; it is also on line 1`,
		"count: 1.5\nnamr: x":       "f.yaml:1:8: \"1.5\" is not a whole number within ±2147483647\nf.yaml:2:1: unknown key \"namr\"; did you mean \"name\"?",
		"count:":                    "the value is missing",
		"weights: {a: 1,234}":       `"1,234" could be 1234 or 1.234`,
		"weights: {a: .nan}":        "is not a number",
		"wait: 30":                  "is not a length of time",
		"weights:\n\ta: 1":          "f.yaml:2: YAML is indented with spaces",
		"name:\u00a0x\ncount: 1":    "f.yaml:1: a no-break space follows the colon",
		"name: x\nwait: a: b":       "f.yaml:2: not valid YAML",
		"name: a\n---\nname: b":     "f.yaml:3:1: a second YAML document",
		"free: &a [*a]":             "refers to itself",
		bomb:                        "aliases expand past the limit",
		"free: " + nested(maxDepth): "nested deeper than the limit",
	} {
		if _, err := decode(content); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", content, err, want)
		}
	}
}

func TestTooManyValues(t *testing.T) {
	for _, entry := range []string{"a,", "a\n"} {
		if _, err := decode("free: [" + strings.Repeat(entry, maxEntries+1) + "]"); err == nil || !strings.Contains(err.Error(), "over the limit of 4,000,000 lines and commas") {
			t.Errorf("%q: got %v", entry, err)
		}
	}
}

func nested(depth int) string { return strings.Repeat("[", depth+1) + strings.Repeat("]", depth+1) }

func FuzzDecode(f *testing.F) {
	f.Add("name: &n x\ntags: [*n, y]\nweights: {<<: [{a: 1}, {b: 0,5}], c: 2}\nfree: {a: [1e3, -.5]}\n")
	f.Fuzz(func(t *testing.T, content string) {
		s, err := decode(content)
		if err != nil && !strings.HasPrefix(err.Error(), "f.yaml:") {
			t.Fatalf("no place in %q", err)
		}
		if _, err := json.Marshal(s.Free.JSON()); err != nil {
			t.Fatal(err)
		}
	})
}
