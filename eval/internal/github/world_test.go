package github_test

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const acceptLabel = "evalgate:accept"

const config = `version: 1
suites:
  - name: triage
    cases: cases.csv
    subject: {column: answer}
    gate:
      min: {accuracy: 0.5}
`

type files map[string]string

// tickets is a synthetic cases.csv in which the numbered tickets are answered wrongly.
// Ticket n is on line n+1.
func tickets(wrong ...int) files {
	csv := "id,text,label,answer\n"
	for n := 1; n <= 30; n++ {
		label, answer := "bug", "bug"
		if n%2 == 0 {
			label, answer = "billing", "billing"
		}
		if slices.Contains(wrong, n) {
			answer = "spam"
		}
		csv += fmt.Sprintf("t%d,ticket number %d,%s,%s\n", n, n, label, answer)
	}
	return files{"cases.csv": csv}
}

// world is a repository on the fake GitHub, and the people who work on it.
type world struct {
	*fake
	t     *testing.T
	clone string
	first string // main's first commit
}

func newWorld(t *testing.T, more ...files) *world {
	t.Helper()
	w := &world{fake: &fake{origin: t.TempDir()}, t: t, clone: t.TempDir()}
	w.in(w.origin, "init", "-q", "--bare", "--template=", "-b", "main")
	w.in(w.clone, "init", "-q", "--template=", "-b", "main")
	for _, f := range append([]files{{"evalgate.yaml": config}, tickets()}, more...) {
		write(t, w.clone, f)
	}
	w.first = w.commit("main", nil)
	w.start()
	t.Cleanup(w.Close)
	return w
}

