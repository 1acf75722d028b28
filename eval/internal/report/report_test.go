package report_test

import (
	"encoding/xml"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evalgate/evalgate/eval/internal/report"
	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/filetest"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestGolden(t *testing.T) {
	for name, file := range map[string]string{"markdown": "REPORT.md", "comment": "comment.md", "terminal": "terminal.txt", "junit": "junit.xml"} {
		got, path := render(t, name, everything(asItIs)), filepath.Join("testdata", file+".golden")
		if *update {
			filetest.Write(t, path, got)
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got; -update rewrites it):\n%s", path, diff)
		}
	}
}

func TestFoldedCutsTheLeastImportantFirst(t *testing.T) {
	r := large(3080, 77)
	whole := report.Folded(r, 1<<20)
	if report.Folded(r, len(whole)) != whole || strings.Contains(whole, "Cut to fit") {
		t.Error("a report that fits was cut")
	}
	byImportance := []string{"❌", "### Why it failed", "| accuracy |", "<summary>Cases that broke", "<summary>Labels", "<summary>Cases that were fixed"}
	for limit := len(whole) - 1; limit > 20; limit = limit * 9 / 10 {
		got := report.Folded(r, limit)
		if len(got) > limit || strings.Count(got, "<details") != strings.Count(got, "</details>") ||
			!strings.Contains(got, "❌") || limit > 100 && !strings.Contains(got, "Cut to fit") {
			t.Fatalf("at a limit of %d, %d bytes:\n%s", limit, len(got), got)
		}
		for i, part := range byImportance[1:] {
			if strings.Contains(got, part) && !strings.Contains(got, byImportance[i]) {
				t.Fatalf("at a limit of %d, %q outlived %q", limit, part, byImportance[i])
			}
		}
	}
}

func TestFoldedFitsAHugeResult(t *testing.T) {
	huge := strings.Repeat("<@|", 100_000)
	r := everything(func(string) string { return huge })
	for range 200 {
		r.Findings, r.Suites = append(r.Findings, r.Findings[0]), append(r.Suites, &result.Suite{Name: huge})
	}
	if got := report.Folded(r, 65_000); len(got) > 65_000 || !strings.Contains(got, "### Why it failed") || !strings.Contains(got, "Cut to fit") {
		t.Errorf("%d bytes, ending %q", len(got), got[max(0, len(got)-300):])
	}
}

func TestAMillionCasesStayReadable(t *testing.T) {
	r := large(1_000_000, 2000)
	got := render(t, "markdown", r)
	if lines := strings.Count(got, "\n"); lines > 200 {
		t.Errorf("REPORT.md has %d lines", lines)
	}
	for _, want := range []string{"Cases that broke (100,000)", "… and 99,975 more", "Labels (2,000)", "… and 1,990 more"} {
		if !strings.Contains(got, want) {
			t.Errorf("REPORT.md lacks %q", want)
		}
	}
	if size := len(render(t, "html", r)); size > 2<<20 {
		t.Errorf("report.html has %d bytes", size)
	}
}

func TestColourIsOnlyOurOwn(t *testing.T) {
	var b strings.Builder
	r := everything(func(s string) string { return s + "\x1b[2J" })
	if err := report.Terminal(&b, r, true); err != nil {
		t.Fatal(err)
	}
	if !strings.HasPrefix(b.String(), "\x1b[1;31mFAILED") || strings.Contains(b.String(), "\x1b[2J") {
		t.Errorf("got %q", b.String())
	}
}

func TestJUnitAgreesWithTheVerdict(t *testing.T) {
	for _, verdict := range []result.Verdict{result.Passed, result.Failed, result.Error, result.Partial} {
		r := everything(asItIs)
		r.Verdict, r.Passed = verdict, verdict == result.Passed
		r.Findings[0].Accepted = r.Passed
		out := render(t, "junit", r)
		var file struct {
			Tests    int `xml:"tests,attr"`
			Failures int `xml:"failures,attr"`
			Errors   int `xml:"errors,attr"`
		}
		if err := xml.Unmarshal([]byte(out), &file); err != nil {
			t.Fatal(err)
		}
		failures, errors := strings.Count(out, "<failure "), strings.Count(out, "<error ")
		if claimed, counted := fmt.Sprint(file), fmt.Sprintf("{%d %d %d}", strings.Count(out, "<testcase "), failures, errors); claimed != counted {
			t.Errorf("%s: the totals say %s of %s", verdict, claimed, counted)
		}
		if red := verdict == result.Failed || verdict == result.Error; red != (failures+errors > 0) {
			t.Errorf("%s: %d failures and %d errors", verdict, failures, errors)
		}
	}
}

func TestOnlyAWholePassLooksLikeOne(t *testing.T) {
	for _, r := range []*result.Result{{}, {Verdict: result.Passed}, {Passed: true, Verdict: result.Failed}, {Passed: true, Verdict: "fine"}} {
		if got := report.Folded(r, 1000); !strings.HasPrefix(got, "## ❌") {
			t.Errorf("%+v reads %q", r, got)
		}
	}
}
