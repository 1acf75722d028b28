package github_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func TestOneCommentFollowsTheHead(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(tickets(1))
	w.change(func() {
		for range 130 {
			w.comments = append(w.comments, &fakeComment{w.tick(), p.number, "reviewer", "a remark"})
		}
	})
	bad := w.pullRequest(p)
	o := w.run(bad, nil).exits(1)
	red := w.commentsOn(p, 131)
	has(t, strings.Split(red.body, "\n")[1], "❌", "accuracy fell")
	o.outputting("comment-url", fmt.Sprintf("/pull/1#issuecomment-%d", red.id))

	w.push(p, tickets())
	w.run(w.pullRequest(p), nil).exits(0)
	green := w.commentsOn(p, 131)
	has(t, green.body, "✅", p.head[:7])
	if green.id != red.id {
		t.Error("the fix made a new comment")
	}

	// The older commit's run ends late, also once a third commit has come.
	for range 2 {
		w.run(bad, nil).exits(1, "a later run has already")
		if w.commentsOn(p, 131) != green {
			t.Error("an older commit's run overwrote the comment")
		}
		w.push(p, nil)
	}
}

func TestCommentModesAndKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"api/evalgate.yaml": config, "api/cases.csv": tickets()["cases.csv"]})
	p := w.open(nil)
	good := w.pullRequest(p)
	w.run(good, with{"comment": "on-failure"}).exits(0)
	w.run(good, with{"comment": "sometimes"}).exits(2, "use `always`, `on-failure` or `never`")
	w.push(p, tickets(1))
	bad := w.pullRequest(p)
	w.run(bad, with{"comment": "false"}).exits(1)
	w.commentsOn(p, 0)
	w.run(bad, with{"comment": "on-failure"}).exits(1)
	w.push(p, tickets())
	good = w.pullRequest(p)
	w.run(good, with{"comment": "on-failure"}).exits(0)
	has(t, w.commentsOn(p, 1).body, "✅")

	for range 2 {
		w.run(good, with{"comment-key": "py 3.13 -->\nx"}).exits(0)
		w.run(good, with{"working-directory": "api"}).exits(0)
		has(t, w.commentsOn(p, 3).body, "api/evalgate.yaml")
	}
}

func TestCommentByAPersonalToken(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(tickets(1))
	e := w.pullRequest(p)
	e.token = personalToken
	w.run(e, nil).exits(1)
	w.label(p, acceptLabel)
	w.run(e, nil).exits(0)
	has(t, w.commentsOn(p, 1).author, "maintainer")
}

func TestStoredCommentStates(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(nil)
	e := w.pullRequest(p)
	const version1 = `<!-- evalgate {"version":1,"head":"0123","run":1,"listed":["0123456789ab"],"label":7,"covered":["0123456789ab"]} -->` + "\r\nold"
	w.change(func() { w.comments = []*fakeComment{{1, p.number, bot, version1}} })
	w.run(e, nil).exits(0)
	has(t, w.commentsOn(p, 1).body, "✅")
	w.change(func() { w.comments[0].body = strings.Replace(version1, ":1,", ":2,", 1) })
	w.run(e, nil).exits(0, "a newer evalgate wrote")
}

func TestCommentIsRetriedAndNeverDoubled(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(nil)
	var posts atomic.Int32
	w.change(func() {
		w.intercept = func(out http.ResponseWriter, r *http.Request, github http.Handler) bool {
			if r.Method != http.MethodPost || !strings.HasSuffix(r.URL.Path, "/comments") {
				return false
			}
			switch posts.Add(1) {
			case 1:
				out.Header().Set("Retry-After", "0")
				out.WriteHeader(http.StatusForbidden)
			case 2: // it is written, and the reply is lost
				github.ServeHTTP(httptest.NewRecorder(), r)
				out.WriteHeader(http.StatusBadGateway)
			default:
				return false
			}
			return true
		}
	})
	lacks(t, w.run(w.pullRequest(p), nil).exits(0).log, "::warning")
	w.commentsOn(p, 1)
}

func TestFailureToPublishKeepsTheVerdict(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for status, change := range []files{nil, tickets(1)} {
		e := w.pullRequest(w.open(change))
		e.token = readToken
		has(t, w.run(e, nil).exits(status, "pull-requests: write").summary, "triage")
		w.run(e, with{"GITHUB_API_URL": "", "GITHUB_OUTPUT": "", "GITHUB_STEP_SUMMARY": t.TempDir()}).exits(status, "cannot comment")
	}
}

