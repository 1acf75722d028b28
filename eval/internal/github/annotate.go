package github

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sethvargo/go-githubactions"

	"github.com/evalgate/evalgate/eval/internal/result"
	"github.com/evalgate/evalgate/internal/agent/check"
	"github.com/evalgate/evalgate/internal/console"
	"github.com/evalgate/evalgate/internal/diag"
	"github.com/evalgate/evalgate/internal/git"
	"github.com/evalgate/evalgate/internal/text"
)

// The levels. A step shows ten annotations of each.
const (
	failure  = "error"
	warning  = "warning"
	notice   = "notice"
	perLevel = 10
)

type annotation struct {
	level, title, message string
	place                 diag.Place
}

// annotate writes a plain line of the log once the level is full.
func (r *runner) annotate(a annotation) {
	message := console.Safe(text.Excerpt(a.message, 4000))
	if r.shown[a.level]++; r.shown[a.level] > perLevel {
		r.console.Notef("%s: %s", a.title, message)
		return
	}
	fields := githubactions.CommandProperties{"title": plainTitle(a.title)}
	if a.place.File != "" {
		fields["file"], fields["line"] = console.Safe(a.place.File), strconv.Itoa(max(1, a.place.Line))
	}
	r.IssueCommand(&githubactions.Command{Name: a.level, Message: message, Properties: fields})
}

func plainTitle(title string) string { return console.Safe(text.Excerpt(title, 250)) }

// annotateResult marks, at level, as much of what failed the gate as a step shows.
func (r *runner) annotateResult(ctx context.Context, res *result.Result, level string) {
	root, err := git.Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		root = r.Getenv("GITHUB_WORKSPACE")
	}
	seen := map[diag.Place]bool{}
	reasons, evidence := failures(res)
	for i, a := range append(reasons, evidence...) {
		a.level, a.place = level, inRepository(root, a.place)
		if i >= len(reasons) && (a.place.File == "" || seen[a.place]) {
			continue
		}
		if r.shown[level] >= perLevel {
			return
		}
		seen[a.place] = true
		r.annotate(a)
	}
}

// failures lists why the gate did not pass, and then the assertions and cases behind that.
func failures(res *result.Result) (reasons, evidence []annotation) {
	for _, p := range res.Errors {
		reasons = append(reasons, annotation{title: "evalgate could not evaluate", message: p.Message, place: p.Place})
	}
	var items, others []annotation
	for _, f := range res.Findings {
		if f.Accepted {
			continue
		}
		title := strings.TrimSuffix("evalgate: "+f.Suite, ": ")
		reasons = append(reasons, annotation{title: title, message: join(f.Message, f.Hint), place: f.Place})
		for _, item := range f.Items {
			items = append(items, annotation{title: title + ": " + item.ID, message: cmp.Or(item.Detail, f.Message), place: item.Place})
		}
	}
	for _, s := range res.Suites {
		if s.Verdict != result.Failed {
			continue
		}
		title := "evalgate: " + s.Name
		for _, f := range s.Failures {
			if f.Status == check.Failed {
				evidence = append(evidence, annotation{title: title, message: "failed in " + text.Count(f.Runs, "run") + ": " + f.Text, place: f.Place})
			}
		}
		for _, e := range s.Examples {
			// With a baseline, a case that was already wrong is not this change's doing.
			if e.Change == result.Broke || e.Failing && s.Comparison == nil {
				message := cmp.Or(e.Error, "expected "+e.Expected+", got "+e.Got)
				others = append(others, annotation{title: strings.TrimSuffix(title+": "+e.ID, ": "), message: join(message, e.Why), place: e.Place})
			}
		}
	}
	return reasons, append(append(evidence, items...), others...)
}

func join(first, second string) string { return strings.TrimSuffix(first+"; "+second, "; ") }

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
