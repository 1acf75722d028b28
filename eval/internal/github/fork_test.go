package github_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestForkIsJudgedAndItsCommentPostedLater(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	bystander := w.open(nil)
	p := w.openFromFork(tickets(1))
	e := w.pullRequest(p)
	o := w.run(e, nil).exits(1, "read-only")
	has(t, o.summary, "❌")
	lacks(t, o.log, "::warning")
	w.commentsOn(p, 0)

	late, red := w.completed(p, e, "failure"), with{"post-results": o.outputs["results"]}
	w.step(t.TempDir(), late, red, "action").exits(0)
	has(t, w.commentsOn(p, 1).body, "❌", "Add the label")

	// That comment lists for the label too, so it lasts through a push.
	w.label(p, acceptLabel)
	w.push(p, nil)
	e = w.pullRequest(p)
	results := w.run(e, nil).exits(0).outputs["results"]
	w.step(t.TempDir(), w.completed(p, e, "success"), with{"GITHUB_TOKEN": writeToken}, "comment", results).exits(0)
	w.step(t.TempDir(), late, red, "action").exits(0, "no open pull request is at")
	has(t, w.commentsOn(p, 1).body, "✅", "Accepted by the label")
	w.commentsOn(bystander, 0)
}

func TestLabelAddedBeforeTheForksCommentIsPosted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.openFromFork(tickets(1))
	e := w.pullRequest(p)
	results := w.run(e, nil).exits(1).outputs["results"]
	w.label(p, acceptLabel)
	w.step(t.TempDir(), w.completed(p, e, "failure"), with{"post-results": results}, "action").exits(0)
	w.run(w.enqueue(p, w.first), nil).exits(0)
}

func TestForkSkipsSuitesThatNeedSecrets(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"evalgate.yaml": config + "  - {name: hosted, cases: cases.csv, subject: {column: answer}, requires_env: [MODEL_KEY]}\n"})
	fork, own := w.pullRequest(w.openFromFork(nil)), w.pullRequest(w.open(nil))
	has(t, w.run(fork, nil).exits(0).summary, "not evaluated")
	w.step(w.checkOut(fork), fork, nil, "run").exits(0, "not evaluated")
	w.run(own, with{"GITHUB_ACTOR": "dependabot[bot]"}).exits(0, "not evaluated")
	w.run(own, nil).exits(2, "MODEL_KEY")
}

func TestPostedResultsAreNotTrusted(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.openFromFork(nil)
	e := w.completed(p, w.pullRequest(p), "failure")
	dir := t.TempDir()
	path := filepath.Join(dir, "results.json")
	post := func(e trigger, content string) outcome {
		write(t, dir, files{"results.json": content})
		return w.step(dir, e, with{"GITHUB_TOKEN": writeToken}, "comment", path)
	}
	post(e, "::add-mask::x").exits(2, "results.json:1")
	post(e, `{"format":99}`).exits(2, "newer evalgate")
	post(e, `{"format":1,"passed":true,"verdict":"failed"}`).exits(2, "no verdict")
	post(e, `{"format":1,"verdict":"partial"}`).exits(2, "no verdict")
	post(w.pullRequest(p), `{"format":1,"verdict":"failed"}`).exits(2, "workflow_run")
	must(t, os.Truncate(path, 257<<20))
	w.step(dir, e, nil, "comment", path).exits(2, "too large")
	w.step(dir, e, nil, "comment", dir).exits(2, "not a regular file")
	w.commentsOn(p, 0)

	post(e, strings.ReplaceAll(`{"format":1,"passed":true,"verdict":"passed","pull_request":7,"headline":"X","notes":["X"],
		"findings":[{"id":"X","kind":"exam","suite":"X","message":"X","hint":"X","items":[{"id":"X","place":{"file":"X"}}]}],
		"suites":[{"name":"X","kind":"cases","labels":["X"],"confusion":[[1,2],[]],"rows":[{"metric":"X","limits":["X"]}]}]}`,
		"X", `--> @octocat <img src=x> [a](http://example.com)\n\n# b`)).exits(0)
	body := w.commentsOn(p, 1).body
	lacks(t, body, "@octocat", "<img", "[a](", "\n# b")
	has(t, body, "did not succeed")
}
