package result

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evalgate/evalgate/eval/internal/sample"
)

// Whatever is read must write and read back to the same bytes; the rest is an error that names the file.
func FuzzRead(f *testing.F) {
	f.Add(`{"format":1,"suites":[{"name":"s","kind":"cases","cases":2,"metrics":{},"outcomes":[{"id":"é\n","label":"a","got":"b","critical":true,"max_priority":2,"decision":{"priority":1,"actions":["archive"]},"latency_ms":0.5},{"text":"t","hash":"ab","error":"x"}]}]}`)
	f.Add(`{"format":1,"shard":{"index":1,"count":2},"suites":[{"name":"r","kind":"transcripts","cases":1,"runs":[{"task":"t","passed":true,"reward":1}]}]}`)
	f.Add(`{"format":1,"suites":[{"cases":1000000000000,"outcomes":[]}]}`)
	f.Add(`{"format":1,"suites":[null]}`)
	f.Add(`{"format":1,"suites":[{"cases":1,"outcomes":[{"id":"a"}]}]}`)
	path := filepath.Join(f.TempDir(), "results.json")
	rewrite := func(t *testing.T, content []byte) ([]byte, error) {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			t.Fatal(err)
		}
		r, err := Read(path, func(*sample.Case, *sample.Output) {})
		if err != nil {
			return nil, err
		}
		var out bytes.Buffer
		if err := r.Write(&out); err != nil {
			t.Fatal(err)
		}
		return out.Bytes(), nil
	}
	f.Fuzz(func(t *testing.T, content string) {
		first, err := rewrite(t, []byte(content))
		if err != nil {
			if !strings.HasPrefix(err.Error(), path+":") {
				t.Fatalf("no place in %q", err)
			}
			return
		}
		if second, err := rewrite(t, first); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%s\nbecame\n%s\n%v", first, second, err)
		}
	})
}

// Samples that straddle the scanner's buffer, or are larger than it, keep their own texts.
func TestReadALargeResult(t *testing.T) {
	texts := []string{`a \\" ], {"b": \\`, strings.Repeat("long ", 200_000), "é"}
	for i := range 20_000 {
		texts = append(texts, fmt.Sprint("text, with: [marks} ", i))
	}
	s := &Suite{Kind: OfCases, Cases: len(texts), Samples: &sample.Store{}}
	for i, text := range texts {
		s.Samples.Keep(&sample.Attempt{Text: text, Case: sample.Case{Label: fmt.Sprint(i % 900)}, Output: sample.Output{Got: fmt.Sprint(i % 700)}})
	}
	var written bytes.Buffer
	path := filepath.Join(t.TempDir(), "results.json")
	if err := errors.Join((&Result{Format: Format, Suites: []*Suite{s}}).Write(&written), os.WriteFile(path, written.Bytes(), 0o644)); err != nil {
		t.Fatal(err)
	}
	r, err := Read(path, func(*sample.Case, *sample.Output) {})
	if err != nil {
		t.Fatal(err)
	}
	for i, text := range texts {
		if got, want := r.Suites[0].Samples.At(i), s.Samples.At(i); got.Text != text || got.Label != want.Label || got.Got != want.Got {
			t.Fatalf("sample %d is %.40q, %q, %q", i, got.Text, got.Label, got.Got)
		}
	}
}
