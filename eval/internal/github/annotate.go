package github

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/git"
	"github.com/evalgate/evalgate/internal/githubrunner"
	"github.com/evalgate/evalgate/internal/text"
)

// annotateResult marks, at level, as much of what failed the gate as a step shows.
func annotateResult(ctx context.Context, r *githubrunner.Runner, res *result.Result, level string) {
	root, err := git.Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		root = os.Getenv("GITHUB_WORKSPACE")
	}
	seen := map[diag.Place]bool{}
	reasons, evidence := failures(res)
	for i, a := range append(reasons, evidence...) {
		a.Level, a.Place = level, inRepository(root, a.Place)
		if i >= len(reasons) && (a.Place.File == "" || seen[a.Place]) {
			continue
		}
		if r.Full(level) {
			return
		}
		seen[a.Place] = true
		r.Annotate(a)
	}
}

// failures lists why the gate did not pass, and then the assertions and cases behind that.
func failures(res *result.Result) (reasons, evidence []githubrunner.Annotation) {
	for _, p := range res.Errors {
		reasons = append(reasons, githubrunner.Annotation{Title: "evalgate could not evaluate", Message: p.Message, Place: p.Place})
	}
	var items, others []githubrunner.Annotation
	for _, f := range res.Findings {
		if f.Accepted {
			continue
		}
		title := strings.TrimSuffix("evalgate: "+f.Suite, ": ")
		reasons = append(reasons, githubrunner.Annotation{Title: title, Message: strings.TrimSuffix(f.Message+"; "+f.Hint, "; "), Place: f.Place})
		for _, item := range f.Items {
			items = append(items, githubrunner.Annotation{Title: title + ": " + item.ID, Message: cmp.Or(item.Detail, f.Message), Place: item.Place})
		}
	}
	for _, s := range res.Suites {
		if s.Verdict != result.Failed {
			continue
		}
		title := "evalgate: " + s.Name
		for _, f := range s.Failures {
			if f.Status == check.Failed {
				evidence = append(evidence, githubrunner.Annotation{Title: title, Message: "failed in " + text.Count(f.Runs, "run") + ": " + f.Text, Place: f.Place})
			}
		}
		for _, e := range s.Examples {
			// With a baseline, a case that was already wrong is not this change's doing.
			if e.Change == result.Broke || e.Failing && s.Comparison == nil {
				others = append(others, githubrunner.Annotation{Title: strings.TrimSuffix(title+": "+e.ID, ": "), Message: e.Reason(), Place: e.Place})
			}
		}
	}
	return reasons, append(append(evidence, items...), others...)
}

// inRepository restates a place from the repository's root, as GitHub needs it. One outside is dropped.
func inRepository(root string, at diag.Place) diag.Place {
	file, fileErr := os.Stat(at.File)
	dir, dirErr := realPath(filepath.Dir(at.File))
	root, rootErr := realPath(root)
	if cmp.Or(fileErr, dirErr, rootErr) != nil || file.IsDir() {
		return diag.Place{}
	}
	relative, err := filepath.Rel(root, filepath.Join(dir, file.Name()))
	if err != nil || !filepath.IsLocal(relative) {
		return diag.Place{}
	}
	return diag.Place{File: filepath.ToSlash(relative), Line: at.Line}
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