func write(t *testing.T, dir string, f files) {
	t.Helper()
	for name, content := range f {
		path := filepath.Join(dir, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755))
		must(t, os.WriteFile(path, []byte(content), 0o755))
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// in runs git in dir.
func (w *world) in(dir string, args ...string) string {
	w.t.Helper()
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Env = dir, machine()
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// publish sends the clone's HEAD to a ref on GitHub.
func (w *world) publish(ref string) string {
	w.in(w.clone, "push", "-q", "--force", w.origin, "HEAD:"+ref)
	return w.in(w.clone, "rev-parse", "HEAD")
}

// commit adds a commit to a branch, which starts from main if it is new.
func (w *world) commit(branch string, change files) string {
	if parent := w.git("rev-parse", "-q", "--verify", branch); parent != "" {
		w.in(w.clone, "checkout", "-q", "--detach", parent)
	} else if w.first != "" {
		w.in(w.clone, "checkout", "-q", "--detach", w.git("rev-parse", "main"))
	}
	write(w.t, w.clone, change)
	w.in(w.clone, "add", "-A")
	w.in(w.clone, "commit", "-q", "--allow-empty", "-m", fmt.Sprint("change ", w.next()))
	return w.publish("refs/heads/" + branch)
}

func (w *world) next() int {
	w.Lock()
	defer w.Unlock()
	return w.tick()
}

// change alters GitHub's state.
func (w *world) change(alter func()) {
	w.Lock()
	defer w.Unlock()
	alter()
}

func (w *world) open(change files) *pull {
	p := &pull{number: len(w.pulls) + 1, from: repo}
	p.branch = fmt.Sprint("topic/", p.number)
	w.change(func() { w.pulls = append(w.pulls, p) })
	w.push(p, change)
	return p
}

func (w *world) openFromFork(change files) *pull {
	p := w.open(change)
	w.change(func() { p.from = "stranger/desk" })
	return p
}

func (w *world) push(p *pull, change files) {
	head := w.commit(p.branch, change)
	w.change(func() { p.head = head })
}

// merge puts at ref a merge of the pull request into a commit.
func (w *world) merge(p *pull, onto, ref string) string {
	w.in(w.clone, "checkout", "-q", "--detach", onto)
	w.in(w.clone, "merge", "-q", "--no-ff", "-m", "merge", p.head)
	return w.publish(ref)
}

func (w *world) label(p *pull, name string) {
	w.change(func() {
		p.labels = append(p.labels, name)
		p.events = append(p.events, object{"id": w.tick(), "event": "labeled", "label": object{"name": name}, "created_at": w.now()})
	})
}

func (w *world) unlabel(p *pull, name string) {
	w.change(func() {
		p.labels = slices.DeleteFunc(p.labels, func(l string) bool { return l == name })
		p.events = append(p.events, object{"id": w.tick(), "event": "unlabeled", "label": object{"name": name}, "created_at": w.now()})
	})
}

// outage answers with status the requests whose "METHOD path" holds part; "" ends it.
func (w *world) outage(part string, status int) {
	w.change(func() {
		w.intercept = func(out http.ResponseWriter, r *http.Request, _ http.Handler) bool {
			hit := part != "" && strings.Contains(r.Method+" "+r.URL.Path, part)
			if hit {
				out.WriteHeader(status)
			}
			return hit
		}
	})
}

// commentsOn expects that many comments on the pull request, and returns the last.
func (w *world) commentsOn(p *pull, want int) (last fakeComment) {
	w.t.Helper()
	w.Lock()
	defer w.Unlock()
	got := 0
	for _, c := range w.comments {
		if c.number == p.number {
			got, last = got+1, *c
		}
	}
	if got != want {
		w.t.Fatalf("%d comments, want %d; the last:\n%s", got, want, last.body)
	}
	return last
}

// trigger is an event, and the commit that its job checks out.
type trigger struct {
	name, ref, sha, checkout string
	head                     string // the commit that gets the check
	payload                  object
	run, depth               int
	token                    string
}

func (w *world) trigger(name, ref, sha string, payload object) trigger {
	payload["repository"] = object{"full_name": repo, "default_branch": "main"}
	return trigger{name: name, ref: ref, sha: sha, checkout: sha, head: sha, payload: payload, run: w.next(), token: writeToken}
}

// pullRequest is an event of the pull request as it stands, with a base.sha as stale as can be.
func (w *world) pullRequest(p *pull) trigger {
	ref := fmt.Sprintf("refs/pull/%d/merge", p.number)
	e := w.trigger("pull_request", ref, w.merge(p, w.git("rev-parse", "main"), ref), object{"number": p.number, "pull_request": p.object(w.first)})
	if e.head = p.head; p.from != repo {
		e.token = readToken
	}
	return e
}

// enqueue puts the pull request in the merge queue, on top of a commit.
func (w *world) enqueue(p *pull, onto string) trigger {
	ref := fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-%s", p.number, onto)
	sha := w.merge(p, onto, ref)
	return w.trigger("merge_group", ref, sha, object{"merge_group": object{"head_ref": ref, "head_sha": sha, "base_ref": "refs/heads/main", "base_sha": onto}})
}

func (w *world) pushed(branch, before string, commits ...string) trigger {
	var listed []object
	for _, sha := range commits {
		listed = append(listed, object{"id": sha})
	}
	ref, after := "refs/heads/"+branch, commits[len(commits)-1]
	return w.trigger("push", ref, after, object{"ref": ref, "before": before, "after": after, "commits": listed})
}

// land merges the pull requests into main in one push.
func (w *world) land(pulls ...*pull) trigger {
	before := w.git("rev-parse", "main")
	var commits []string
	for _, p := range pulls {
		sha := w.merge(p, w.git("rev-parse", "main"), "refs/heads/main")
		w.change(func() { p.merged = sha })
		commits = append(commits, p.head, sha)
	}
	return w.pushed("main", before, commits...)
}

// completed is the workflow_run event that follows a pull request's run.
func (w *world) completed(p *pull, e trigger, conclusion string) trigger {
	return w.trigger("workflow_run", "refs/heads/main", w.first, object{"action": "completed", "workflow_run": object{
		"id": e.run, "name": "evalgate", "event": e.name, "conclusion": conclusion, "pull_requests": []object{},
		"head_sha": e.head, "head_branch": p.branch, "head_repository": object{"full_name": p.from}}})
}

// checkOut does what actions/checkout does by default, but keeps no credentials.
func (w *world) checkOut(e trigger) string {
	dir := w.t.TempDir()
	w.in(dir, "init", "-q", "--template=")
	w.in(dir, "fetch", "-q", fmt.Sprint("--depth=", max(1, e.depth)), w.origin, e.checkout+":refs/remotes/checkout")
	w.in(dir, "checkout", "-q", "--detach", "FETCH_HEAD")
	w.in(dir, "remote", "add", "origin", w.URL+"/"+repo)
	return dir
}

// labelledAfterSquash squashes the pull request into main, and is a label event on it after that.
func (w *world) labelledAfterSquash(p *pull, change files) trigger {
	squashed := w.commit("main", change)
	w.change(func() { p.merged = squashed })
	return w.trigger("pull_request", "refs/heads/main", squashed, object{"action": "labeled", "number": p.number, "pull_request": p.object(w.first)})
}
