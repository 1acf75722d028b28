package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestReadmeQuotesARealReport(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the change is written for a POSIX shell")
	}
	dir := t.TempDir()
	if out, err := exec.CommandContext(t.Context(), "sh", root+"/eval/internal/report/testdata/worsen.sh", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	report, err := os.ReadFile(filepath.Join(dir, "reports", "REPORT.md"))
	if err != nil {
		t.Fatal(err)
	}
	quoted := regexp.MustCompile(`(?m)^> #*(.+\n)`).FindAllStringSubmatch(pages(t)["README.md"], -1)
	if len(quoted) == 0 {
		t.Fatal("the README quotes no report")
	}
	for _, line := range quoted {
		if !strings.Contains(string(report), line[1]) {
			t.Errorf("the README has %q, and the report begins:\n%.1500s", line[1], report)
		}
	}
}
