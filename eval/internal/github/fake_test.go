package github_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

const (
	repo = "acme/desk"
	bot  = "github-actions[bot]"

	writeToken    = "token-that-writes"
	readToken     = "token-that-reads"
	personalToken = "token-of-a-person"
)

var logins = map[string]string{writeToken: bot, readToken: bot, personalToken: "maintainer"}

type object = map[string]any

type pull struct {
	number             int
	branch, head, from string
	merged             string // its commit on main
	labels             []string
	events             []object
}

type fakeComment struct {
	id, number   int
	author, body string
}

type checkRun struct {
	head        string
	ended       time.Time
	annotations []object
}

// fake is the part of GitHub that the Action uses, API and git, for one private repository.
type fake struct {
	*httptest.Server
	sync.Mutex
	origin   string // the bare repository
	ticks    int    // numbers things, and tells the time
	pulls    []*pull
	comments []*fakeComment
	checks   []checkRun
	// intercept may answer a request in GitHub's place.
	intercept func(w http.ResponseWriter, r *http.Request, github http.Handler) bool
}

func (f *fake) tick() int      { f.ticks++; return f.ticks }
func (f *fake) now() time.Time { return time.Unix(1.8e9+int64(f.tick()), 0).UTC() }

func (f *fake) git(args ...string) string {
	out, _ := exec.Command("git", append([]string{"-C", f.origin}, args...)...).Output()
	return strings.TrimSpace(string(out))
}

func (p *pull) object(base string) object {
	labels := []object{}
	for _, name := range p.labels {
		labels = append(labels, object{"name": name})
	}
	o := object{"number": p.number, "state": "open", "labels": labels, "merged_at": nil,
		"head": object{"ref": p.branch, "sha": p.head, "repo": object{"full_name": p.from}},
		"base": object{"ref": "main", "sha": base, "repo": object{"full_name": repo}}}
	if p.merged != "" {
		o["state"], o["merged_at"], o["merge_commit_sha"] = "closed", "2027-01-15T08:00:00Z", p.merged
	}
	return o
}

func (c *fakeComment) object() object {
	return object{"id": c.id, "body": c.body, "user": object{"login": c.author}, "html_url": fmt.Sprintf("/pull/%d#issuecomment-%d", c.number, c.id)}
}

func page(r *http.Request, all []object) []object {
	size, _ := strconv.Atoi(r.FormValue("per_page"))
	n, _ := strconv.Atoi(r.FormValue("page"))
	size = min(max(size, 30), 100)
	start := min(max(n-1, 0)*size, len(all))
	return append([]object{}, all[start:min(start+size, len(all))]...)
}

func login(r *http.Request) string {
	return logins[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

// start serves the API where Enterprise Server does.
func (f *fake) start() {
	mux := http.NewServeMux()
	// A handler gets the {n} of its path, and returns the reply or a status.
	handle := func(method, path string, answer func(r *http.Request, n int) any) {
		mux.HandleFunc(method+" /api/v3/repos/"+repo+path, func(w http.ResponseWriter, r *http.Request) {
			f.Lock()
			defer f.Unlock()
			var reply any = http.StatusForbidden
			if login(r) != "" && (method == "GET" || !strings.HasSuffix(r.Header.Get("Authorization"), readToken)) {
				n, _ := strconv.Atoi(r.PathValue("n"))
				reply = answer(r, n)
			}
			if status, ok := reply.(int); ok {
				w.WriteHeader(status)
				reply = object{"message": http.StatusText(status)}
			}
			_ = json.NewEncoder(w).Encode(reply)
		})
	}
	f.routeComments(handle)
	f.routePulls(handle)
	f.routeCommits(handle)
	mux.HandleFunc("POST /api/graphql", func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"data": object{"viewer": object{"login": login(r)}}})
	})
	mux.HandleFunc("/"+repo+"/", func(w http.ResponseWriter, r *http.Request) {
		if _, token, _ := r.BasicAuth(); logins[token] == "" || len(r.Header["Authorization"]) > 1 {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		git, _ := exec.LookPath("git")
		env := []string{"GIT_PROJECT_ROOT=" + f.origin, "GIT_HTTP_EXPORT_ALL=1"}
		(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/" + repo, Env: env, Stderr: io.Discard}).ServeHTTP(w, r)
	})
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.Lock()
		intercept := f.intercept
		f.Unlock()
		if intercept == nil || !intercept(w, r, mux) {
			mux.ServeHTTP(w, r)
		}
	}))
}

