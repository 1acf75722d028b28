package price

import (
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/yamlfile"
)

type usage = transcript.Usage

func load(t *testing.T, paths ...string) *Table {
	t.Helper()
	table, err := Load(paths...)
	if err != nil {
		t.Fatal(err)
	}
	return table
}

func TestCost(t *testing.T) {
	const m = 1_000_000
	for _, c := range []struct {
		file string
		u    usage
		want float64
	}{
		{"", usage{Model: "gpt-4o", Input: m, CacheRead: m / 2, Output: m}, 1.25 + 0.625 + 10},
		{"", usage{Model: "claude-haiku-4-5", Input: 4 * m, CacheRead: m, CacheWrite: 2 * m, CacheWrite1h: m}, 1 + 0.1 + 1.25 + 2},
		{"", usage{Model: "gemini-2.5-pro", Input: 200_000, Output: m}, 0.25 + 10},
		{"", usage{Model: "gemini-2.5-pro", Input: m, Output: m}, 2.5 + 15},
		{"", usage{Model: "gemini-2.5-pro", Input: m, Output: m, Total: true}, 1.25 + 10},
		{"v1.yaml", usage{Model: "House-Alias", Input: m, CacheWrite: m}, 1},
		{"v1.yaml", usage{Model: "house-model", Input: 2 * m, CacheRead: m, Output: m}, 3 + 0.5 + 2},
		{"v1.yaml", usage{Model: "gpt-4o-2024-08-06", Input: m}, 0},
		{"v1.yaml", usage{Model: "gpt-4o-mini", Input: m}, 0.15},
		{"litellm.json", usage{Model: "made-up/lite", Input: m, Output: m}, 4 + 2},
		{"litellm.json", usage{Model: "made-up/lite", Input: 2000, CacheWrite: 2000, CacheWrite1h: 1000}, 0.003 + 0.005},
		{"genai.json", usage{Model: "made-up-chat", Input: m, Output: m}, 4 + 2},
		{"genai.json", usage{Model: "made-up", Output: m}, 2},
		{"genai.json", usage{Model: "made-up-20250101", Output: m}, 2},
		{"genai.json", usage{Model: "shop/made-up", Output: m}, 6},
	} {
		table := load(t)
		if c.file != "" {
			table = load(t, "testdata/"+c.file)
		}
		if got, unknown := table.Cost([]usage{c.u}); math.Abs(got-c.want) > 1e-9 || unknown != nil {
			t.Errorf("%s %+v: got %v %v, want %v", c.file, c.u, got, unknown, c.want)
		}
	}
}

func TestNames(t *testing.T) {
	table := load(t, "testdata/genai.json", "testdata/litellm.json")
	for recorded, listed := range map[string]string{
		"openai/gpt-4o-mini-2024-07-18":                "gpt-4o-mini",
		"us.anthropic.claude-sonnet-4-5-20250929-v1:0": "claude-sonnet-4-5",
		"openrouter/anthropic/claude-haiku-4.5":        "claude-haiku-4-5",
		"claude-opus-4@20250514":                       "claude-opus-4-0",
		"claude-opus-4-6[1m]":                          "claude-opus-4-6",
		"models/gemini-2.0-flash-001":                  "gemini-2.0-flash",
	} {
		if m := table.find(recorded); m == nil || !slices.Equal(m, embedded().models[listed]) {
			t.Errorf("%s is not priced as %s", recorded, listed)
		}
	}
	for _, lookalike := range []string{
		"gpt-4o-audio-preview", "gpt-4o-minimal", "ft:gpt-4o:acme", "claude-opus-4-99", "my-gpt-5", "ollama/gpt-4o",
		"made-up-pro", "open", "made-up-painter", "sample_spec",
	} {
		if _, unknown := table.Cost([]usage{{Model: "gpt-4o", Input: 1}, {Model: lookalike, Input: 1}}); !slices.Equal(unknown, []string{lookalike}) {
			t.Errorf("%s: unknown models are %q", lookalike, unknown)
		}
	}
	if _, unknown := table.Cost([]usage{{Input: 1}, {Model: "gpt-4o", Missing: true}}); !slices.Equal(unknown, []string{NoModel, NoUsage}) {
		t.Errorf("got %q", unknown)
	}
}

func fromConfig(written string) (*Table, error) {
	n, err := yamlfile.Parse("evalgate.yaml", []byte(written))
	if err != nil {
		return nil, err
	}
	var s Spec
	if err := n.Decode(&s); err != nil {
		return nil, err
	}
	return s.Load("testdata")
}

func TestSpec(t *testing.T) {
	table, err := fromConfig("[v1.*, {house-model: {input: 5, output: 5}}]")
	if err != nil {
		t.Fatal(err)
	}
	if usd, _ := table.Cost([]usage{{Model: "house-model", Input: 1e6}, {Model: "house-alias", Input: 1e6}}); usd != 5+1 {
		t.Errorf("got %v", usd)
	}
	relaid, _ := fromConfig("- v1.yaml\n- models: {house-model: {output: 5.0, input: 5}}")
	cheaper, _ := fromConfig("[v1.yaml, {house-model: {input: 4, output: 5}}]")
	if f := table.Fingerprint(); f != relaid.Fingerprint() || f == cheaper.Fingerprint() || load(t).Fingerprint() != "" {
		t.Errorf("the fingerprint does not follow the prices alone")
	}
}

func TestBadPrices(t *testing.T) {
	for written, want := range map[string]string{
		"m: {input: 1}":                                 `evalgate.yaml:1:1: model "m" needs both ` + "`input` and `output`",
		"m: {input: -1, output: 1}":                     "negative or invalid price",
		"m: {input: 1, outputs: 1}":                     `did you mean "output"`,
		"m: {input: 1, output: 1, tiers: [{input: 2}]}": "`above`",
		"{version: 2, models: {}}":                      "version 2",
		"none-*.yaml":                                   "no prices file matches",
		"missing.yaml":                                  `no prices file matches "missing.yaml"`,
	} {
		if _, err := fromConfig(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", written, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range []string{"v1.yaml", "litellm.json", "genai.json"} {
		data, err := os.ReadFile("testdata/" + name)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		l, err := parse("prices", data)
		if err != nil {
			return
		}
		for name, m := range l.models {
			if m != nil && !(m.cost(usage{Input: 300_000, CacheRead: 1, CacheWrite: 2, CacheWrite1h: 1, Output: 1}) >= 0) {
				t.Errorf("%s: %v", name, m)
			}
		}
	})
}
