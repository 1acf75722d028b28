package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/evalgate/evalgate/internal/atomicfile"
	"github.com/evalgate/evalgate/internal/config"
	"github.com/evalgate/evalgate/internal/filetest"
)

const root = "../.."

func pages(t *testing.T) map[string]string {
	t.Helper()
	names, err := fs.Glob(os.DirFS(root), "docs/*.md")
	if err != nil || len(names) == 0 {
		t.Fatalf("no docs: %v", err)
	}
	contents := map[string]string{}
	for _, name := range append(names, "README.md") {
		content, err := os.ReadFile(filepath.Join(root, name))
		if err != nil {
			t.Fatal(err)
		}
		contents[name] = string(content)
	}
	return contents
}

// blocks returns the fenced blocks that open with info.
func blocks(page, info string) []string {
	var found []string
	for _, match := range regexp.MustCompile("(?ms)^```"+info+"\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// sandbox copies what the examples read, so that they write nothing in the repository.
func sandbox(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{"fixtures", "docs", "engine/classify/corpus"} {
		if err := os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join(root, folder))); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range []string{"go.mod", "evalgate.yaml", "reports/baseline.json"} {
		content, err := os.ReadFile(filepath.Join(root, file))
		if err == nil {
			err = atomicfile.WriteBytes(filepath.Join(dir, file), content)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// command runs with none of the developer's keys or switches, which would send an example to a real service.
func command(t *testing.T, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "TMPDIR=" + os.TempDir(), "GOCACHE=" + goCache()}
	return cmd
}

// goCache spares the example agent a build of the standard library in each sandbox.
var goCache = sync.OnceValue(func() string {
	dir, _ := exec.Command("go", "env", "GOCACHE").Output()
	return strings.TrimSpace(string(dir))
})

// A block that opens with "sh run" must succeed, after those above it on its page.
func TestDocsExamplesRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the examples are written for a POSIX shell")
	}
	for name, page := range pages(t) {
		if script := strings.Join(blocks(page, "sh run"), ""); script != "" {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				if out, err := command(t, sandbox(t), "sh", "-exc", script).CombinedOutput(); err != nil {
					t.Errorf("%v\n%s", err, out)
				}
			})
		}
	}
}

// A block that opens with "yaml evalgate" is a whole config.
func TestDocsConfigsLoad(t *testing.T) {
	path := filepath.Join(t.TempDir(), "evalgate.yaml")
	for name, page := range pages(t) {
		for _, block := range blocks(page, "yaml evalgate") {
			filetest.Write(t, path, block)
			if _, err := config.Load(path); err != nil {
				t.Errorf("%s: %v in\n%s", name, err, block)
			}
		}
	}
}

func TestDocsLinksLeadSomewhere(t *testing.T) {
	all := pages(t)
	fenced, link := regexp.MustCompile("(?ms)^```.*?^```$|`[^`\n]*`"), regexp.MustCompile(`\]\(([^):]+)\)`)
	for name, page := range all {
		for _, match := range link.FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
			file, anchor, _ := strings.Cut(match[1], "#")
			target := name
			if file != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(name), file))
			}
			if _, err := os.Stat(filepath.Join(root, target)); err != nil || anchor != "" && !slices.Contains(anchors(all[target]), anchor) {
				t.Errorf("%s links to %s, which is not there", name, match[1])
			}
		}
	}
}

func TestDocsNameEveryKeyInputAndOutput(t *testing.T) {
	docs := strings.Join(slices.Collect(maps.Values(pages(t))), "\n")
	for file, key := range map[string]string{
		"schema/evalgate.schema.json": `"([a-z_]+)": \{\s*"(?:description|\$ref)"`,
		"action.yml":                  `(?m)^  ([a-z0-9-]+):\n    description`,
	} {
		content, err := os.ReadFile(filepath.Join(root, file))
		found := regexp.MustCompile(key).FindAllSubmatch(content, -1)
		if err != nil || len(found) < 30 {
			t.Fatalf("%s: found %d keys: %v", file, len(found), err)
		}
		for _, match := range found {
			if name := string(match[1]); !strings.Contains(docs, "`"+name+"`") && !strings.Contains(docs, name+":") {
				t.Errorf("no page documents `%s` of %s", name, file)
			}
		}
	}
}

func anchors(page string) []string {
	var found []string
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		found = append(found, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return found
}

func TestDocsClassifierGuideEndsInTheFailureThatItShows(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the guide's classifier is in Python")
	}
	guide, dir := pages(t)["docs/gate-a-classifier.md"], t.TempDir()
	save := func(name, content string) {
		filetest.Write(t, filepath.Join(dir, name), content)
	}
	classifier := blocks(guide, "python")[0]
	save("classify.py", classifier)
	save("tickets.csv", blocks(guide, "csv")[0])
	save("evalgate.yaml", blocks(guide, "yaml evalgate")[0])
	const adopt = "git init -q -b main; git add .; git -c user.name=test -c user.email=test@example.com commit -qm gate; evalgate run --base main"
	if out, err := command(t, dir, "sh", "-ec", adopt).CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	save("classify.py", strings.Replace(classifier, "text.split()", "text", 1))
	run := command(t, dir, "evalgate", "run", "--base", "main")
	if out, _ := run.Output(); run.ProcessState.ExitCode() != 1 || !strings.HasPrefix(string(out), blocks(guide, "text")[0]) {
		t.Errorf("%v, and the output is not the guide's:\n%s", run.ProcessState, out)
	}
}