type router func(method, path string, answer func(r *http.Request, n int) any)

func (f *fake) routeComments(handle router) {
	write := func(r *http.Request, c *fakeComment) any {
		var sent struct{ Body string }
		if json.NewDecoder(r.Body).Decode(&sent) != nil || utf8.RuneCountInString(sent.Body) > 65536 {
			return http.StatusUnprocessableEntity
		}
		if c.body = sent.Body; !slices.Contains(f.comments, c) {
			f.comments = append(f.comments, c)
		}
		return c.object()
	}
	handle("GET", "/issues/{n}/comments", func(r *http.Request, n int) any {
		var all []object
		for _, c := range f.comments {
			if c.number == n {
				all = append(all, c.object())
			}
		}
		return page(r, all)
	})
	handle("POST", "/issues/{n}/comments", func(r *http.Request, n int) any {
		return write(r, &fakeComment{id: f.tick(), number: n, author: login(r)})
	})
	handle("PATCH", "/issues/comments/{n}", func(r *http.Request, n int) any {
		return write(r, f.comments[slices.IndexFunc(f.comments, func(c *fakeComment) bool { return c.id == n })])
	})
	handle("DELETE", "/issues/comments/{n}", func(_ *http.Request, n int) any {
		f.comments = slices.DeleteFunc(f.comments, func(c *fakeComment) bool { return c.id == n })
		return http.StatusNoContent
	})
}

func (f *fake) pullsWhere(r *http.Request, wanted func(*pull) bool) []object {
	var all []object
	for _, p := range f.pulls {
		if wanted(p) {
			all = append(all, p.object(""))
		}
	}
	return page(r, all)
}

func (f *fake) routePulls(handle router) {
	handle("GET", "/pulls/{n}", func(_ *http.Request, n int) any { return f.pulls[n-1].object("") })
	handle("GET", "/issues/{n}/events", func(r *http.Request, n int) any { return page(r, f.pulls[n-1].events) })
	handle("GET", "/pulls", func(r *http.Request, _ int) any {
		return f.pullsWhere(r, func(p *pull) bool {
			owner, _, _ := strings.Cut(p.from, "/")
			return p.merged == "" && r.FormValue("head") == owner+":"+p.branch
		})
	})
	handle("GET", "/commits/{sha}/pulls", func(r *http.Request, _ int) any {
		return f.pullsWhere(r, func(p *pull) bool { return p.merged == r.PathValue("sha") || p.head == r.PathValue("sha") })
	})
}

func (f *fake) routeCommits(handle router) {
	handle("GET", "/compare/{range...}", func(r *http.Request, _ int) any {
		base, head, _ := strings.Cut(r.PathValue("range"), "...")
		return object{"merge_base_commit": object{"sha": f.git("merge-base", base, head)}}
	})
	handle("GET", "/git/matching-refs/{prefix...}", func(r *http.Request, _ int) any {
		all := []object{}
		for line := range strings.Lines(f.git("for-each-ref", "refs/"+r.PathValue("prefix"))) {
			fields := strings.Fields(line)
			all = append(all, object{"ref": fields[2], "object": object{"sha": fields[0]}})
		}
		return all
	})
	handle("GET", "/commits/{sha}/check-runs", func(r *http.Request, _ int) any {
		var all []object
		for id, c := range f.checks {
			if c.head == r.PathValue("sha") {
				all = append(all, object{"id": id, "completed_at": c.ended, "app": object{"slug": "github-actions"}, "output": object{"annotations_count": len(c.annotations)}})
			}
		}
		return object{"total_count": len(all), "check_runs": page(r, all)}
	})
	handle("GET", "/check-runs/{n}/annotations", func(r *http.Request, n int) any { return page(r, f.checks[n].annotations) })
}
