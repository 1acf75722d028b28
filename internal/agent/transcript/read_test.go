package transcript_test

import (
	"flag"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/evalgate/evalgate/internal/agent/transcript"
	"github.com/evalgate/evalgate/internal/filetest"
)

// sample is some synthetic files, and what must be read from them.
type sample struct {
	name  string
	files []txtar.File
	want  string

	archive string
	wantAt  int
}

// samples reads the archives in testdata. Each "want" section closes a sample.
func samples(t testing.TB) (all []sample) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, path := range archives {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var files []txtar.File
		for i, f := range archive.Files {
			if f.Name != "want" {
				files = append(files, f)
				continue
			}
			all, files = append(all, sample{files[0].Name, files, string(f.Data), path, i}), nil
		}
	}
	if len(all) == 0 {
		t.Fatal("no samples")
	}
	return all
}

// describe writes the files and gives a line for each run and call read from them.
func describe(t testing.TB, o transcript.Options, files ...txtar.File) string {
	dir := t.TempDir()
	var paths []string
	for _, f := range files {
		path := filepath.Join(dir, f.Name)
		filetest.Write(t, path, string(f.Data))
		paths = append(paths, path)
	}
	var b strings.Builder
	for run, err := range transcript.ReadAll(paths, o) {
		if err != nil {
			message, _, _ := strings.Cut(err.Error(), "; ")
			fmt.Fprintln(&b, "error", message)
		} else {
			describeRun(&b, run)
		}
	}
	return strings.ReplaceAll(b.String(), dir+string(filepath.Separator), "")
}

func describeRun(b *strings.Builder, r *transcript.Run) {
	fmt.Fprintf(b, "%s %q → %q", r.Format, r.Prompt, r.Answer)
	if r.Task != "" {
		fmt.Fprint(b, " task=", r.Task)
	}
	if r.Reward != nil {
		fmt.Fprint(b, " reward=", *r.Reward)
	}
	if sum, complete := r.Tokens(); r.Usage != nil {
		fmt.Fprintf(b, " %s=%d/%d/%d/%d", r.Usage[0].Model, sum.Input, sum.Output, sum.CacheRead, sum.CacheWrite)
		if !complete {
			b.WriteString("+?")
		}
	}
	if r.CostUSD != nil {
		fmt.Fprintf(b, " $%.4g", *r.CostUSD)
	}
	if r.Latency != nil {
		fmt.Fprint(b, " ", *r.Latency)
	}
	if r.Scores != nil {
		fmt.Fprint(b, " scores=", r.Scores)
	}
	if r.Schemas != nil {
		fmt.Fprint(b, " schemas=", slices.Sorted(maps.Keys(r.Schemas)))
	}
	b.WriteString("\n")
	for _, c := range r.Calls {
		describeCall(b, "call", c)
	}
	for i := 0; r.Expected != nil && i < len(*r.Expected); i++ {
		describeCall(b, "expected", (*r.Expected)[i])
	}
	for _, note := range r.Unread {
		note, _, _ = strings.Cut(note, "; ")
		fmt.Fprintln(b, "  unread", note)
	}
}

func describeCall(b *strings.Builder, label string, c transcript.Call) {
	fmt.Fprintf(b, "  %s %s %s", label, strings.TrimPrefix(c.Server+"/"+c.Name, "/"), c.Args)
	if c.Result != nil {
		fmt.Fprintf(b, " → %s", c.Result)
	}
	if c.Error {
		b.WriteString(" failed")
	}
	if c.Duration != nil {
		fmt.Fprint(b, " ", *c.Duration)
	}
	b.WriteString("\n")
}

var update = flag.Bool("update", false, "rewrite the want sections of the samples")

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.name, func(t *testing.T) {
			got := describe(t, s.options(), s.files...)
			if diff := cmp.Diff(s.want, got); diff != "" && *update {
				s.rewrite(t, got)
			} else if diff != "" {
				t.Errorf("(-want +got)\n%s", diff)
			}
		})
	}
}

func (s sample) options() (o transcript.Options) {
	if strings.HasPrefix(s.name, "keyed") {
		o.TaskKey = "case.id"
	}
	return o
}

func (s sample) rewrite(t *testing.T, want string) {
	archive, err := txtar.ParseFile(s.archive)
	if err != nil {
		t.Fatal(err)
	}
	archive.Files[s.wantAt].Data = []byte(want)
	filetest.Write(t, s.archive, string(txtar.Format(archive)))
}
