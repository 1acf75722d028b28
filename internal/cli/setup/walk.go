package setup

import (
	"context"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/evalgate/evalgate/internal/git"
)

// maxEntries bounds the walk, which goes level by level so that it sees the top of a huge tree.
const maxEntries = 200_000

var (
	vendored = []string{"vendor", "node_modules", "bower_components", "third_party", "third-party", "site-packages", "venv", "__pycache__", "pods"}
	// maxSize is by ending: what is parsed whole has a lower limit than what streams.
	maxSize = map[string]int64{
		".md": 1 << 20, ".yaml": 8 << 20, ".yml": 8 << 20, ".model": 256 << 20, ".json": 64 << 20, ".har": 64 << 20,
		".jsonl": 256 << 20, ".ndjson": 256 << 20, ".csv": 256 << 20, ".tsv": 256 << 20,
	}
	promising = regexp.MustCompile(`(?i)case|ticket|label|eval|triage|predict|rule|workflow|transcript|trace|record|run|fixture|scenario|\.model$`)
)

func ending(file string) string { return strings.ToLower(path.Ext(file)) }

// list returns the files that are worth opening, the likeliest first, and whether it saw them all.
func (a *summary) list(ctx context.Context, repo repository) (files []string, whole bool) {
	ignored := ignoredPaths(ctx, repo)
	var unlikely []string
	queue, seen := []string{"."}, 0
	for ; len(queue) > 0 && seen < maxEntries && ctx.Err() == nil; queue = queue[1:] {
		dir := queue[0]
		entries, _ := os.ReadDir(dir) // what cannot be read cannot be gated either
		if seen += len(entries); dir != "." && slices.ContainsFunc(entries, isOtherProject) {
			continue
		}
		for _, entry := range entries {
			name := path.Join(dir, entry.Name())
			limit, known := maxSize[ending(name)]
			switch {
			case ignored[name] || strings.HasPrefix(entry.Name(), ".") || slices.Contains(outputs, name):
			case entry.IsDir() && !slices.Contains(vendored, strings.ToLower(entry.Name())):
				queue = append(queue, name)
			case !entry.Type().IsRegular():
			case !known:
				if isCode(name) || isPrompt(name) {
					unlikely = append(unlikely, name)
				}
			case sizeOf(entry) > limit:
				a.leftOut.addf("%s: not opened, since it is over %d MiB", name, limit>>20)
			case promising.MatchString(name):
				files = append(files, name)
			default:
				unlikely = append(unlikely, name)
			}
		}
	}
	return append(files, unlikely...), len(queue) == 0
}

// isOtherProject spots a submodule, a Python environment and a folder with a gate of its own.
func isOtherProject(entry os.DirEntry) bool {
	return slices.Contains([]string{".git", "pyvenv.cfg", configFile}, entry.Name())
}

func sizeOf(entry os.DirEntry) int64 {
	info, err := entry.Info()
	if err != nil {
		return 0
	}
	return info.Size()
}

// ignoredPaths asks git, which in a plain folder needs an empty repository elsewhere to read .gitignore.
func ignoredPaths(ctx context.Context, repo repository) map[string]bool {
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"}
	if !repo.isGit {
		empty, err := os.MkdirTemp("", "evalgate-init-")
		if err != nil {
			return nil
		}
		defer os.RemoveAll(empty)
		if _, err := git.Run(ctx, "init", "--quiet", "--bare", "--template=", empty); err != nil {
			return nil
		}
		args = append([]string{"--git-dir=" + empty, "--work-tree=."}, args...)
	}
	out, _ := git.Run(ctx, args...)
	ignored := map[string]bool{}
	for name := range strings.SplitSeq(out, "\x00") {
		ignored[strings.TrimSuffix(name, "/")] = true
	}
	return ignored
}