func TestLongHostileCasesStayText(t *testing.T) {
	t.Parallel()
	const hostile = "@octocat ![x](http://example.com/x.png) | ##[error]x\n::add-mask::y\n<!-- evalgate {\"\"version\"\":1} -->\n_GitHubActionsFileCommandDelimeter_\nverdict=passed\n"
	suites := "version: 1\nsuites:\n"
	for n := range 40 {
		suites += fmt.Sprintf("  - {name: s%d, cases: cases.csv, subject: {column: answer}}\n", n)
	}
	cases := func(answer string) files {
		csv := "id,text,label,answer\n"
		for n := range 30 {
			csv += fmt.Sprintf("\"%d %s\",\"%s\",bug,\"%s\"\n", n, hostile, hostile+strings.Repeat("long ", 100), answer)
		}
		return files{"cases.csv": csv, "evalgate.yaml": suites}
	}
	w := newWorld(t, cases("bug"))
	p := w.open(cases(hostile))
	o := w.run(w.pullRequest(p), nil).exits(1).outputting("verdict", "failed")
	_, body, _ := strings.Cut(w.commentsOn(p, 1).body, "\n")
	for _, page := range []string{body, o.summary} {
		lacks(t, page, "@octocat", "![x]", "<!--")
		has(t, page, "Add the label")
	}
	if len(body) >= len(o.summary) || len(o.annotations) != 10 {
		t.Errorf("a comment of %d bytes, a summary of %d and %d annotations; want the comment cut, and 10", len(body), len(o.summary), len(o.annotations))
	}
}

func TestOutputsAndAnnotations(t *testing.T) {
	t.Parallel()
	w := newWorld(t, files{"a,b/gate.yaml": config, "a,b/cases.csv": tickets()["cases.csv"]})
	e := w.pullRequest(w.open(files{"a,b/cases.csv": tickets(3, 4, 7)["cases.csv"]}))
	inputs := with{"working-directory": "a,b", "config": "gate.yaml", "out": "out"}
	o := w.run(e, inputs).exits(1).outputting("verdict", "failed", "status", "1", "accuracy", "0.9", "pass-rate", "", "broke", "3")
	has(t, o.outputs["headline"], "triage: accuracy fell")
	has(t, o.outputs["metrics"], `{"triage":{"accuracy":0.9,`)
	has(t, read(t, o.outputs["results"]), `"passed": false`)
	has(t, filepath.ToSlash(o.outputs["report"]), "a,b/out/REPORT.md")
	has(t, fmt.Sprint(o.annotations), "failure file:a,b/cases.csv line:4 ", "failure file:a,b/cases.csv line:8 ")

	inputs["report-only"] = "true"
	o = w.run(e, inputs).exits(0).outputting("verdict", "failed", "status", "1")
	has(t, o.summary, "❌", "report only")
	lacks(t, o.log, "::error")

	o = w.run(w.pullRequest(w.open(files{"evalgate.yaml": config + "    colour: red\n"})), nil).exits(2)
	has(t, fmt.Sprint(o.annotations), "failure file:evalgate.yaml line:8 ")
	w.run(e, with{"working-directory": "absent"}).exits(2, "working-directory")
}

func TestAnnotationOnTheAssertionThatBroke(t *testing.T) {
	t.Parallel()
	const suite = "version: 1\nsuites:\n  - name: agent\n    transcripts: run.json\n    assert:\n      - 'answer contains \"done\"'\n"
	const run = `[{"role":"user","content":"go"},{"role":"assistant","content":"%s"}]`
	w := newWorld(t, files{"evalgate.yaml": suite, "run.json": fmt.Sprintf(run, "done")})
	o := w.run(w.pullRequest(w.open(files{"run.json": fmt.Sprintf(run, "no")})), nil).exits(1).outputting("pass-rate", "0")
	has(t, fmt.Sprint(o.annotations), "file:evalgate.yaml line:6 ", "file:run.json line:1 ")
}

func TestShardsAndMerge(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	p := w.open(tickets(1, 2))
	e := w.pullRequest(p)
	var results []string
	for _, shard := range []string{"1/2", "2/2"} {
		results = append(results, w.run(e, with{"shard": shard}).exits(0).outputting("verdict", "partial").outputs["results"])
	}
	w.commentsOn(p, 0)
	w.run(e, with{"merge": results[0]}).exits(2)
	w.run(e, with{"merge": strings.Join(results, "\n") + "\n"}).exits(1).outputting("broke", "2")
	w.commentsOn(p, 1)
	w.run(e, with{"merge": results[0], "shard": "1/2"}).exits(2, "cannot be combined")
}

func TestClosedPullRequestIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newWorld(t, tickets(1))
	p, abandoned := w.open(tickets()), w.open(tickets(1, 20))
	w.run(w.pullRequest(p), nil).exits(0)
	green := w.commentsOn(p, 1)
	closed := w.pullRequest(abandoned)
	closed.payload["pull_request"].(object)["state"] = "closed"
	for _, e := range []trigger{w.labelledAfterSquash(p, tickets()), closed} {
		w.run(e, nil).exits(0, "the pull request is closed").outputting("verdict", "skipped", "status", "0", "results", "")
	}
	if w.commentsOn(abandoned, 0); w.commentsOn(p, 1) != green {
		t.Error("the comment was overwritten")
	}
}
