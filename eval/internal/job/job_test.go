package job

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/scripttest"
)

func TestMain(m *testing.M) { scripttest.Seeded(m) }

var quiet = &console.Console{Out: io.Discard, Err: io.Discard}

type failer interface{ Fatal(...any) }

func put(t failer, dir, name, content string) string {
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func resultsIn(t failer, out string) string {
	content, err := os.ReadFile(filepath.Join(out, ResultsFile))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// Whatever the texts hold and however they are split, shards give the unsharded result, which is its own baseline.
func TestShardsMergeToTheWhole(t *testing.T) {
	dir := t.TempDir()
	config := put(t, dir, "evalgate.yaml", "version: 1\nsuites: [{name: s, cases: cases.jsonl, subject: {predictions: out.jsonl}}]")
	rapid.Check(t, func(t *rapid.T) {
		label := rapid.SampledFrom([]string{"a", "A", "b", "é\"c"})
		var cases, answers bytes.Buffer
		for range rapid.IntRange(1, 12).Draw(t, "cases") {
			text := "t" + rapid.OneOf(rapid.Just(""), rapid.String(), rapid.Just(strings.Repeat("long ", 80))).Draw(t, "text")
			line, _ := json.Marshal(map[string]string{"text": text, "label": label.Draw(t, "label")})
			fmt.Fprintf(&cases, "%s\n", line)
			amount := func(name string) string { return fmt.Sprint(rapid.Float64Range(0, 1000).Draw(t, name)) }
			line, _ = json.Marshal(map[string]string{"text": text, "label": label.Draw(t, "got"), "cost_usd": amount("cost"), "latency_ms": amount("latency")})
			fmt.Fprintf(&answers, "%s\n", line)
		}
		put(t, dir, "cases.jsonl", cases.String())
		put(t, dir, "out.jsonl", answers.String())
		run := func(out string, o Options) *result.Result {
			o.Config, o.Out = config, filepath.Join(dir, out)
			r := Run(context.Background(), quiet, o)
			if r.Verdict.Status() != console.Passed {
				t.Fatalf("%s: %s", out, r.Headline)
			}
			return r
		}
		whole := run("whole", Options{})
		var shards []string
		count := rapid.IntRange(1, 4).Draw(t, "shards")
		for i := 1; i <= count; i++ {
			run(fmt.Sprint(i), Options{Shard: fmt.Sprint(i, "/", count)})
			shards = append(shards, filepath.Join(dir, fmt.Sprint(i), ResultsFile))
		}
		run("merged", Options{Merge: shards})
		if diff := cmp.Diff(resultsIn(t, filepath.Join(dir, "whole")), resultsIn(t, filepath.Join(dir, "merged"))); diff != "" {
			t.Fatal(diff)
		}
		again := run("again", Options{Baseline: filepath.Join(dir, "merged", ResultsFile)})
		if shared := again.Suites[0].Comparison.Shared; shared != whole.Suites[0].Cases {
			t.Fatalf("%d of %d cases were found in their own baseline", shared, whole.Suites[0].Cases)
		}
	})
}

// An acceptance is given to an ID, so the ID must follow the change and nothing else.
func TestFindingIDFollowsTheChange(t *testing.T) {
	dir := t.TempDir()
	config := put(t, dir, "evalgate.yaml", "version: 1\nsuites: [{name: s, cases: cases.csv, subject: {column: answer}}]")
	run := func(out, baseline, rows string) *result.Result {
		put(t, dir, "cases.csv", "id,label,answer\n"+rows)
		return Run(t.Context(), quiet, Options{Config: config, Out: filepath.Join(dir, out), Baseline: baseline})
	}
	run("base", "", "1,a,a\n2,a,a\n3,b,b\n")
	id := func(rows string) string {
		return run("out", filepath.Join(dir, "base", ResultsFile), rows).Findings[0].ID
	}
	first := id("1,a,b\n2,a,a\n3,b,b\n")
	if moved := id("0,b,b\n1,a,b\n2,a,a\n3,b,b\n"); moved != first {
		t.Error("adding a case changed the ID")
	}
	if other := id("1,a,a\n2,a,b\n3,b,b\n"); other == first {
		t.Error("another case broke, under the same ID")
	}
}

func TestInterruptLeavesNoPass(t *testing.T) {
	dir := t.TempDir()
	put(t, dir, "cases.csv", "id,label,answer\n1,a,a\n")
	o := Options{Out: dir, Config: put(t, dir, "evalgate.yaml", "version: 1\nsuites: [{name: s, cases: cases.csv, subject: {column: answer}}]")}
	if r := Run(t.Context(), quiet, o); !r.Passed {
		t.Fatal(r.Headline)
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	if r := Run(interrupted, quiet, o); r.Verdict != result.Error || !strings.Contains(resultsIn(t, dir), `"passed": false`) {
		t.Errorf("verdict %s, and results.json is %s", r.Verdict, resultsIn(t, dir))
	}
}

func BenchmarkRun(b *testing.B) {
	dir := b.TempDir()
	var rows strings.Builder
	rows.WriteString("id,text,label,answer\n")
	for i := range 100_000 {
		fmt.Fprintf(&rows, "c%d,The invoice for order %[1]d was charged twice and we need a refund,label%d,label%d\n", i, i%50, (i+i%10/9)%50)
	}
	put(b, dir, "cases.csv", rows.String())
	for _, subject := range []string{"{column: answer}", "builtin"} {
		o := Options{Out: dir, Config: put(b, dir, "evalgate.yaml", "version: 1\nsuites: [{name: s, cases: cases.csv, subject: "+subject+"}]")}
		b.Run(subject, func(b *testing.B) {
			for b.Loop() {
				if r := Run(b.Context(), quiet, o); !r.Passed {
					b.Fatal(r.Headline)
				}
			}
		})
		b.Run(subject+" against a baseline", func(b *testing.B) {
			compared := Options{Out: b.TempDir(), Config: o.Config, Baseline: filepath.Join(dir, ResultsFile)}
			Run(b.Context(), quiet, o)
			for b.Loop() {
				if r := Run(b.Context(), quiet, compared); !r.Passed {
					b.Fatal(r.Headline)
				}
			}
		})
	}
}
