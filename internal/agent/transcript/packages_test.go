package transcript_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evalgate/evalgate/internal/agent/transcript"
)

// packageCounts is what a package reported of the run that it wrote; see testdata/packages/generate.py.
type packageCounts struct {
	Package   string
	Tools     []string
	Input     int64
	Output    int64
	CacheRead int64 `json:"cache_read"`
	Runs      int
	Scores    map[string]float64
}

func packageFiles(t testing.TB) []string {
	paths, _ := filepath.Glob("testdata/packages/*.*.*")
	if paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, ".want.json") }); len(paths) == 0 {
		t.Fatal("no files")
	}
	return paths
}

func reportedFor(t *testing.T, path string) packageCounts {
	name, _, _ := strings.Cut(path, ".")
	data, err := os.ReadFile(name + ".want.json")
	if err != nil {
		t.Fatal(err)
	}
	want := packageCounts{Runs: 1}
	if err := json.Unmarshal(data, &want); err != nil {
		t.Fatal(err)
	}
	return want
}

func readRuns(t testing.TB, path string, o transcript.Options) (runs []*transcript.Run) {
	for run, err := range transcript.Read(path, o) {
		if err != nil {
			t.Fatal(err)
		}
		runs = append(runs, run)
	}
	return runs
}

func TestCountsAreThePackagesOwn(t *testing.T) {
	for _, path := range packageFiles(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, runs := reportedFor(t, path), readRuns(t, path, transcript.Options{Expectations: true})
			if len(runs) == 0 {
				t.Fatal("no run")
			}
			for _, r := range runs {
				tokens, complete := r.Tokens()
				got := packageCounts{want.Package, nil, tokens.Input, tokens.Output, tokens.CacheRead, len(runs), r.Scores}
				for _, c := range r.Calls {
					if got.Tools = append(got.Tools, c.Name); c.ArgsUnknown {
						t.Errorf("%s has no arguments", c.Name)
					}
				}
				if diff := cmp.Diff(want, got); diff != "" || r.Unread != nil || complete == r.Expectation {
					t.Errorf("not read: %q; usage is complete: %v; (-want +got)\n%s", r.Unread, complete, diff)
				}
				checkOrder(t, r)
				if forced := readRuns(t, path, transcript.Options{Format: r.Format, Expectations: true}); !cmp.Equal(runs, forced) {
					t.Errorf("naming the format %s changes the runs", r.Format)
				}
			}
		})
	}
}

// checkOrder holds for the scripted model: two calls at once, then perhaps a third, all in one turn.
func checkOrder(t *testing.T, r *transcript.Run) {
	if turns := r.Turns(); len(turns) != 1 || len(turns[0].Calls) != len(r.Calls) || turns[0].Answer != r.Answer {
		t.Errorf("turns: %+v", turns)
	}
	if c := r.Calls; c[0].Batch != c[1].Batch || len(c) > 2 && c[2].Batch != 0 && c[2].Batch == c[0].Batch {
		t.Errorf("which calls were made in parallel: %+v", c)
	}
}

func TestEveryFormatIsDocumented(t *testing.T) {
	read := func(path string) string {
		data, err := os.ReadFile("../../../" + path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	page, schema := read("docs/transcripts.md"), read("schema/evalgate.schema.json")
	if list := `["` + strings.Join(transcript.Formats(), `", "`) + `"]`; !strings.Contains(schema, list) {
		t.Errorf("the schema's `format` lacks the list %s", list)
	}
	for _, name := range transcript.Formats() {
		if !strings.Contains(page, "| `"+name+"` |") {
			t.Errorf("the table of formats lacks %s", name)
		}
	}
	for _, path := range packageFiles(t) {
		if name := reportedFor(t, path).Package; !strings.Contains(page, name) {
			t.Errorf("the table of formats does not name %s", name)
		}
	}
}
